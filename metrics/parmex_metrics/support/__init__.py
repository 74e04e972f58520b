"""What every package needs to write safely: atomic files, escaping, tables as text, missing extras, and failures."""

__all__ = ["escaping", "extras", "failures", "files", "layout"]
