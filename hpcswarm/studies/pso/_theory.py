"""Exponents and curves, as sweeps that a study saves."""

from collections.abc import Iterable

import numpy as np

from hpcswarm.numerics.arrays import Floats
from hpcswarm.pso import stability
from hpcswarm.pso.stability.curves import OMEGAS, Curves
from hpcswarm.pso.stability.parameters import Ray
from hpcswarm.studies.lab import Lab

CURVE_ERROR = 1e-3
"""How far a critical α may be from the truth."""


def curves(lab: Lab, splits: Iterable[float] = (0.5,), omegas: Floats = OMEGAS) -> list[Curves]:
    """The edges for each split."""
    splits = list(splits)
    found = lab.sweep("curves", edges, {"split": splits, "omega": omegas})
    rows = zip(splits, found["critical"][..., 0], found["mean_square"][..., 0], strict=True)
    return [Curves(omegas, *row) for row in rows]


def edges(split: float, omega: float) -> dict[str, float]:
    """A cell of `curves`."""
    return {
        "critical": stability.critical_alpha(omega, split),
        "mean_square": stability.mean_square_alpha(omega, split),
    }


def exponents(
    split: float, omega: float, alpha: float, tolerance: float, seed: int
) -> dict[str, float]:
    """A cell of a map of λ and L(2)."""
    particle = Ray(omega=omega, split=split).at(alpha)
    found = stability.lyapunov(*particle.values, tolerance=tolerance, seed=seed, threads=1)
    return {
        "exponent": found.exponent,
        "exponent_error": found.error,
        "mean_square": found.mean_square_exponent,
    }


def neutral_curves(lab: Lab, gaps: list[float], omegas: Floats) -> tuple[Floats, Floats]:
    """The neutral α for an even split, and its error: (gaps, omegas)."""
    vary = {"gap": gaps, "omega": list(omegas), "samples": [lab.size(10_000, 100_000)]}
    found = lab.sweep("neutral", neutral, vary)
    return np.array(found["alpha"][..., 0, 0]), np.array(found["alpha_error"][..., 0, 0])


def neutral(gap: float, omega: float, samples: int, seed: int) -> dict[str, float]:
    """A cell of `neutral_curves`."""
    found = stability.neutral_alpha(omega, gap, samples=samples, seed=seed, threads=1)
    return {"alpha": found.value, "alpha_error": found.error}
