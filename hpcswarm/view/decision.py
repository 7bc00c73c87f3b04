"""One decision of one agent of a flock."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection, PatchCollection
from matplotlib.patches import Wedge
from numpy.typing import ArrayLike

from hpcswarm.errors import InputError
from hpcswarm.flock import Flock, Rules, scores
from hpcswarm.flock.decisions import checked_snapshot
from hpcswarm.flock.inspection import branches, sight
from hpcswarm.numerics.arrays import as_pairs
from hpcswarm.view.colours import BLUE, GREY, INK, ORANGE
from hpcswarm.view.figures import blank_axes

_DEEPEST = 7


def draw_decision(
    positions: ArrayLike,
    headings: ArrayLike,
    agent: int,
    rules: Rules | None = None,
    axes: Axes | None = None,
) -> Axes:
    """Draw an agent's tree of futures, its dead branches, its ring of sensors and its scores.

    Args:
        positions, headings: As for `scores`.
        agent: Its index.
        rules: `Rules`, or a `Flock`.
        axes: By default, those of a new figure.
    """
    rules, axes = rules or Rules(), axes or blank_axes()
    if rules.dim == 3 or (isinstance(rules, Flock) and rules.is_perturbed):
        raise InputError(
            "a tree can be drawn for an unperturbed flock in the plane: use the player"
        )
    points, angles = checked_snapshot(positions, headings, rules)
    if not 0 <= agent < len(points):
        raise InputError(f"agent = {agent}: choose one from 0 to {len(points) - 1}")
    if rules.horizon > _DEEPEST:
        raise InputError(f"horizon = {rules.horizon}: a tree can be drawn up to {_DEEPEST}")
    own = scores(points, angles, **rules.model_dump(include=set(Rules.model_fields)))[agent]
    tree = branches(points, angles, agent, rules)
    lines = np.stack([as_pairs(tree.starts), as_pairs(tree.ends)], axis=1)
    best = tree.first_moves[:, own == own.max()].any(axis=1)
    for chosen, colour, width, label in (
        (~tree.collides & ~best, GREY, 0.5, "after another first move"),
        (~tree.collides & best, BLUE, 0.5, "after a best first move"),
        (tree.collides, ORANGE, 1.2, "collides"),
    ):
        drawn = list(lines[chosen])
        axes.add_collection(LineCollection(drawn, colors=colour, lw=width, label=label))

    size, offsets, optics = 2 * rules.radius, points - points[agent], rules.optics
    axes.add_collection(
        EllipseCollection(
            np.full(len(points), size * optics.along),
            np.full(len(points), size * optics.across),
            np.degrees(angles),
            units="xy",
            offsets=offsets,
            offset_transform=axes.transData,
            color=INK,
            lw=0,
        )
    )
    axes.quiver(
        *offsets.T, np.cos(angles), np.sin(angles), color=INK, angles="xy", width=0.002, scale=35
    )
    _, pattern = sight(points, angles, agent, rules)
    turns = optics.origin + np.linspace(0, optics.span, rules.sensors + 1)
    edges, ring = np.degrees(angles[agent]) + 360 * turns, (1.5 + rules.elongation) * size
    sectors = [Wedge((0, 0), ring, *edges[k : k + 2], width=ring / 3) for k in range(rules.sensors)]
    faces = np.where(pattern, INK, "white")
    faces[optics.first_blind : optics.end_blind] = GREY
    axes.add_collection(
        PatchCollection(sectors, facecolors=faces, edgecolors=GREY, lw=0.3, zorder=3)
    )

    reach = (abs(tree.ends).max() + ring) * 0.75
    middle = reach * 0.55 * np.array([np.cos(angles[agent]), np.sin(angles[agent])])
    axes.set(xlim=middle[0] + [-reach, reach], ylim=middle[1] + [-reach, reach], aspect="equal")
    axes.set(xlabel="x from the agent", ylabel="y from the agent")
    names = [f"{name} " if rules.actions == "five" else "" for name in rules.move_names]
    listed = ", ".join(f"{name}{score:.4g}" for name, score in zip(names, own, strict=True))
    axes.set_title(textwrap.fill(listed, 70), fontsize="medium")
    axes.legend(fontsize="small", loc="lower left")
    return axes
