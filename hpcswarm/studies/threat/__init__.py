"""Optimal escape from a threat (Charlesworth 2019, chapter 5)."""
