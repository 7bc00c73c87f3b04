"""A particle in a box, driven to the middle by its causal entropic force (§2.3).

The thesis takes this example from Wissner-Gross and Freer (2013). The sampled force is also held to
a quadrature of our own.
"""

import functools

import numpy as np
from scipy import stats

from hpcswarm import futures
from hpcswarm.futures.parameters import Diffusion
from hpcswarm.numerics.arrays import Floats
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import Measured, mean_of
from hpcswarm.studies.sizes import Size
from hpcswarm.view.colours import BLUE, GREY, INK, ORANGE

SIZE = Size(12)

START, MOVES, SETTLE = 0.1, 300, 100


def by_quadrature(places: Floats) -> Floats:
    """The force in the default box, from the chance of surviving each further step."""
    rules, (nodes, weights) = Diffusion(), np.polynomial.legendre.leggauss(200)
    nodes, weights = (nodes + 1) / 2, weights / 2
    variance = 2 * rules.diffusivity * rules.horizon / rules.path_steps
    step = stats.norm(scale=variance**0.5).pdf
    onwards = np.linalg.matrix_power(step(nodes[:, None] - nodes) * weights, rules.path_steps - 1)
    firsts = nodes - places[:, None]
    chances = step(firsts) * weights * onwards.sum(axis=1)
    forces: Floats = (chances * firsts).sum(axis=1) / chances.sum(axis=1) / variance
    return forces


def _force(x: float, seed: int, samples: int) -> dict[str, float]:
    found = futures.entropic_force(x, samples=samples, seed=seed, threads=1)
    return {"force": found.force[0], "force_error": found.error[0]}


def _track(seed: int) -> Floats:
    trail = futures.entropic_drift(START, samples=2000, moves=MOVES, seed=seed, threads=1)
    return trail.positions[:, 0]


def run(lab: Lab) -> list[Finding]:
    places, cell = np.arange(1, 20) / 20, functools.partial(_force, samples=lab.size(10**6, 10**8))
    found = lab.sweep("forces", cell, {"x": places})
    forces, errors = found["force"][:, 0], found["force_error"][:, 0]
    tracks = lab.sweep("tracks", _track, {}, repeats=lab.size(24, 1000))["value"]

    left, right = lab.figure("box", 10, 4).subplots(1, 2)
    fine = np.linspace(0.03, 0.97, 95)
    left.plot(fine, by_quadrature(fine), color=ORANGE, label="quadrature")
    left.errorbar(places, forces, errors, fmt="o", color=BLUE, markersize=4, label="sampled")
    left.set(xlabel="position", ylabel="entropic force")
    left.legend(frameon=False)
    right.plot(tracks[:20].T, color=GREY, linewidth=0.5)
    right.plot(tracks.mean(axis=0), color=INK)
    right.set(xlabel="move", ylabel="position")

    misses = (forces - by_quadrature(places)) / errors
    inwards = (forces * np.sign(0.5 - places) > 0)[places != 0.5]
    return [
        Finding(
            Claim("Part of the places with a force away from the wall", 1),
            Measured(inwards.mean(), 0),
        ),
        Finding(
            Claim("Where the particle settles", 0.5, 0.01), mean_of(tracks[:, SETTLE:].mean(axis=1))
        ),
        Finding(
            Claim("Root mean square distance from quadrature, in standard errors", 1.5, 0, "below"),
            Measured(np.sqrt((misses**2).mean()), 0),
        ),
    ]
