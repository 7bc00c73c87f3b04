"""Escape from a threat.

Chapter 5 of Charlesworth (2019) makes its claims in words, so the statistics and their tolerances
are ours. D = T = 1 unless a study says otherwise. Nothing here is random, so no value has a
statistical error, and `--full` only makes the grids finer.
"""
