"""The grid over ω and α that appendix A sweeps, and maps drawn on it."""

import dataclasses
from typing import Any, Self

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.colors import ListedColormap

from hpcswarm.engine.sweeps.storage import Sweep
from hpcswarm.numerics.arrays import Floats
from hpcswarm.pso.stability.curves import Curves
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.pso import _theory
from hpcswarm.studies.pso._swarms import FUNCTIONS, best_cells, even_swarms, run_swarms
from hpcswarm.view.colours import CATEGORIES
from hpcswarm.view.stability import PLANE, draw_curves

SHADES = ListedColormap(colormaps["Blues"](np.linspace(0, 0.75, 128)))
"""Light enough for black curves to show."""


@dataclasses.dataclass(frozen=True)
class Plane:
    """Appendix A's 26 × 24 points, or a quarter of them, and the theory at each.

    Attributes:
        exponent, mean_square: λ and L(2) for an even split: (omegas, alphas).
    """

    lab: Lab
    omegas: Floats
    alphas: Floats
    exponent: Floats
    mean_square: Floats
    curves: Curves

    @classmethod
    def of(cls, lab: Lab) -> Self:
        """The plane for the lab's size."""
        stride = lab.size(2, 1)
        omegas, alphas = np.arange(-125, 126, 10)[::stride] / 100, np.arange(1, 48, 2)[::stride] / 8
        vary: dict[str, Any] = {
            "split": [0.5],
            "tolerance": [2e-4],
            "omega": omegas,
            "alpha": alphas,
        }
        theory = lab.sweep("exponents", _theory.exponents, vary)
        maps = (theory[name][0, 0, ..., 0] for name in ("exponent", "mean_square"))
        return cls(lab, omegas, alphas, next(maps), next(maps), _theory.curves(lab)[0])

    def swarms(self, quick_repeats: int, dim: int = 10) -> Sweep:
        """2000 iterations on each function: (functions, omegas, alphas, repeats)."""
        repeats = self.lab.size(quick_repeats, 100)
        axes: dict[str, Any] = {"omega": self.omegas, "alpha": self.alphas}
        return run_swarms(self.lab, f"swarms-{dim}d", even_swarms, axes, repeats=repeats, dim=dim)

    def shade(self, values: Floats, axes: Axes, **style: Any) -> QuadMesh:
        """A map, with both curves over it."""
        mesh = axes.pcolormesh(self.omegas, self.alphas, values.T, cmap=SHADES, **style)
        draw_curves(self.curves, axes)
        return mesh

    def mark_best(self, costs: Floats, axes: Axes, **style: Any) -> None:
        """The best 5% of a map."""
        rows, columns = best_cells(costs)
        axes.plot(self.omegas[rows], self.alphas[columns], linestyle="", **style)

    def draw_regions(self, costs: dict[str, Floats], axes: Axes) -> None:
        """The best 5% of each of three maps, by its label, with both curves."""
        draw_curves(self.curves, axes)
        for (label, values), colour, marker in zip(costs.items(), CATEGORIES, "so+", strict=False):
            style = {"marker": marker, "color": colour, "markersize": 9 if marker == "s" else 7}
            self.mark_best(values, axes, **style, fillstyle="none", mew=1.5, label=label)
        axes.legend(fontsize="small", loc="upper left")

    def draw_each_function(
        self, name: str, values: Floats, costs: Floats, label: str, **style: Any
    ) -> list[Axes]:
        """A figure of 28 maps, with the best 5% of each function's costs and a star on its best."""
        figure = self.lab.figure(name, 15, 9.5)
        panels = list(figure.subplots(4, 7, sharex=True, sharey=True).flat)
        for number, axes, shown, cost in zip(FUNCTIONS, panels, values, costs, strict=True):
            mesh = self.shade(shown, axes, **style)
            self.mark_best(
                cost, axes, marker="o", color=CATEGORIES[4], markersize=3, label="best 5%"
            )
            row, column = np.unravel_index(cost.argmin(), cost.shape)
            axes.plot(self.omegas[row], self.alphas[column], "*", color=CATEGORIES[1], label="best")
            axes.set(title=f"F{number}", xlabel="", ylabel="")
        figure.supxlabel(PLANE["xlabel"])
        figure.supylabel(PLANE["ylabel"])
        figure.colorbar(mesh, ax=panels, label=label, shrink=0.6, extend="both")
        return panels

    def add_legend(self, name: str) -> None:
        """One legend for a figure whose panels are alike."""
        figure = self.lab.figure(name)
        handles, labels = figure.axes[0].get_legend_handles_labels()
        figure.legend(handles, labels, loc="outside upper center", ncols=len(labels))
