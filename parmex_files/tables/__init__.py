"""Users' tables, in and out."""

from .columns import NAMES, as_id, as_label, as_number, as_probability, as_text, listed, plain
from .labelled_pairs import SENTENCES, key, read_gold, read_pairs, refuse_repeats, sentence, unknown_label
from .reader import open_table
from .table import NoSuchColumn, Table, columns_named_with
from .texts import MAX_TEXTS, read_texts, text_column
from .writer import check_output, mark_as_utf8, write_rows, write_table

__all__ = [
    "MAX_TEXTS",
    "NAMES",
    "SENTENCES",
    "NoSuchColumn",
    "Table",
    "as_id",
    "as_label",
    "as_number",
    "as_probability",
    "as_text",
    "check_output",
    "columns_named_with",
    "key",
    "listed",
    "mark_as_utf8",
    "open_table",
    "plain",
    "read_gold",
    "read_pairs",
    "read_texts",
    "refuse_repeats",
    "sentence",
    "text_column",
    "unknown_label",
    "write_rows",
    "write_table",
]
