"""Sensors of equal solid angle: bands of elevation, each cut into equal sectors."""

import functools
import math
from typing import NamedTuple

import numpy as np

from hpcswarm.numerics.arcs import MARGIN
from hpcswarm.numerics.arrays import Integers
from hpcswarm.numerics.bitmaps import WORD
from hpcswarm.numerics.caps import grid_of
from hpcswarm.numerics.elementary import directions


class Retina(NamedTuple):
    """The sensors as pieces of a view's words. Sensor k has those up to `ends[k]`.

    Attributes:
        places, masks: Each piece's word, and its cells there.
        weights: The area of one of its cells, as a whole number.
        levels: The area above which each sensor is on.
    """

    places: Integers
    masks: Integers
    weights: Integers
    ends: Integers
    levels: Integers


def bands(sensors: int) -> list[int]:
    """How many sensors each band has, from the bottom up, so that they are about square.

    The two hemispheres are mirror images, so that the flock favours neither up nor down.
    """
    count = max(1, round(math.sqrt(math.pi * sensors) / 4))
    below = np.rint(sensors / 2 * directions(np.linspace(0, math.pi / 2, count + 1)).imag)
    upper: list[int] = np.diff(below).astype(np.int64).tolist()
    return upper[::-1] + upper


@functools.cache
def sensor_map(sensors: int, rows: int) -> Integers:
    """The sensor in which each cell's centre lies. A band's run anticlockwise from the heading."""
    sizes, grid = np.array(bands(sensors)), grid_of(rows)
    firsts, sines = np.cumsum(sizes) - sizes, grid.tangents / grid.secants
    band = np.searchsorted(firsts, (sines + 1) / 2 * sensors, "right")[:, None] - 1
    return np.asarray(firsts[band] + (2 * np.arange(2 * rows) + 1) * sizes[band] // (4 * rows))


@functools.lru_cache(maxsize=16)
def retina_of(sensors: int, rows: int, threshold: float) -> Retina:
    """The sensors as the kernel takes them."""
    row, column = np.indices((rows, 2 * rows)).reshape(2, -1)
    words, owners = 2 * rows * rows // WORD, sensor_map(sensors, rows).ravel()
    pieces, which = np.unique(owners * words + column // WORD * rows + row, return_inverse=True)
    masks, areas = np.zeros(len(pieces), np.int64), grid_of(rows).areas
    # Each sensor's weights add up to about 2**30.
    scales = 2.0**30 / np.maximum(np.bincount(owners, areas[row], sensors), 1e-9)
    weights = np.rint(areas[pieces % rows] * scales[pieces // words])
    np.add.at(masks, which, 1 << column % WORD)
    return Retina(
        (pieces % words).astype(np.uint32),
        masks.astype(np.int32),
        weights.astype(np.int32),
        np.searchsorted(pieces // words, np.arange(sensors), "right").astype(np.uint32),
        (np.bincount(owners, weights[which], sensors) * (threshold + MARGIN)).astype(np.int32),
    )
