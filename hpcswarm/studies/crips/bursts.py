"""CriPS's bursts, and the power law of its changes in size (sections 4.4.1 and 4.4.3)."""

import importlib.util
import math

import numpy as np

from hpcswarm.errors import InputError
from hpcswarm.numerics.arrays import Array, Floats
from hpcswarm.pso import Trials
from hpcswarm.studies.claims import Claim, Finding, always, mean_of
from hpcswarm.studies.crips._statistics import Summary, welch
from hpcswarm.studies.crips._swarms import CRITICALITY, swarms
from hpcswarm.studies.lab import Lab

SIGMA, EPSILONS = 200, [0.075, 0.15, 0.5]
DIAGONAL = 1000 * math.sqrt(20)
EXPONENT = Claim("Equation 4.9, exponent of the changes in size", 2.3, 0.2)
MOST_FITTED = 1000
"""The search for a power law's lower end takes a time that grows as the square of this."""


def changes(sizes: Floats) -> Floats:
    """One run's changes in size, up to when it last fitted the domain: a runaway is no burst."""
    steps = abs(np.diff(sizes[: np.flatnonzero(sizes < DIAGONAL)[-1] + 1]))
    return steps[steps > 0]


def exponent(values: Floats) -> float:
    """The likeliest power law for the tail, which begins where it fits best."""
    import powerlaw

    thinned = values[:: math.ceil(len(values) / MOST_FITTED)]
    fit = powerlaw.Fit(thinned, parameter_ranges={"alpha": [1, None]}, verbose=0)
    return float(fit.power_law.alpha)


def has_burst(sizes: Floats) -> bool:
    """Whether a swarm outgrew the domain, and later shrank to a tenth of it."""
    return bool((np.logical_or.accumulate(sizes > DIAGONAL) & (sizes < DIAGONAL / 10)).any())


def _sizes(found: Trials) -> dict[str, Array]:
    return {"size": found.history["size"]}


def run(lab: Lab) -> list[Finding]:
    if not importlib.util.find_spec("powerlaw"):
        raise InputError("this study fits with powerlaw: pip install 'hpcswarm[studies]'")
    runs, setting = lab.size(16, 64), CRITICALITY | {"sigma": SIGMA}
    small = swarms(lab, "small", runs, {"epsilon": 0.15, **setting}, digest=_sizes)["size"][0]
    large = swarms(
        lab, "large", runs, {"epsilon": EPSILONS, "particles": 250, **setting}, digest=_sizes
    )
    steps = [list(map(changes, sizes)) for sizes in large["size"]]
    few, usual, many = (
        Summary.of(np.array([np.mean(run > SIGMA) for run in group])) for group in steps[::-1]
    )
    compact = Claim("Figure 4.1, share of time smaller than the domain", 0.5, relation="above")
    _draw(lab, small, steps)
    return [
        always("Figure 4.1, the swarm bursts and returns", np.array(list(map(has_burst, small)))),
        Finding(compact, mean_of((small < DIAGONAL).mean(axis=1))),
        always("Section 4.4.3, the swarm does not diverge", large["diverged"][1] == 0),
        always("Section 4.4.3, the error falls below 0.001", large["cost"][1] < 0.001),
        Finding(EXPONENT, mean_of(np.array(list(map(exponent, steps[1]))))),
        welch("Figure 4.5, more changes beyond σ at ε = 0.075 than at 0.15", "+", many, usual),
        welch("Figure 4.5, fewer changes beyond σ at ε = 0.5 than at 0.15", "+", usual, few),
    ]


def _draw(lab: Lab, sizes: Floats, steps: list[list[Floats]]) -> None:
    history, tails = lab.figure("bursts", 11, 4.2).subplots(1, 2)
    history.semilogy(sizes[:4].T, linewidth=0.5)
    history.axhline(DIAGONAL, color="k", linestyle="--", label="the domain's diagonal")
    history.set(xlabel="iteration", ylabel="mean distance from the centroid", ylim=(10, 1e8))
    history.set_title("Four runs of 25 particles at ε = 0.15")
    bins = np.geomspace(1, 1e4, 41)
    for epsilon, group in zip(EPSILONS, steps, strict=True):
        density = np.histogram(np.concatenate(group), bins, density=True)[0]
        tails.stairs(density, bins, baseline=None, label=f"ε = {epsilon}", linewidth=1.5)
    guide = np.array([30, 3000])
    slope = (guide / guide[0]) ** -EXPONENT.published
    tails.loglog(guide, 0.05 * slope, "k--", label=f"slope −{EXPONENT.published}")
    tails.set(xlabel="change in size", ylabel="density", title="All runs of 250 particles")
    history.legend()
    tails.legend()
