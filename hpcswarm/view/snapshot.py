"""One frame of a swarm, with trails."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection
from mpl_toolkits.mplot3d.art3d import Line3DCollection

from hpcswarm.analysis.groups import main_swarm
from hpcswarm.analysis.tracks import Frame, Tracks
from hpcswarm.errors import InputError
from hpcswarm.numerics.arrays import Floats
from hpcswarm.swarms import Swarm, open_tracks
from hpcswarm.view.colours import PALETTE, colour_indices
from hpcswarm.view.figures import blank_axes
from hpcswarm.view.settings import Colouring

TRAIL_FRAMES = 4


def body_radius(tracks: Tracks) -> float:
    """The radius to draw agents with."""
    return tracks.radius or tracks.link / 25


def trails(frames: list[Frame], longest: float) -> Floats:
    """Where the last frame's agents were: (agents, frames, 2 or 3), with the newest first.

    A trail ends where its agent was missing. One from frames far apart is cut to `longest`.
    """
    now = frames[-1]
    paths = np.repeat(now.positions[:, None], len(frames), axis=1)
    unbroken = np.ones(len(now.ids), np.bool_)
    for age, frame in enumerate(frames[-2::-1], 1):
        _, ours, theirs = np.intersect1d(now.ids, frame.ids, True, return_indices=True)
        unbroken &= np.isin(np.arange(len(now.ids)), ours)
        steps = np.zeros_like(now.positions)
        steps[ours] = frame.positions[theirs] - paths[ours, age - 1]
        lengths = np.linalg.norm(steps, axis=1) + 1e-300
        kept = unbroken * np.minimum(lengths, longest / (len(frames) - 1)) / lengths
        paths[:, age] = paths[:, age - 1] + steps * kept[:, None]
    return paths


def draw_snapshot(
    swarm: Swarm,
    axes: Axes | None = None,
    *,
    frame: int | None = None,
    colour: Colouring = "group",
    everyone: bool = False,
) -> Axes:
    """Draw a frame, by default the last that has agents.

    A swarm in space needs axes with projection="3d".

    The view fits the main swarm, or else `everyone`.
    """
    tracks = open_tracks(swarm)
    index = tracks.index_of(frame)
    while frame is None and index and not len(tracks.frame(int(tracks.numbers[index])).ids):
        index -= 1
    frames = list(tracks.frames(range(max(0, index - TRAIL_FRAMES), index + 1)))
    now, radius, is_flat = frames[-1], body_radius(tracks), tracks.dimensions == 2
    if not len(now.ids):
        raise InputError(f"nobody is present in frame {now.number}: choose another")
    panel: Any = axes or blank_axes(projection=None if is_flat else "3d")
    members = main_swarm(now.positions, tracks.link)
    paths = trails(frames, 2.5 * tracks.link) - now.positions[members].mean(axis=0)
    colours = np.array(PALETTE)[colour_indices(now, colour, tracks.link)]
    lines = LineCollection if is_flat else Line3DCollection
    panel.add_collection(lines(list(paths), colors=colours, alpha=0.3, linewidths=0.7))

    shown = paths[slice(None) if everyone else members].reshape(-1, tracks.dimensions)
    low, high = shown.min(axis=0) - 2 * radius, shown.max(axis=0) + 2 * radius
    if is_flat:
        # Bodies are to scale, unless they would be too small to see.
        radius = max(radius, (high - low).max() / 300)
        style = {"units": "xy", "offset_transform": panel.transData, "color": colours}
        panel.add_collection(
            EllipseCollection(2 * radius, 2 * radius, 0, offsets=paths[:, 0], linewidths=0, **style)
        )
        panel.ignore_existing_data_limits = True
        panel.update_datalim([low, high])
        panel.autoscale_view()
        panel.set_aspect("equal", adjustable="datalim")
    else:
        panel.scatter(*paths[:, 0].T, c=colours, s=8, linewidths=0, axlim_clip=True)
        limits = (low + high)[:, None] / 2 + np.array([-1, 1]) * (high - low).max() / 2
        panel.set(xlim=limits[0], ylim=limits[1], zlim=limits[2], zlabel="z", box_aspect=(1, 1, 1))
    panel.set(xlabel="x from the centre", ylabel="y from the centre")
    counts = f"{len(members)} of {len(now.ids)} in the main swarm"
    panel.set_title(f"{tracks.unit.capitalize()} {now.number}: {counts}")
    return panel  # type: ignore[no-any-return]
