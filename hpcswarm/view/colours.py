"""Colours that people with any common colour blindness can tell apart."""

from typing import get_args

import matplotlib
import numpy as np
from matplotlib.colors import to_hex

from hpcswarm.analysis.groups import group_labels
from hpcswarm.analysis.tracks import Frame, Tracks
from hpcswarm.errors import unknown
from hpcswarm.numerics.arrays import Integers
from hpcswarm.view.settings import Colouring

# Okabe and Ito's set.
CATEGORIES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
BLUE, ORANGE, GREEN, GREY, INK = *CATEGORIES[:3], "#999999", "#222222"

_HUES = 24
# The ends of this cyclic map are too pale for a white page, so all of it is darkened.
_WHEEL = 0.85 * matplotlib.colormaps["twilight"]((np.arange(_HUES) / _HUES + 0.25) % 1)[:, :3]

PALETTE = (*map(to_hex, _WHEEL), *CATEGORIES, GREY, INK)
"""The headings anticlockwise from +x, the categories, grey for the unknown, and the ink."""


def colouring_of(tracks: Tracks, chosen: Colouring | None, usual: Colouring) -> Colouring:
    """The user's choice, or else what suits the swarm."""
    if chosen not in (None, *get_args(Colouring)):
        raise unknown("colour", str(chosen), get_args(Colouring))
    has_kinds = len(tracks.species) > 1 or any(kind.colour for kind in tracks.species)
    return chosen or ("species" if has_kinds else "heading" if tracks.box else usual)


def palette_for(tracks: Tracks, by: Colouring) -> tuple[str, ...]:
    """`PALETTE`, in which the species take the place of the headings if they are to be shown."""
    if by != "species":
        return PALETTE
    kinds = tracks.species[:_HUES]
    # Beyond the categories, a step of 7 puts the hues of consecutive species far apart.
    usual = [*CATEGORIES, *(PALETTE[7 * k % _HUES] for k in range(_HUES - len(CATEGORIES)))]
    own = [to_hex(kind.colour or colour) for kind, colour in zip(kinds, usual, strict=False)]
    return (*own, *usual[len(own) :], *PALETTE[_HUES:])


def colour_indices(frame: Frame, by: Colouring, tracks: Tracks) -> Integers:
    """Each agent's place in `palette_for`. Groups go by size, and the smallest are grey."""
    if by == "heading":
        turns = np.arctan2(frame.directions[:, 1], frame.directions[:, 0]) / (2 * np.pi)
        hues = np.nan_to_num(np.rint(turns * _HUES) % _HUES, nan=PALETTE.index(GREY))
        return np.asarray(hues, np.int64)
    if by == "group":
        labels = group_labels(frame.positions, tracks.link, tracks.box)
        return _HUES + np.minimum(labels, len(CATEGORIES))
    return frame.species.astype(np.int64) % _HUES
