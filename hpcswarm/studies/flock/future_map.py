"""The future states open to a test agent, by its place in the flock (figure 4.4c).

The default size has every 5th place along each axis, and every 25th step.
"""

import functools

import numpy as np
from scipy import spatial

from hpcswarm.analysis.groups import main_swarm
from hpcswarm.analysis.measures import poles
from hpcswarm.engine.result import Run
from hpcswarm.flock import Flock
from hpcswarm.flock.decisions import score_share
from hpcswarm.flock.predictors import straight_on
from hpcswarm.numerics.arrays import Floats, as_complex
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import mean_of
from hpcswarm.studies.sizes import Size

SIZE = Size(1700, "10 runs of 1,000 steps, 201 × 201 places")

REACH, SETTLE = 100, 200
_ANGLES = np.linspace(-np.pi, np.pi, 181)


def _places(spacing: int) -> Floats:
    return np.arange(-REACH, REACH + 1.0, spacing)


def landscape(run: Run, spacing: int) -> dict[str, Floats]:
    """An observer: the count of the best move at each place, and the mean outline of the flock.

    The agent nearest to a place is moved there. The x axis is the flock's direction.
    """
    assert isinstance(run.model, Flock)
    grid, counts, outlines = _places(spacing) + 1j * _places(spacing)[:, None], [], []
    first = SETTLE // run.schedule.every
    frames = (run.frames[name][first:] for name in ("position", "velocity", "heading"))
    for positions, velocities, headings in zip(*frames, strict=True):
        members = main_swarm(positions, run.model.link_distance())
        course = np.angle(as_complex(velocities[members]).mean())
        points = (as_complex(positions) - as_complex(positions[members]).mean()) * np.exp(
            -1j * course
        )
        flock = np.stack([points.real, points.imag], axis=1)
        counts.append(
            [_best_count(flock, headings - course, place, run.model) for place in grid.flat]
        )
        slopes = poles(spatial.ConvexHull(flock[members])) @ [np.cos(_ANGLES), np.sin(_ANGLES)]
        outlines.append(1 / slopes.max(axis=0))
    return {
        "counts": np.mean(counts, axis=0).reshape(grid.shape),
        "outline": np.mean(outlines, axis=0),
    }


def _best_count(positions: Floats, headings: Floats, place: complex, flock: Flock) -> float:
    nearest, moved = (
        np.abs(as_complex(positions) - place).argmin(0, keepdims=True),
        positions.copy(),
    )
    moved[nearest] = place.real, place.imag
    scores = score_share(nearest, moved, headings, flock, straight_on(headings, flock))
    return max(float(scores.max()), 0)


def run(lab: Lab) -> list[Finding]:
    spacing, every, repeats = lab.size((5, 25, 4), (1, 1, 10))
    observer = functools.partial(landscape, spacing=spacing)
    found = lab.sweep(
        "map", Flock(), {}, steps=SETTLE + 1000, every=every, repeats=repeats, observe=observer
    )
    counts, outline, places = found["counts"], found["outline"].mean(axis=0), _places(spacing)

    figure = lab.figure("map", 6.6, 4.8)
    axes = figure.add_subplot(aspect="equal", xlabel="along the flight", ylabel="across")
    mesh = axes.pcolormesh(places, places, counts.mean(axis=0))
    figure.colorbar(mesh, label="future states after the best first move")
    axes.plot(outline * np.cos(_ANGLES), outline * np.sin(_ANGLES), color="black")

    grid = places + 1j * places[:, None]
    depth = np.abs(grid) / np.interp(np.angle(grid), _ANGLES, outline)
    inside, centre, edge = (
        counts[:, zone] for zone in (depth < 1, depth < 0.5, (depth > 0.8) & (depth < 1))
    )
    return [
        Finding(
            Claim("variation within the flock's outline, as a part of the mean", 0, 0.1, "below"),
            mean_of(inside.std(axis=1) / inside.mean(axis=1)),
        ),
        Finding(
            Claim("states at the flock's edge over those at its centre", 1, 0.1),
            mean_of(edge.mean(axis=1) / centre.mean(axis=1)),
        ),
    ]
