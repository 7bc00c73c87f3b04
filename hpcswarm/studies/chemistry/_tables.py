"""Tables of the classes of outcome over a parameter of each species."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from hpcswarm.numerics.arrays import Array, Floats
from hpcswarm.particles.chemistry import Chemistry
from hpcswarm.studies.chemistry._outcomes import CLASSES, EVERY, is_of, outcome
from hpcswarm.studies.claims import Finding, always
from hpcswarm.studies.lab import Lab
from hpcswarm.view.colours import CATEGORIES

_COLOURS = ListedColormap(["#eeeeee", *CATEGORIES[:4]])


def classes(
    lab: Lab,
    name: str,
    parameter: str,
    reds: Sequence[float],
    yellows: Sequence[float],
    repeats: int,
) -> Floats:
    """Each run's `kind`, of shape (reds, yellows, repeats)."""
    vary = {f"{parameter}_2": reds, f"{parameter}_1": yellows}
    # From a small start, short-sighted yellows form one cell too.
    model = Chemistry(side=50)
    options = {"steps": 2000, "every": EVERY, "repeats": repeats, "observe": outcome}
    return lab.sweep(name, model, vary, **options)["kind"]


def draw_classes(
    axes: Axes, kinds: Array, parameter: str, reds: Sequence[float], yellows: Sequence[float]
) -> None:
    """The commonest class at each point, and in how many of the runs if not in all."""
    counts = (kinds[..., None] == np.arange(len(CLASSES))).sum(axis=2)
    commonest = counts.argmax(axis=2)
    axes.imshow(commonest, cmap=_COLOURS, vmin=0, vmax=len(CLASSES) - 1, aspect="auto", alpha=0.55)
    for (row, column), kind in np.ndenumerate(commonest):
        runs = counts[row, column, kind]
        share = f" {runs}/{kinds.shape[2]}" * int(runs < kinds.shape[2])
        axes.text(column, row, CLASSES[kind] + share, ha="center", va="center", size="small")
    axes.set_xticks(range(len(yellows)), [f"{value:g}" for value in yellows])
    axes.set_yticks(range(len(reds)), [f"{value:g}" for value in reds])
    axes.set(xlabel=f"yellow {parameter}", ylabel=f"red {parameter}")


def against_table(
    lab: Lab, parameter: str, reds: Sequence[float], yellows: Sequence[float], table: str
) -> list[Finding]:
    """Redo a printed table, which has a row of classes for each red value."""
    printed = np.array([CLASSES.index(word) for word in table.split()]).reshape(len(reds), -1, 1)
    kinds = classes(lab, parameter, parameter, reds, yellows, lab.size(4, 20))
    panels = lab.figure(parameter, 11, 4).subplots(1, 2)
    for axes, shown, title in zip(panels, (printed, kinds), ("thesis", "ours"), strict=True):
        draw_classes(axes, shown, parameter, reds, yellows)
        axes.set_title(title)
    return [
        always(
            "whole or broken as in the table", (is_of(kinds, "0") == is_of(printed, "0")).ravel()
        ),
        always("the table's class", (kinds == printed).ravel()),
        *(
            always(f"class {name} where the table has it", is_of(kinds[wanted], name).ravel())
            for name in CLASSES
            if (wanted := is_of(printed[..., 0], name)).any()
        ),
    ]
