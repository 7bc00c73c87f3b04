"""Escape from the C-shaped well under each measure (figures 3.2, 3.3 and 3.7).

The thesis does not give the well's wall. Ours is fitted to the threshold of 154, so that row
confirms nothing; the others do not enter the fit. Followed exactly, the difference stops at the
wall's corner.
"""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from hpcswarm import futures
from hpcswarm.numerics.arrays import Flags
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import Measured, mean_of
from hpcswarm.studies.sizes import Size
from hpcswarm.view.colours import CATEGORIES
from hpcswarm.view.futures import UNITS, draw_landscape

SIZE = Size(5, "1,000 samples at each place for the difference", "default")

BACK = 24
"""A walk has escaped if it ends to the left of this."""

SAMPLES = 1000
_PICTURED = {
    "paths": (50, 153, 154),
    "end-states": (10, 20, 76),
    "path-entropy": (50, 149, 150),
    "end-entropy": (20, 50, 100),
    "difference": (20, 100, 200),
}


def _likeness(horizon: int, seed: int) -> float:
    """The correlation of the thesis's sampled difference with the exact one."""
    sampled, exact = (
        futures.landscape(futures.well(), "difference", horizon, samples=n, seed=seed, threads=1)
        for n in (SAMPLES, None)
    )
    return float(np.corrcoef(sampled.heights, exact.heights)[0, 1])


def _first(horizons: Sequence[int], holds: Flags) -> Measured:
    """The least horizon at which something holds, to within the scan's step."""
    found = horizons[int(holds.argmax())] if holds.any() else np.inf
    return Measured(found, (horizons[1] - horizons[0] - 1) / 2)


def run(lab: Lab) -> list[Finding]:
    graph, coarse = futures.well(), range(20, 401, lab.size(20, 1))
    scans = dict.fromkeys(UNITS, coarse) | {"end-states": range(1, 101)}
    scans |= dict.fromkeys(("paths", "path-entropy"), range(1, 601))
    found: dict[str, Any] = {}
    for measure, horizons in scans.items():
        cell = functools.partial(futures.ascent, graph, measure=measure)
        found[measure] = lab.sweep(measure, cell, {"horizon": horizons})
    escapes = {measure: scan["x"][:, 0] < BACK for measure, scan in found.items()}
    likeness = lab.sweep("sampled", _likeness, {"horizon": [20, 200]}, repeats=lab.size(3, 20))

    panels = lab.figure("landscapes", 13, 17).subplots(len(_PICTURED), 3)
    for row, (measure, pictured) in zip(panels, _PICTURED.items(), strict=True):
        for axes, horizon in zip(row, pictured, strict=True):
            heights = futures.landscape(graph, measure, horizon, comm=lab.team).heights
            draw_landscape(graph, heights, axes, futures.climb(graph, heights), UNITS[measure])
            axes.set_title(f"{measure}, horizon {horizon}")
    axes = lab.figure("escapes", 7, 3).add_subplot(xlabel="horizons that escape")
    for colour, (measure, horizons) in zip(CATEGORIES, scans.items(), strict=False):
        escaping = np.array(horizons)[escapes[measure]]
        axes.plot(escaping, [measure] * len(escaping), "s", color=colour, markersize=4)

    flat = [
        np.ptp(futures.landscape(graph, "end-states", horizon, threads=1).heights) == 0
        for horizon in scans["end-states"]
    ]
    first = {measure: _first(scans[measure], escapes[measure]) for measure in scans}
    relapses = (np.maximum.accumulate(escapes["paths"]) & ~escapes["paths"]).sum()
    last = found["difference"]
    return [
        Finding(
            Claim("First horizon that escapes by paths", 154, guessed=True),
            first["paths"],
        ),
        Finding(Claim("Longer horizons, up to 600, that fail again", 0), Measured(relapses, 0)),
        Finding(Claim("First horizon that escapes by end states", 15, 5), first["end-states"]),
        Finding(
            Claim("First horizon at which end states are flat", 80, 0, "below"),
            _first(scans["end-states"], np.array(flat)),
        ),
        Finding(
            Claim("First horizon that escapes by path entropy, like paths (3.1.3)", 154, 15),
            first["path-entropy"],
        ),
        Finding(
            Claim("First horizon that escapes by end-state entropy: before paths", 154, 0, "below"),
            first["end-entropy"],
        ),
        Finding(
            Claim("Whether the difference escapes at horizon 400", 1),
            Measured(escapes["difference"][-1], 0),
        ),
        Finding(
            Claim("Cells from there to where paths lead: 'towards the middle'", 0, 5, "below"),
            Measured(np.hypot(*(last[n][-1, 0] - found["paths"][n][-1, 0] for n in "xy")), 0),
        ),
        Finding(
            Claim(
                f"Least correlation of {SAMPLES} samples with the exact difference", 0.9, 0, "above"
            ),
            mean_of(likeness["value"].min(axis=0)),
        ),
    ]
