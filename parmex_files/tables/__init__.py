"""Users' tables, in and out."""

from .columns import NAMES, as_id, as_label, as_number, as_probability, as_text, listed, plain, unused_name
from .labelled_pairs import SENTENCES, key, read_gold, refuse_repeats, sentence, unknown_label
from .output import Changes, Output, WrittenRow
from .previews import Preview, preview
from .reader import open_table
from .table import NoSuchColumn, Table, flags_of
from .texts import MAX_TEXTS, read_texts, text_column
from .training_pairs import read_pairs
from .user_table import UserTable
from .writer import check_output, mark_as_utf8, write_table

__all__ = [
    "MAX_TEXTS",
    "NAMES",
    "SENTENCES",
    "Changes",
    "NoSuchColumn",
    "Output",
    "Preview",
    "Table",
    "UserTable",
    "WrittenRow",
    "as_id",
    "as_label",
    "as_number",
    "as_probability",
    "as_text",
    "check_output",
    "flags_of",
    "key",
    "listed",
    "mark_as_utf8",
    "marks",
    "open_table",
    "plain",
    "preview",
    "read_gold",
    "read_pairs",
    "read_texts",
    "refuse_repeats",
    "sentence",
    "text_column",
    "unknown_label",
    "unused_name",
    "write_table",
]
