"""Work on users' own text: `predict`, `mine`, `dedupe` and `reuse`."""

__all__ = ["dedupe", "mining", "predicting", "reuse"]
