"""Obstacles and the arena's wall, from which an agent that fails to avoid them bounces."""

import itertools
import math
from pathlib import Path

import numpy as np

from hpcswarm.analysis.tracks import box_edges
from hpcswarm.errors import InputError
from hpcswarm.flock.perturbations.geometry import (
    Arena,
    angle_of,
    dot,
    in_space,
    leaving,
    meeting,
    plus,
    row_of,
)
from hpcswarm.flock.perturbations.parameters import MOST_OBSTACLES, Perturbations, numbers_in
from hpcswarm.flock.rules import LONGEST
from hpcswarm.model import Line, State
from hpcswarm.numerics.arrays import Flags, Floats, as_pairs
from hpcswarm.numerics.compiler import kernel
from hpcswarm.numerics.elementary import directions
from hpcswarm.tables import read_columns

# A body that is wedged in stops after so many bounces within one step.
_MOST_BOUNCES = 8


def read_obstacles(flock: Perturbations) -> Floats:
    """Rows of x, y, z and radius."""
    names, text = (*"xyz"[: flock.dim], "radius"), flock.obstacles or ""
    if flock.obstacles_are_a_file:
        # A table that was made for space must not pass for one of the plane.
        unwanted = ("z",) if flock.dim == 2 else ()
        table = read_columns(Path(text).expanduser(), names, optional=unwanted)
        if unwanted and np.any(table.get("z")):
            raise InputError(f"{text} has heights z: set dim to 3, or leave that column out")
        rows = np.column_stack([table[name] for name in names])
    elif any(len(numbers_in(row)) != len(names) for row in text.split(";")):
        raise InputError(f"obstacles = {text:.60}: give each as {','.join(names).upper()}")
    else:
        rows = np.array([numbers_in(row) for row in text.split(";")])
    radii = rows[:, -1] / flock.radius
    if len(rows) > MOST_OBSTACLES or abs(rows).max() > LONGEST * flock.radius:
        raise InputError(
            f"obstacles = {text:.60}: the limit is {MOST_OBSTACLES:,}, within 1e12 radii"
        )
    for row in np.flatnonzero((radii < 1e-3) | (radii > 1e6)):
        raise InputError(
            f"obstacles = {text:.60}: number {row + 1} has the radius {rows[row, -1]:g}; "
            "it must be from 0.001 to 1e6 times an agent's"
        )
    return np.column_stack([in_space(rows[:, :-1]), rows[:, -1]])


def obstacles_in(state: State) -> Floats:
    """A state keeps its obstacles, so that a run resumes without their file."""
    return state.get("obstacles", np.empty((0, 4)))


def arena_of(flock: Perturbations) -> Arena:
    """The arena, which is boundless if there is none."""
    sizes, (x, y, z) = numbers_in(flock.arena), in_space(np.array(numbers_in(flock.arena_centre)))
    centre = float(x), float(y), float(z)
    if len(sizes) < 2:
        return Arena(centre, sizes[0] if sizes else math.inf)
    height = sizes[2] if flock.dim == 3 else math.inf
    return Arena(centre, math.inf, (sizes[0] / 2, sizes[1] / 2, height / 2))


def is_clear(positions: Floats, radius: float, obstacles: Floats, arena: Arena) -> Flags:
    """Which bodies are within the arena and outside all obstacles, up to rounding."""
    places, radius = in_space(positions), radius * (1 - 1e-3)
    offsets = places - arena.centre
    clear: Flags = (abs(offsets) <= np.array(arena.halves) - radius).all(axis=1)
    clear &= np.sqrt((offsets**2).sum(axis=1)) <= arena.radius - radius
    for *centre, size in obstacles:
        clear &= ((places - centre) ** 2).sum(axis=1) >= (size + radius) ** 2
    return clear


@kernel
def bounced(
    starts: Floats, travels: Floats, radius: float, obstacles: Floats, arena: Arena
) -> tuple[Flags, Floats, Floats]:
    """Which bodies bounce, and for those how far they get and their new azimuth and elevation."""
    bumps, shifts = np.zeros(len(starts), np.bool_), np.zeros((len(starts), 3))
    angles = np.zeros((len(starts), 2))
    for body in range(len(starts)):
        shift, travel, left = (0.0, 0.0, 0.0), row_of(travels, body), 1.0
        for _ in range(_MOST_BOUNCES):
            here = plus(row_of(starts, body), 1.0, shift)
            part, normal = leaving(here, travel, arena, radius)
            for k in range(len(obstacles)):
                offset = plus(here, -1.0, row_of(obstacles, k))
                sooner = meeting(offset, travel, obstacles[k, 3] + radius)
                if sooner < part and dot(offset, travel) < 0:
                    part, normal = sooner, plus(offset, sooner, travel)
            shift = plus(shift, min(part, left), travel)
            if part >= left:
                break
            travel = plus(travel, -2 * dot(travel, normal) / dot(normal, normal), normal)
            bumps[body], left = True, left - part
        if bumps[body]:
            shifts[body, 0], shifts[body, 1], shifts[body, 2] = shift
            angles[body, 0] = angle_of(travel[0], travel[1])
            angles[body, 1] = angle_of(math.sqrt(travel[0] ** 2 + travel[1] ** 2), travel[2])
    return bumps, shifts, angles


def scenery(flock: Perturbations, state: State) -> list[Line]:
    """The outlines of the arena and the obstacles. A sphere's are three great circles."""
    arena, dim = arena_of(flock), flock.dim
    circle = as_pairs(directions(np.linspace(0, math.tau, 73)))

    def outline(centre: Floats, radius: float) -> list[Floats]:
        planes = itertools.combinations(np.eye(dim), 2)
        return [centre[:dim] + radius * circle @ np.array(plane) for plane in planes]

    centre, halves = np.array(arena.centre[:dim]), np.array(arena.halves[:dim])
    walls = outline(centre, arena.radius) if math.isfinite(arena.radius) else []
    walls += box_edges(centre - halves, centre + halves) if np.isfinite(halves).all() else []
    rings = [ring for row in obstacles_in(state) for ring in outline(row, row[3])]
    return [*(Line("arena", wall) for wall in walls), *(Line("obstacle", ring) for ring in rings)]
