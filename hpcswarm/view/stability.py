"""Plots of a particle's stability. Each draws on the axes that it is given, and returns them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from hpcswarm.view.colours import CATEGORIES

if TYPE_CHECKING:
    from hpcswarm.pso.stability.curves import Curves
    from hpcswarm.pso.stability.measure import InvariantMeasure
    from hpcswarm.pso.stability.moments import FiniteTime
    from hpcswarm.pso.stability.verdict import Stability


PLANE = {"xlabel": "inertia ω", "ylabel": "α = α₁ + α₂"}
"""The labels of the plane of parameters."""


def draw_curves(curves: Curves, axes: Axes, colour: str = "black") -> Axes:
    """The curve λ = 0 and, dashed, the mean-square curve. The caller adds any legend."""
    split = "α₁ = α₂" if curves.split == 0.5 else f"α₁/α = {curves.split:.3g}"
    axes.plot(curves.omega, curves.critical, color=colour, label=f"λ = 0, {split}")
    axes.plot(curves.omega, curves.mean_square, "--", color=colour, label=f"L(2) = 0, {split}")
    axes.set(**PLANE)
    return axes


def draw_verdict(stability: Stability, curves: Curves, axes: Axes) -> Axes:
    """A particle's place among the curves. One that is far outside is shown at the border."""
    draw_curves(curves, axes)
    axes.fill_between(curves.omega, curves.critical, color=CATEGORIES[5], alpha=0.2, label="stable")
    omega, alpha = stability.particle.omega, stability.particle.alpha
    place = np.clip(omega, -2, 2), np.clip(alpha, -5, 12)
    axes.plot(*place, "o", color=CATEGORIES[1], label=f"ω = {omega:.4g}, α = {alpha:.4g}")
    axes.set_title(f"λ = {stability.exponent:.4g}: {stability.verdict}")
    axes.legend(fontsize="small")
    return axes


def draw_measure(
    measure: InvariantMeasure, axes: Axes, colour: str = CATEGORIES[0], label: str | None = None
) -> Axes:
    """The density of the particle's direction, as in figure 3.4."""
    axes.plot(measure.angles, measure.density, color=colour, label=label)
    axes.set_xticks(np.pi * np.arange(5) / 2, ["0", "π/2", "π", "3π/2", "2π"])
    axes.set(xlabel="direction in the (x, v) plane", ylabel="density per radian")
    axes.set_title("Invariant measure")
    return axes


def draw_finite_time(growth: FiniteTime, axes: Axes) -> Axes:
    """The distribution of finite-time exponents."""
    axes.hist(growth.exponents, bins=50, density=True, color=CATEGORIES[0])
    axes.axvline(growth.mean, color=CATEGORIES[4], linestyle="--", label="mean")
    axes.set(xlabel="finite-time exponent", ylabel="density")
    axes.set_title(f"{growth.growing:.1%} of particles grow")
    axes.legend(fontsize="small")
    return axes
