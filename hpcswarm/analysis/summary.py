"""Measure every frame of a swarm, and average."""

import dataclasses
import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from hpcswarm.analysis import measures
from hpcswarm.analysis.averages import Average, average
from hpcswarm.analysis.correlations import MOST_BINS, Correlation, pair_sums
from hpcswarm.analysis.groups import group_labels
from hpcswarm.analysis.tracks import Frame, Tracks
from hpcswarm.errors import InputError, unknown
from hpcswarm.numerics.arrays import Array, Floats, Integers
from hpcswarm.parallel.team import Team

MEASURES = (
    *("present", "groups", "main_size", "main_fraction", "order", "milling", "speed", "opacity"),
    *("density", "length", "width", "nearest_neighbour", "collisions", "correlation_length"),
)
_STRETCHES, _BINS_PER_LINK = 10, 10


@dataclasses.dataclass(frozen=True)
class Measurements:
    """What `measure` found.

    Attributes:
        summary: Each measure's `mean` and standard `error`.
        numbers: The steps or frames that were measured.
        series: Each measure in each of those.
        group_sizes: How many groups of each size a frame has, on average.
        missing: How many positions those frames lack.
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


def measure_tracks(
    tracks: Tracks,
    indices: range,
    names: Sequence[str],
    team: Team,
    progress: Callable[[int, int], None] | None = None,
) -> Measurements:
    """From within a plan, measure some frames. Rank 0 reads them, and all ranks share them."""
    for name in names:
        if name not in MEASURES:
            raise unknown("measure", name, MEASURES)
    if not indices:
        raise InputError(f"no frame is left to measure: the last is {tracks.numbers[-1]}")
    settings = _Settings(tuple(names), tracks.link, tracks.radius, tracks.tangent)
    series = {name: np.full(len(indices), np.nan) for name in names if name != "correlation_length"}
    sums, sizes, done, present = np.zeros((_STRETCHES, 2, 1 + MOST_BINS)), Counter[int](), 0, 0
    for block in tracks.blocks(indices):
        present += sum(len(frame.ids) for frame in block)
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
    mean_sizes = {size: count / done for size, count in sorted(sizes.items())}
    return Measurements(
        summary,
        numbers,
        series,
        correlation,
        mean_sizes,
        tracks.agents,
        tracks.dimensions,
        expected - present,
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
    names, link, radius, tangent = settings
    if not len(frame.ids):
        return {"present": 0}, Counter(), np.zeros((2, 0))
    labels = group_labels(frame.positions, link)
    sizes = np.bincount(labels).tolist()
    positions, velocities, directions = (
        array[labels == 0] for array in (frame.positions, frame.velocities, frame.directions)
    )
    ways: dict[str, Callable[[], float]] = {
        "order": lambda: measures.order(directions),
        "milling": lambda: measures.milling(positions, directions),
        "speed": lambda: _mean(np.linalg.norm(velocities, axis=1)),
        "density": lambda: measures.density(positions),
        "nearest_neighbour": lambda: _mean(measures.nearest_neighbour(positions)),
    }
    if radius:
        ways["opacity"] = lambda: measures.opacity(positions, radius, tangent=tangent)
        ways["collisions"] = lambda: measures.collisions(frame.positions, radius)
    values = {name: way() for name, way in ways.items() if name in names}
    values.update(present=len(labels), groups=len(sizes), main_size=sizes[0])
    values["main_fraction"] = sizes[0] / len(labels)
    if "length" in names or "width" in names:
        values["length"], values["width"] = measures.extent(positions)
    wanted = "correlation_length" in names
    pairs = pair_sums(positions, velocities, link / _BINS_PER_LINK) if wanted else np.zeros((2, 0))
    return values, Counter(sizes), pairs


def _mean(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else math.nan
