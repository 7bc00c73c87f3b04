"""Counting futures.

Chapters 2 and 3 of Charlesworth (2019) give most of their results in words, so the statistics and
their tolerances are ours.
"""
