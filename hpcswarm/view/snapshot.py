"""One frame of a swarm, with trails."""

import functools
import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection
from mpl_toolkits.mplot3d.art3d import Line3DCollection

from hpcswarm.analysis.groups import group_labels, main_swarm
from hpcswarm.analysis.periodic import Box, shortest
from hpcswarm.analysis.tracks import Frame, Tracks
from hpcswarm.errors import InputError
from hpcswarm.numerics.arrays import Array, Floats
from hpcswarm.swarms import Swarm, open_tracks
from hpcswarm.view.camera import in_view
from hpcswarm.view.colours import GREY, INK, colour_indices, colouring_of, palette_for
from hpcswarm.view.figures import blank_axes
from hpcswarm.view.scenery import draw_scenery
from hpcswarm.view.settings import Colouring

TRAIL_FRAMES = 4
CROWD = 5000
"""More agents than this are drawn without trails, which would hide them."""

_ROUTE_POINTS, _PREDATORS_WITHIN = 300, 15


def body_radius(tracks: Tracks) -> float:
    """The radius to draw agents with."""
    return tracks.radius or tracks.link / 25


def least_radius(agents: int, tracks: Tracks) -> float:
    """The part of a picture's width that a dot's radius needs to be seen. A crowd's are finer."""
    return min(1 / 300 if tracks.radius else 1 / 200, 0.25 / math.sqrt(max(agents, 1)))


def trails(frames: list[Frame], longest: float, box: Box = None) -> Floats:
    """Where the last frame's agents were: (agents, frames, 2 or 3), with the newest first.

    A trail ends where its agent was missing. One from frames far apart is cut to `longest`.
    """
    now = frames[-1]
    frames = frames if len(now.ids) <= CROWD else [now]
    paths = np.repeat(now.positions[:, None], len(frames), axis=1)
    unbroken = np.ones(len(now.ids), np.bool_)
    for age, frame in enumerate(frames[-2::-1], 1):
        _, ours, theirs = np.intersect1d(now.ids, frame.ids, True, return_indices=True)
        unbroken &= np.isin(np.arange(len(now.ids)), ours)
        steps = np.zeros_like(now.positions)
        steps[ours] = shortest(frame.positions[theirs] - paths[ours, age - 1], box)
        lengths = np.linalg.norm(steps, axis=1) + 1e-300
        kept = unbroken * np.minimum(lengths, longest / (len(frames) - 1)) / lengths
        paths[:, age] = paths[:, age - 1] + steps * kept[:, None]
    return paths


def predator_paths(frames: list[Frame]) -> Floats:
    """Like `trails`, for the predators, which stay once they have come."""
    places = [frame.predators for frame in frames[::-1] if frame.predators is not None]
    if not places:
        return np.empty((0, 1, frames[0].positions.shape[1]))
    return np.stack(places[:2], axis=1)


def trail_length(tracks: Tracks) -> float:
    """The longest trail that a moving picture shows."""
    return min(1.2 * tracks.link, min(tracks.box) / 30 if tracks.box else math.inf)


