"""CriPS's path through parameter space, across the edges of stability (section 4.4.2)."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import brentq

from hpcswarm.numerics.arrays import Array, Floats
from hpcswarm.pso import Rules, Trials
from hpcswarm.pso.stability import critical_alpha, mean_square_alpha
from hpcswarm.studies.claims import Claim, Finding, always
from hpcswarm.studies.crips._panels import legend
from hpcswarm.studies.crips._swarms import CRITICALITY, swarms
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import mean_of
from hpcswarm.studies.sizes import Size

SIZE = Size(2, "one run of 250 particles and 50,000 iterations", "default")

NAMES = ("ε = 0.15, σ = 200", "ε = 1, σ = 1000")
SWARMS = {"epsilon": [0.15, 1], "sigma": [200, 1000], "particles": 250}
EDGES: dict[str, Callable[[float], float]] = {
    "critical curve": critical_alpha,
    "mean-square curve": mean_square_alpha,
}
BINS = np.linspace(0, 2, 401)
PEAK_TOLERANCE = 0.05


def _omegas(found: Trials) -> dict[str, Array]:
    return {"omega": found.history["omega"].astype(np.float32)}


def _alpha(omega: Floats) -> Floats:
    """All three parameters take the same steps, so the path is a straight line."""
    first, alpha1, alpha2 = Rules(preset="thesis").weights
    return alpha1 + alpha2 + 2 * (omega - first)


def _crossing(edge: Callable[[float], float]) -> float:
    """The ω at which that line meets an edge."""
    return float(brentq(lambda w: edge(w) - float(_alpha(np.array(w))), 0.8, 0.98, xtol=1e-4))


def _peak(omegas: Floats) -> float:
    tallest = np.histogram(omegas, BINS)[0].argmax()
    return float(BINS[tallest : tallest + 2].mean())


def run(lab: Lab) -> list[Finding]:
    omegas = swarms(lab, "path", lab.size(16, 64), SWARMS | CRITICALITY, digest=_omegas)["omega"]
    crossings = {name: _crossing(edge) for name, edge in EDGES.items()}
    findings = []
    for name, runs in zip(NAMES, omegas, strict=True):
        for curve, at in crossings.items():
            crosses = (runs < at).any(axis=1) & (runs > at).any(axis=1)
            findings.append(always(f"Figure 4.3, {name}, the path crosses the {curve}", crosses))
        offsets = np.array([_peak(run) for run in runs]) - crossings["critical curve"]
        claim = Claim(f"Figure 4.4, {name}, commonest ω less the critical ω", 0, PEAK_TOLERANCE)
        findings.append(Finding(claim, mean_of(offsets)))
    _draw(lab, omegas, crossings)
    return findings


def _draw(lab: Lab, omegas: Floats, crossings: dict[str, float]) -> None:
    plane, history, histogram = lab.figure("path", 13, 4.2).subplots(1, 3)
    along = np.sin(np.linspace(0, np.pi / 2, 16)).round(3)
    for (curve, edge), style in zip(EDGES.items(), ("-", "--"), strict=True):
        plane.plot(along, [edge(omega) for omega in along], "k", linestyle=style, label=curve)
        history.axhline(crossings[curve], color="k", linestyle=style)
        histogram.axvline(crossings[curve], color="k", linestyle=style)
    for name, runs, width in zip(NAMES, omegas, (6, 2), strict=True):
        visited = runs[np.isfinite(runs)]
        ends = np.array([visited.min(), visited.max()])
        plane.plot(ends, _alpha(ends), linewidth=width, label=name)
        history.plot(runs[0], linewidth=0.5, alpha=0.7, zorder=1)
        histogram.stairs(np.histogram(visited, BINS, density=True)[0], BINS, linewidth=1.5)
    plane.set(xlabel="ω", ylabel="α = α1 + α2", xlim=(0, 1.5), ylim=(0, 5.5))
    history.set(xlabel="iteration", ylabel="ω in one run", xscale="log", xlim=(1, None))
    histogram.set(xlabel="ω", ylabel="density over all runs", xlim=(0.6, 1.4))
    legend(plane)
