"""Measures of future freedom (Charlesworth 2019, chapters 2 and 3)."""
