"""Read columns from text, as people type it and as spreadsheets and trackers save it."""

from hpcswarm.tables.columns import read_columns
from hpcswarm.tables.text import read_text

__all__ = ["read_columns", "read_text"]
