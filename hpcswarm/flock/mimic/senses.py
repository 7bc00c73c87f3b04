"""What the network is given: how much of each sensor is covered, now and a step ago."""

import numpy as np

from hpcswarm.flock.definitions import sensor_cover
from hpcswarm.flock.rules import Rules
from hpcswarm.model import State
from hpcswarm.numerics.arcs import MARGIN, covered_arcs
from hpcswarm.numerics.arrays import Array, Complexes, Floats, Integers, as_complex, as_pairs
from hpcswarm.numerics.compiler import kernel
from hpcswarm.numerics.elementary import directions

FULL = 255
"""The reading of a covered sensor. Whole numbers are small to store, and alike on every CPU."""


def views(agents: Integers, positions: Floats, headings: Floats, rules: Rules) -> Array:
    """The readings of some of the agents: (len(agents), sensors) of uint8."""
    tangent = rules.half_width == "tangent"
    points = as_complex(positions)
    return _read(agents, points, headings, float(rules.radius), tangent, rules.sensors)


def view_before(state: State, rules: Rules) -> Array:
    """What all would have seen a step before a start, had they flown straight to it."""
    headings = state["heading"]
    positions = state["position"] - rules.speed * as_pairs(directions(headings))
    return views(np.arange(len(headings)), positions, headings, rules)


def as_inputs(now: Array, before: Array) -> Array:
    """Two views as the network's inputs: (agents, 2 · sensors), from -0.5 to 0.5."""
    return np.concatenate([now, before], axis=1, dtype=np.float32) / FULL - 0.5


@kernel
def _read(
    agents: Integers,
    positions: Complexes,
    headings: Floats,
    radius: float,
    tangent: bool,
    sensors: int,
) -> Array:
    readings = np.empty((len(agents), sensors), np.uint8)
    offsets = np.empty(len(positions) - 1, np.complex128)
    for row, agent in enumerate(agents):
        for k in range(len(offsets)):
            offsets[k] = (positions[k + (k >= agent)] - positions[agent]) * (1 / radius)
        cover = sensor_cover(covered_arcs(offsets, headings[agent], tangent), sensors)
        for sensor in range(sensors):
            readings[row, sensor] = int((cover[sensor] + MARGIN) * FULL + 0.5)
    return readings
