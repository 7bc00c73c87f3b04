"""Swarm Chemistry.

Chapter 5 of Erskine (2016) gives most of its results in words, from one to ten runs, so the
statistics and their tolerances are ours. It gives no start. Ours is a cube of side 100, or 50 where
the yellows' parameters vary, so that short-sighted particles begin as one cell.

The thesis assigned its classes of outcome by eye. Here they are measured, by the first rule that
fits. A *split* is a second piece with a tenth of the yellows, where the largest is still under 90%
after 100 steps.

- Y, shattered: the largest piece ends under 25%, or the two largest hold under 80% at 100 steps
  after the split.
- 0, whole: no split.
- 2D, static: the pieces are within 300 of each other 300 steps later, and the reds join neither.
- 3D, squeezed apart: halfway to the split, the reds are over 0.7 times as far from the centre as
  the yellows.
- 2D+, split from inside: otherwise.

We set these thresholds after seeing one run of about half of the tables' points, so the agreement
in class is not a blind test.
"""
