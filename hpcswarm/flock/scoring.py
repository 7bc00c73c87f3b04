"""The built-in scores. Their classes differ, so that a run compiles only the kind that it uses."""

from typing import Any, NamedTuple

from hpcswarm.flock.continuous import score_differences
from hpcswarm.flock.optics import Optics
from hpcswarm.flock.sensors import read_sensors
from hpcswarm.flock.space import views as in_space
from hpcswarm.flock.space.spheres import Spheres
from hpcswarm.flock.survivors import Survivors
from hpcswarm.flock.variety import count_patterns, pattern_entropy, tally_patterns
from hpcswarm.numerics.arrays import Floats, Integers
from hpcswarm.numerics.compiler import compiled
from hpcswarm.numerics.generic import generic, version_of
from hpcswarm.numerics.views import Bodies


class Variety(NamedTuple):
    """A score of the sensor patterns: their entropy, or else their number."""

    entropy: bool


class Differences(NamedTuple):
    """The continuous score."""


Score = Any
"""In annotations, `Variety` or `Differences`."""

COUNT, ENTROPY, CONTINUOUS = Variety(False), Variety(True), Differences()


@generic
@compiled
def score_views(
    score: Variety, survivors: Survivors, others: Bodies, optics: Optics, scores: Floats
) -> None:
    """Write each first move's score."""
    tallies = tally_patterns(patterns_of(others, survivors, optics), survivors)
    if score.entropy:
        pattern_entropy(tallies, survivors.sequences, scores)
    else:
        count_patterns(tallies, scores)


@version_of(score_views, Differences)
@compiled
def _score_differences(
    score: Differences, survivors: Survivors, others: Bodies, optics: Optics, scores: Floats
) -> None:
    _differences(others, survivors, optics, scores)


@generic
@compiled
def patterns_of(others: Bodies, survivors: Survivors, optics: Optics) -> Integers:
    """The sensors at the surviving poses, as bits: (tiles, words, WIDTH)."""
    return read_sensors(survivors.eyes, others, optics)


@generic
@compiled
def _differences(others: Bodies, survivors: Survivors, optics: Optics, scores: Floats) -> None:
    score_differences(survivors, others, optics, scores)


version_of(patterns_of, Spheres)(in_space.read_sensors)
version_of(_differences, Spheres)(in_space.score_differences)
