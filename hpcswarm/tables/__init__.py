"""Read columns from text, as people type it and as spreadsheets and trackers save it."""

from hpcswarm.tables.columns import named_columns, read_columns
from hpcswarm.tables.text import read_text

__all__ = ["named_columns", "read_columns", "read_text"]
