"""Users' tables, in and out."""

from .columns import NAMES, as_id, as_label, as_probability, as_text, listed, plain
from .labelled_pairs import SENTENCES, read_gold, read_pairs, refuse_repeats, sentence, unknown_label
from .reader import Table, open_table
from .writer import check_output, write_rows, write_table

__all__ = [
    "NAMES",
    "SENTENCES",
    "Table",
    "as_id",
    "as_label",
    "as_probability",
    "as_text",
    "check_output",
    "listed",
    "open_table",
    "plain",
    "read_gold",
    "read_pairs",
    "refuse_repeats",
    "sentence",
    "unknown_label",
    "write_rows",
    "write_table",
]
