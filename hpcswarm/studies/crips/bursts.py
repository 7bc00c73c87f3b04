"""CriPS's bursts, and the power law of its changes in size (sections 4.4.1 and 4.4.3).

At the thesis's σ = 200, with ε = 0.075 or 0.15, the swarm runs away: once tanh saturates, the
feedback no longer restrains its growth. A run ends when it passes 1e100, and its changes in size
count only until it last fitted the domain. The library `powerlaw` fits their tail in each run; the
study does not test a power law against other tails.

Plain PSO outgrows the domain without running away, so all its changes count. We saw that only after
a first run.
"""

import importlib.util
import math

import numpy as np

from hpcswarm.errors import InputError
from hpcswarm.numerics.arrays import Array, Floats
from hpcswarm.pso import Trials
from hpcswarm.studies.claims import Claim, Finding, always
from hpcswarm.studies.crips._statistics import Summary, welch
from hpcswarm.studies.crips._swarms import CRITICALITY, DIAGONAL, swarms, until_runaway
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import mean_of
from hpcswarm.studies.sizes import Size

SIZE = Size(3.5, "runs of 25 and of 250 particles, 50,000 iterations", "default")

SIGMA, EPSILONS = 200, [0.075, 0.15, 0.5]
PLAIN = {"method": "pso", "omega": 0.7, "alpha1": 2, "alpha2": 2, "particles": 250}
EXPONENT = Claim("Equation 4.9, exponent of the changes in size", 2.3, 0.2)
MOST_FITTED = 1000
"""The search for a power law's lower end takes a time that grows as the square of this."""


def changes(sizes: Floats) -> Floats:
    """One run's changes in size."""
    steps = abs(np.diff(sizes))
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
    plain = swarms(lab, "plain", runs, PLAIN | CRITICALITY, digest=_sizes)
    steps = [[changes(until_runaway(run)) for run in sizes] for sizes in large["size"]]
    steps.append(list(map(changes, plain["size"][0])))
    many, usual, few, unaided = (
        Summary.of(np.array([np.mean(run > SIGMA) for run in group])) for group in steps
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
        welch("Figure 4.5, more changes beyond σ in PSO than at ε = 0.15", "+", unaided, usual),
    ]


def _draw(lab: Lab, sizes: Floats, steps: list[list[Floats]]) -> None:
    history, tails = lab.figure("bursts", 11, 4.2).subplots(1, 2)
    history.semilogy(sizes[:4].T, linewidth=0.5)
    history.axhline(DIAGONAL, color="k", linestyle="--", label="the domain's diagonal")
    history.set(xlabel="iteration", ylabel="mean distance from the centroid", ylim=(10, 1e8))
    history.set_title("Four runs of 25 particles at ε = 0.15")
    bins = np.geomspace(1, 1e4, 41)
    labels = [*(f"ε = {epsilon}" for epsilon in EPSILONS), "PSO(0.7, 2, 2)"]
    for label, group in zip(labels, steps, strict=True):
        density = np.histogram(np.concatenate(group), bins, density=True)[0]
        tails.stairs(density, bins, baseline=None, label=label, linewidth=1.5)
    guide = np.array([30, 3000])
    slope = (guide / guide[0]) ** -EXPONENT.published
    tails.loglog(guide, 0.05 * slope, "k--", label=f"slope −{EXPONENT.published}")
    tails.set(xlabel="change in size", ylabel="density", title="All runs of 250 particles")
    history.legend()
    tails.legend()
