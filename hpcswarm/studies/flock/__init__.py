"""The flock.

Chapter 4 of Charlesworth (2019) gives most of its results in words, so the statistics and their
tolerances are ours. Unless a study says otherwise, a flock has the defaults of `hpcswarm flock`,
and averages are over the second half of each run.
"""
