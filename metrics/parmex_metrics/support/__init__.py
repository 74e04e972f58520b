"""What every package needs to write safely: atomic files, escaping, tables as text, and missing extras."""

__all__ = ["escaping", "extras", "files", "layout"]
