"""Colours that people with any common colour blindness can tell apart."""

from typing import get_args

import matplotlib
import numpy as np

from hpcswarm.analysis.groups import group_labels
from hpcswarm.analysis.tracks import Frame
from hpcswarm.errors import unknown
from hpcswarm.numerics.arrays import Integers
from hpcswarm.view.settings import Colouring

# Okabe and Ito's set.
CATEGORIES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
BLUE, ORANGE, GREY, INK = *CATEGORIES[:2], "#999999", "#222222"

_HUES = 24
# The ends of this cyclic map are too pale for a white page, so all of it is darkened.
_WHEEL = 0.85 * matplotlib.colormaps["twilight"]((np.arange(_HUES) / _HUES + 0.25) % 1)[:, :3]

PALETTE = (*map(matplotlib.colors.to_hex, _WHEEL), *CATEGORIES, GREY, INK)
"""The headings anticlockwise from +x, the categories, grey for the unknown, and the ink."""


def colour_indices(frame: Frame, by: Colouring, link: float) -> Integers:
    """Each agent's place in `PALETTE`. Groups go by size, and the smallest are grey."""
    if by not in get_args(Colouring):
        raise unknown("colour", by, get_args(Colouring))
    if by == "heading":
        turns = np.arctan2(frame.directions[:, 1], frame.directions[:, 0]) / (2 * np.pi)
        hues = np.nan_to_num(np.rint(turns * _HUES) % _HUES, nan=PALETTE.index(GREY))
        return np.asarray(hues, np.int64)
    if by == "group" and len(frame.ids):
        return _HUES + np.minimum(group_labels(frame.positions, link), len(CATEGORIES))
    return _HUES + frame.species % len(CATEGORIES)
