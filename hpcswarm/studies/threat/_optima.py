"""What the studies of optimal escape share. Their numbers have no statistical error."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from hpcswarm import threat
from hpcswarm.numerics.arrays import Floats
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import Measured

TIMES = np.union1d(np.geomspace(1e-5, 0.1, 161), np.linspace(0.1, 1, 181))


def both_optima(x0: float, alpha: float) -> dict[str, Any]:
    """A cell: the full optimum and the approximate one, with their drifts at `TIMES`."""
    found = {}
    for prefix, find in (("", threat.optimal_escape), ("approximate_", threat.approximate_escape)):
        escape = find(x0, alpha)
        for name in ("capture_probability", "initial_speed", "energy", "fitness"):
            found[prefix + name] = getattr(escape, name)
        found[f"{prefix}drift"] = escape.drift(TIMES)
    return found


def optima(lab: Lab, x0: Iterable[float], alpha: Iterable[float]) -> dict[str, Floats]:
    """Each of a cell's results, without the axes that have only one value."""
    found = lab.sweep("optima", both_optima, {"x0": list(x0), "alpha": list(alpha)})
    return {name: found[name].squeeze() for name in found.values}


def powers(least: int, most: int, per_decade: int) -> Floats:
    """Even steps in the logarithm, from one power of ten to another."""
    exponents = np.arange(least * per_decade, most * per_decade + 1) / per_decade
    return np.array([float(f"{10**exponent:.4g}") for exponent in exponents])


def exponents(drift: Floats) -> Floats:
    """d ln v / d ln t, at `TIMES` but the last, where v is 0."""
    return np.asarray(np.gradient(np.log(drift[:-1]), np.log(TIMES[:-1])))


def matching_decades(drift: Floats) -> float:
    """The decades of time over which the drift's exponent is within 0.1 of −½."""
    return float(np.diff(np.log10(TIMES)) @ (abs(exponents(drift) + 0.5) < 0.1))


def exponent_of(x: Floats, y: Floats) -> float:
    """That of the power law which fits best."""
    return float(np.polyfit(np.log(x), np.log(y), 1)[0])


def shades(count: int) -> Floats:
    """Colours for curves in order."""
    return np.asarray(colormaps["viridis"](np.linspace(0, 0.85, count)))


def draw_drifts(axes: Axes, drifts: Floats, labels: Iterable[str]) -> None:
    """Drifts on logarithmic axes, beside the slope −½."""
    for drift, label, colour in zip(drifts, labels, shades(len(drifts)), strict=True):
        axes.loglog(TIMES[:-1], drift[:-1], color=colour, label=label)
    axes.loglog([1e-3, 1], [300, 300 * 1e-3**0.5], "k:", label="∝ 1/√t")
    axes.set(xlabel="time", ylabel="optimal drift v(t)")
    axes.legend(fontsize="small", loc="lower left", ncols=2)


def exactly(claims: list[Claim], *values: float) -> list[Finding]:
    """The findings for values that are exact."""
    return [Finding(c, Measured(float(value), 0)) for c, value in zip(claims, values, strict=True)]
