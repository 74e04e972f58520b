"""The PAR-MEX corpus, corpora built from your own documents, and the files that you bring."""

from .auditing import Audit, audit
from .builder import Parmex
from .building import build
from .corpus import load
from .exporting import export
from .pairs import read_pairs
from .scoring import score
from .writing import write_table

__all__ = ["Audit", "Parmex", "audit", "build", "export", "load", "read_pairs", "score", "write_table"]
