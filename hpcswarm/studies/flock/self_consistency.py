"""Expecting the order that the last flock had leads to a self-consistent order (figure 4.5).

The thesis gives neither the number of iterations nor their length. Its calibration of the
topological model has 10,000 steps, as `--full` does.
"""

import functools

import numpy as np

from hpcswarm.consistency import self_consistent
from hpcswarm.flock import Flock
from hpcswarm.flock.topological import order_at
from hpcswarm.numerics.arrays import Floats
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import mean_of
from hpcswarm.studies.sizes import Size
from hpcswarm.view.colours import BLUE, ORANGE

SIZE = Size(30)

PREDICTORS, STARTS, NOISES = ("order", "topological"), (1, 0.9), range(0, 181, 20)
TOO_LOW = 0.8


def iterate(predictor: str, first: float, seed: int, iterations: int, steps: int) -> Floats:
    """The first target, and the order of each iteration."""
    flock = Flock(predictor=predictor, target_order=first)
    found = self_consistent(
        flock, iterations=iterations, tolerance=0, steps=steps, settle=100, seed=seed, threads=1
    )
    return np.append(first, found.orders)


def calibrate(noise: float, seed: int, steps: int) -> float:
    """The topological model's own order."""
    return order_at(noise, steps=steps, seed=seed)


def run(lab: Lab) -> list[Finding]:
    iterations, steps, repeats, calibration = lab.size((5, 300, 3, 1000), (10, 2000, 5, 10_000))
    chain = functools.partial(iterate, iterations=iterations, steps=steps)
    vary = {"predictor": PREDICTORS, "first": STARTS}
    orders = lab.sweep("iterations", chain, vary, repeats=repeats)["value"]
    vicsek = functools.partial(calibrate, steps=calibration)
    own = lab.sweep("calibration", vicsek, {"noise": NOISES}, repeats=repeats)["value"]
    noisy = Flock(predictor="order", target_order=TOO_LOW)
    split = lab.sweep("too-low", noisy, {}, steps=2 * steps, repeats=repeats)

    left, right = lab.figure("self-consistency", 10, 3.8).subplots(1, 2)
    findings = []
    for name, chains, colour in zip(PREDICTORS, orders, (BLUE, ORANGE), strict=True):
        for runs, label in zip(chains, (name, None), strict=True):
            errors = runs.std(axis=0, ddof=1) / np.sqrt(len(runs))
            means = runs.mean(axis=0)
            left.errorbar(range(len(means)), means, errors, fmt="o-", color=colour, label=label)
        findings += [
            Finding(
                Claim(f"{name}: last order less its target", 0, 0.005),
                mean_of((chains[..., -1] - chains[..., -2]).ravel()),
            ),
            Finding(
                Claim(f"{name}: last order from 1, less that from 0.9", 0, 0.005),
                mean_of(chains[0, :, -1] - chains[1, :, -1]),
            ),
        ]
    left.set(xlabel="iteration", ylabel="order (at 0, the first target)")
    left.legend(frameon=False, title="predictor")
    right.plot(NOISES, own.mean(axis=1), "o-", color=ORANGE)
    right.set(xlabel="full width of the noise (°)", ylabel="order of the topological Vicsek model")
    return [
        *findings,
        Finding(
            Claim("topological model: least fall in order per 20° of noise", 0, 0, "above"),
            mean_of(-np.diff(own, axis=0).max(axis=0)),
        ),
        Finding(
            Claim(f"main swarm's part at a target of {TOO_LOW}", 0.9, 0, "below"),
            mean_of(split["main_fraction"]),
        ),
        Finding(
            Claim(f"main swarm's order at a target of {TOO_LOW}", TOO_LOW, 0, "above"),
            mean_of(split["order"]),
        ),
    ]
