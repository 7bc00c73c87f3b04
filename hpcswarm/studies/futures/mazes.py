"""The horizons that solve Wilson mazes, for each measure and reservoir (figure 3.5).

The thesis gives its two mean horizons as approximate, which we take as within 10%. Both lie several
standard errors from ours. That of end states depends on how ties are broken, which the thesis does
not say. We cannot explain why paths need 4% less.
"""

import numpy as np

from hpcswarm import futures
from hpcswarm.numerics.arrays import Floats
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import Measured, mean_of
from hpcswarm.studies.sizes import Size
from hpcswarm.view.colours import CATEGORIES, INK
from hpcswarm.view.futures import UNITS, draw_landscape

SIZE = Size(0.7, "10,000 mazes")

CASES = (
    ("paths", "open", 50),
    ("paths", "periodic", 5),
    ("paths", "periodic", 20),
    ("paths", "complete", 100),
    ("end-states", "open", 50),
    ("end-states", "open", 20),
)
_NAMES = ("measure", "reservoir", "reservoir_size")


def _of_solved(values: Floats) -> Measured:
    return mean_of(values[~np.isnan(values)])


def run(lab: Lab) -> list[Finding]:
    vary = dict(zip(_NAMES, zip(*CASES, strict=True), strict=True))
    options = {"zipped": [_NAMES], "repeats": lab.size(2000, 10_000), "paired": True}
    found = lab.sweep("mazes", futures.solve_maze, vary, **options)
    horizons, lengths, solved = found["horizon"], found["length"][0], found["solved"]

    spread, scatter, example = lab.figure("horizons", 15, 4.6).subplots(1, 3)
    bins = np.arange(0, 300, 6)
    spread.hist(lengths, bins, histtype="step", color=INK, linestyle="--", label="solution length")
    for case, values, colour in zip(CASES[:5], horizons, CATEGORIES, strict=False):
        label = "{}, {} {}".format(*case)
        spread.hist(values[~np.isnan(values)], bins, histtype="step", color=colour, label=label)
        scatter.plot(lengths[:500], values[:500], ".", color=colour, markersize=3)
    spread.set(xlabel="least horizon that solves the maze", ylabel="mazes")
    spread.legend(fontsize="small", frameon=False)
    scatter.axline((40, 40), slope=1, color=INK, linestyle="--")
    scatter.set(xlabel="solution length", ylabel="least horizon")
    graph = futures.maze(seed=int(found.seeds[1, 0]), reservoir="periodic", reservoir_size=5)
    heights = futures.landscape(graph, "paths", int(horizons[1, 0]), threads=1).heights
    draw_landscape(graph, heights, example, futures.climb(graph, heights), UNITS["paths"])

    return [
        Finding(
            Claim("Mean horizon by paths, open reservoir of 50", 145, 14.5), _of_solved(horizons[0])
        ),
        Finding(Claim("Mean horizon by end states", 48, 4.8), _of_solved(horizons[4])),
        Finding(Claim("Part of the mazes that paths solve", 1), mean_of(solved[:4].min(axis=0))),
        Finding(
            Claim("Part that end states solve, with a side of 50", 0.95, 0, "above"),
            mean_of(solved[4]),
        ),
        Finding(
            Claim("Part that they solve with a side of 20", 0.5, 0, "below"), mean_of(solved[5])
        ),
        Finding(
            Claim("Horizon with a periodic side of 20 over that with 5", 1, 0.02),
            _of_solved(horizons[2] / horizons[1]),
        ),
        Finding(
            Claim("Horizon with 100 joined nodes over the solution's length", 1, 0.15),
            _of_solved(horizons[3] / lengths),
        ),
    ]