def draw_snapshot(
    swarm: Swarm,
    axes: Axes | None = None,
    *,
    frame: int | None = None,
    colour: Colouring | None = None,
    everyone: bool = False,
) -> Axes:
    """Draw a frame, by default the last that has agents.

    A swarm in space needs axes with projection="3d".

    The view fits the main swarm and the large groups near it, or else `everyone`. It also fits a
    periodic box or any scenery, and then shows the way that the main swarm has come.
    """
    tracks = open_tracks(swarm)
    index, colour = tracks.index_of(frame), colouring_of(tracks, colour, "group")
    while frame is None and index and not len(tracks.frame(int(tracks.numbers[index])).ids):
        index -= 1
    frames = list(tracks.frames(range(max(0, index - TRAIL_FRAMES), index + 1)))
    now, radius, is_flat = frames[-1], body_radius(tracks), tracks.dimensions == 2
    if not len(now.ids):
        raise InputError(f"nobody is present in frame {now.number}: choose another")
    panel: Any = axes or blank_axes(projection=None if is_flat else "3d")
    labels = group_labels(now.positions, tracks.link, tracks.box)
    paths = trails(frames, trail_length(tracks) * (2 if tracks.radius else 1), tracks.box)
    hunts, centre = predator_paths(frames), now.positions[labels == 0].mean(axis=0)
    is_near = np.linalg.norm(hunts[:, 0] - centre, axis=1) < _PREDATORS_WITHIN * tracks.link
    if not (is_placed := tracks.box or tracks.scenery):
        paths, hunts = paths - centre, hunts - centre
    colours = np.array(palette_for(tracks, colour))[colour_indices(now, colour, tracks)]
    if paths.shape[1] > 1:
        lines = LineCollection if is_flat else functools.partial(Line3DCollection, axlim_clip=True)
        panel.add_collection(lines(list(paths), colors=colours, alpha=0.3, linewidths=0.7))

    if tracks.box:
        low, high = np.zeros(tracks.dimensions), np.array(tracks.box)
    else:
        members = slice(None) if everyone else in_view(now.positions, labels, tracks.link)
        shown = [paths[members].reshape(-1, tracks.dimensions), hunts[is_near, 0]]
        if tracks.scenery:
            shown += [route := _route(tracks, index), *(line.points for line in tracks.scenery)]
            panel.plot(*route.T, color=GREY, linewidth=0.8, linestyle="--", zorder=0.7)
        low, high = (extreme(np.concatenate(shown), axis=0) for extreme in (np.min, np.max))
        low, high = low - 2 * radius, high + 2 * radius
    draw_scenery(tracks.scenery, panel)
    size = max(600 * tracks.predator_radius / (high - low).max(), 6)
    for hunt in hunts[is_near | bool(is_placed)]:
        panel.plot(*hunt.T, color=INK, linewidth=1, marker="o", markevery=[0], markersize=size)
    _draw_agents(panel, paths[:, 0], now.directions, colours, tracks, low, high)
    suffix = "" if is_placed else " from the centre"
    panel.set(xlabel=f"x{suffix}", ylabel=f"y{suffix}")
    counts = f"{np.count_nonzero(labels == 0)} of {len(now.ids)} in the main swarm"
    panel.set_title(f"{tracks.unit.capitalize()} {now.number}: {counts}")
    return panel  # type: ignore[no-any-return]


def _route(tracks: Tracks, last: int) -> Floats:
    """The main swarm's centre in some frames up to the `last`."""
    stride = last // _ROUTE_POINTS + 1
    frames = (f for f in tracks.frames(range(last % stride, last + 1, stride)) if len(f.ids))
    return np.array([f.positions[main_swarm(f.positions, tracks.link)].mean(0) for f in frames])


def _draw_agents(
    panel: Any,
    positions: Floats,
    facings: Floats,
    colours: Array,
    tracks: Tracks,
    low: Floats,
    high: Floats,
) -> None:
    least, width = least_radius(len(positions), tracks), (high - low).max()
    style: dict[str, Any] = {"linewidths": 0, "color": colours, "rasterized": len(colours) > CROWD}
    if tracks.dimensions == 3:
        panel.scatter(*positions.T, s=(700 * least) ** 2, axlim_clip=True, **style)
        limits = (low + high)[:, None] / 2 + np.array([-1, 1]) * width / 2
        panel.set(xlim=limits[0], ylim=limits[1], zlim=limits[2], zlabel="z", box_aspect=(1, 1, 1))
        panel.locator_params(nbins=5)
        return
    # Bodies are to scale, unless they would be too small to see.
    size = 2 * max(body_radius(tracks), least * width)
    style |= {"units": "xy", "offsets": positions, "offset_transform": panel.transData}
    angles = np.nan_to_num(np.degrees(np.arctan2(facings[:, 1], facings[:, 0])))
    shapes = np.broadcast_arrays(size * tracks.axes[0], size * tracks.axes[1], angles)
    panel.add_collection(EllipseCollection(*shapes, **style))
    if tracks.box:
        panel.set(xlim=(0, high[0]), ylim=(0, high[1]), aspect="equal")
        return
    panel.ignore_existing_data_limits = True
    panel.update_datalim([low, high])
    panel.autoscale_view()
    panel.set_aspect("equal", adjustable="datalim")
