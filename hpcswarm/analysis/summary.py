"""Measure every frame of a swarm, and average."""

import dataclasses
import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from hpcswarm.analysis import ellipses, measures
from hpcswarm.analysis.averages import Average, average
from hpcswarm.analysis.correlations import MOST_BINS, Correlation, pair_sums
from hpcswarm.analysis.groups import group_labels
from hpcswarm.analysis.periodic import Box, unwrapped
from hpcswarm.analysis.tracks import Frame, Tracks
from hpcswarm.errors import InputError, unknown
from hpcswarm.numerics.arrays import Array, Floats, Integers
from hpcswarm.parallel.team import Team
from hpcswarm.parameters import Progress

MEASURES = (
    *("present", "groups", "main_size", "main_fraction", "order", "milling", "speed", "opacity"),
    *("density", "length", "width", "nearest_neighbour", "collisions", "correlation_length"),
)
_STRETCHES, _BINS_PER_LINK = 10, 10
# The measures over all pairs take a sample of the agents in a larger swarm than this.
_MOST_UNSAMPLED, _LEAST_SAMPLE = 4000, 200


@dataclasses.dataclass(frozen=True)
class Measurements:
    """What `measure` found.

    Attributes:
        summary: Each measure's `mean` and standard `error`.
        numbers: The steps or frames that were measured.
        series: Each measure in each of those.
        group_sizes: How many groups of each size a frame has, on average.
        agents: How many there are in a film, or at most in those frames of a run.
        missing: How many positions those frames lack. A run lacks none.
        link: The distance that linked agents into groups.
    """

    summary: dict[str, Average]
    numbers: Integers = dataclasses.field(repr=False)
    series: dict[str, Floats] = dataclasses.field(repr=False)
    correlation: Correlation | None = dataclasses.field(repr=False)
    group_sizes: dict[int, float] = dataclasses.field(repr=False)
    agents: int
    dimensions: int
    missing: int
    link: float
    radius: float | None


class _Settings(NamedTuple):
    names: tuple[str, ...]
    link: float
    radius: float | None
    tangent: bool
    axes: ellipses.Axes
    box: Box


def measure_tracks(
    tracks: Tracks,
    indices: range,
    names: Sequence[str],
    team: Team,
    progress: Progress | None = None,
) -> Measurements:
    """From within a plan, measure some frames. Rank 0 reads them, and all ranks share them."""
    for name in names:
        if name not in MEASURES:
            raise unknown("measure", name, MEASURES)
    if not indices:
        raise InputError(f"no frame is left to measure: the last is {tracks.numbers[-1]}")
    settings = _Settings(
        tuple(names), tracks.link, tracks.radius, tracks.tangent, tracks.axes, tracks.box
    )
    series = {name: np.full(len(indices), np.nan) for name in names if name != "correlation_length"}
    sums, sizes, done, present = np.zeros((_STRETCHES, 2, 1 + MOST_BINS)), Counter[int](), 0, []
    for block in tracks.blocks(indices):
        present += [len(frame.ids) for frame in block]
        for values, groups, pairs in team.map(_measure_share, len(block), block, settings):
            for name in series.keys() & values.keys():
                series[name][done] = values[name]
            sizes.update(groups)
            sums[done * _STRETCHES // len(indices), :, : pairs.shape[1]] += pairs
            done += 1
        if progress:
            progress(done, len(indices))

    summary, correlation = {name: average(values) for name, values in series.items()}, None
    if "correlation_length" in names:
        correlation = Correlation.from_blocks(sums, tracks.link / _BINS_PER_LINK)
        summary["correlation_length"] = correlation.length
    numbers = tracks.numbers[indices.start : indices.stop : indices.step]
    # Frames that a table skips altogether are missing too.
    stride = int(np.gcd.reduce(np.diff(tracks.numbers))) or 1
    skipped = (
        (numbers[-1] - numbers[0]) // stride - (len(numbers) - 1) * indices.step
    ) // indices.step
    expected = int(len(numbers) + skipped) * tracks.agents
    is_run = tracks.unit == "step"
    mean_sizes = {size: count / done for size, count in sorted(sizes.items())}
    return Measurements(
        summary,
        numbers,
        series,
        correlation,
        mean_sizes,
        max(present) if is_run else tracks.agents,
        tracks.dimensions,
        0 if is_run else expected - sum(present),
        tracks.link,
        tracks.radius,
    )


def _measure_share(indices: Integers, frames: list[Frame], settings: _Settings) -> Array:
    rows = np.empty(len(indices), object)
    for row, index in enumerate(indices):
        rows[row] = _measure_frame(frames[index], settings)
    return rows


def _measure_frame(
    frame: Frame, settings: _Settings
) -> tuple[dict[str, float], Counter[int], Floats]:
    """The values, the groups by size, and the sums for the correlation function."""
    names, link, radius, tangent, axes, box = settings
    if not len(frame.ids):
        return {"present": 0}, Counter(), np.zeros((2, 0))
    labels = group_labels(frame.positions, link, box)
    sizes = np.bincount(labels).tolist()
    main = labels == 0
    shape, spans = unwrapped(frame.positions[main], box, link)
    # Nobody can stray from a box, so all count there.
    positions, velocities, directions = (
        array if box else array[main]
        for array in (frame.positions, frame.velocities, frame.directions)
    )
    stride = min(
        math.ceil((len(positions) / _MOST_UNSAMPLED) ** 2),
        math.ceil(len(positions) / _LEAST_SAMPLE),
    )
    sample = slice(frame.number % stride, None, stride)
    ways: dict[str, Callable[[], float]] = {
        "order": lambda: measures.order(directions),
        "milling": lambda: math.nan if spans else measures.milling(shape, frame.directions[main]),
        "speed": lambda: _mean(np.linalg.norm(velocities, axis=1)),
        "density": lambda: measures.density(shape),
        "nearest_neighbour": lambda: _mean(measures.nearest_neighbour(positions, box)),
    }
    if radius and max(axes) > 1:
        ways["opacity"] = lambda: ellipses.opacity(positions, directions, radius, axes)
        ways["collisions"] = lambda: ellipses.collisions(
            frame.positions, frame.directions, radius, axes
        )
    elif radius:
        ways["opacity"] = lambda: measures.opacity(
            positions, radius, tangent=tangent, box=box, sample=sample
        )
        ways["collisions"] = lambda: measures.collisions(frame.positions, radius, box)
    values = {name: way() for name, way in ways.items() if name in names}
    values.update(present=len(labels), groups=len(sizes), main_size=sizes[0])
    values["main_fraction"] = sizes[0] / len(labels)
    if not spans and ("length" in names or "width" in names):
        values["length"], values["width"] = measures.extent(shape)
    pairs = np.zeros((2, 0))
    if "correlation_length" in names:
        pairs = pair_sums(positions, velocities, link / _BINS_PER_LINK, box, sample)
    return values, Counter(sizes), pairs


def _mean(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else math.nan
