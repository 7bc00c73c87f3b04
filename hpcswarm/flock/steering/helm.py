"""Steering's part of the flock's state.

`turns` holds the turn after each of the next moves. A course adds its `path` or `origin`, its
`walls`, the `progress` along it in steps, and a `tally`. So a run resumes without their files. A
route also has a flag for a `dead_end`.
"""

import functools
import logging
import math
from pathlib import Path
from typing import Any

import numpy as np

from hpcswarm.analysis.groups import main_swarm
from hpcswarm.errors import InputError
from hpcswarm.flock.parameters import Flock
from hpcswarm.flock.steering.parameters import SHIPPED_WALLS
from hpcswarm.flock.steering.paths import path_between, path_through, turning_radius
from hpcswarm.flock.steering.plane import Pose, angle, length, shown, turned, unit
from hpcswarm.flock.steering.pursuit import pursue
from hpcswarm.flock.steering.routes import DeadEnd, Planner
from hpcswarm.flock.steering.walls import cross_walls, read_walls
from hpcswarm.model import Line, State
from hpcswarm.numerics.arrays import Complexes, as_complex, as_pairs
from hpcswarm.numerics.elementary import directions
from hpcswarm.tables import read_columns

# Meta-steps that are planned before any flight, so that a dead end among them is refused at once.
_PLANNED_AHEAD = 100
# How far ahead on its course the centre aims, in turning radii.
_LEAD = 0.6
# What the shipped corridors leave on each side, beyond the margin of 50 agents.
_ROOM = 125


def first_state(flock: Flock, state: State, is_given: bool) -> State:
    """The first state with its course. Unless the user gave it, it moves to the course's start."""
    if not flock.has_course:
        return state | {"turns": np.full(flock.horizon, math.radians(flock.steer))}
    if is_given and flock.origin:
        raise InputError(f"origin = {flock.origin}: this has no effect with a start; leave it out")
    origin = _centre(flock, state) if is_given else _pose(flock.origin or "0,0,0")
    walls = read_walls(flock.walls) if flock.walls else np.empty((0, 2), np.complex128)
    if flock.plans_route and (flock.walls or "").lower() in SHIPPED_WALLS:
        # A larger flock finds as much room in the corridors as the usual one does.
        walls *= max(1, (_usual_margin(flock) + _ROOM) / (100 + _ROOM))
    state = state | {"walls": as_pairs(walls), "progress": np.zeros(1), "tally": np.zeros(4)}
    if flock.plans_route:
        state["origin"], state["dead_end"] = as_pairs(np.array(origin)), np.zeros(1, np.int8)
        _course(flock, state, 0, _PLANNED_AHEAD * flock.meta_step)
    else:
        path = (
            path_between(origin, _pose(flock.goal), flock) if flock.goal else _waypoints_path(flock)
        )
        if (crossing := cross_walls(path[:-1], path[1:], walls)).any():
            raise InputError(
                f"the path crosses a wall at {shown(path[crossing.argmax()])}: move it"
            )
        state["path"], origin = as_pairs(path), Pose(path[0], unit(path[1] - path[0]))
    return _aimed(flock, state if is_given else _placed(flock, state, origin))[0]


def check(flock: Flock) -> None:
    """Refuse the files that no start could make good."""
    if flock.walls:
        read_walls(flock.walls)
    if flock.path:
        _waypoints_path(flock)


def steered(flock: Flock, state: State) -> State:
    """The state after a move, with the turns that come next."""
    if not flock.has_course:
        return state
    try:
        state, deviation = _aimed(flock, state)
    except DeadEnd as error:
        logging.getLogger("hpcswarm").warning("The flight ends early, since %s", error)
        return state | {"dead_end": np.ones(1, np.int8)}
    steps, summed, largest, crossings = state["tally"]
    if not _has_arrived(state):
        steps, summed, largest = steps + 1, summed + deviation, max(largest, deviation)
    ends = as_complex(state["position"])
    crossings += cross_walls(ends - as_complex(state["velocity"]), ends, _walls(state)).sum()
    return state | {"tally": np.array([steps, summed, largest, crossings])}


def outcome(flock: Flock, state: State) -> dict[str, Any]:
    """How far the centre has come, and how well the flock has kept to its course."""
    if not flock.has_course:
        return {}
    steps, summed, largest, crossings = state["tally"].tolist()
    results = {"mean_offset": summed / max(steps, 1), "largest_offset": largest}
    if "path" in state:
        part = float(state["progress"][0]) / (len(state["path"]) - 1)
        results["path_flown"] = 1.0 if _has_arrived(state) else part
    if flock.plans_route:
        results["dead_end"] = int(flock.is_over(state))
    return results | ({"wall_crossings": int(crossings)} if flock.walls else {})


def scenery(flock: Flock, state: State) -> list[Line]:
    """The walls, and the path or the route so far."""
    if not flock.has_course:
        return []
    count = len(state["path"]) if "path" in state else int(state["progress"][0]) + 2
    walls = [Line("wall", ends) for ends in state["walls"].reshape(-1, 2, 2)]
    return [*walls, Line("path", as_pairs(_course(flock, state, 0, count)))]


def _waypoints_path(flock: Flock) -> Complexes:
    table = read_columns(Path(flock.path or "").expanduser(), ("x", "y"))
    try:
        return path_through(np.stack([table["x"], table["y"]], axis=1), flock)
    except InputError as error:
        raise InputError(f"{flock.path}: {error}") from None


def _pose(text: str) -> Pose:
    return Pose.of(*map(float, text.split(",")))


def _walls(state: State) -> Complexes:
    return as_complex(state["walls"]).reshape(-1, 2)


def _placed(flock: Flock, state: State, pose: Pose) -> State:
    """A flock that faces along x, moved and turned to a pose."""
    offsets = as_complex(state["position"] - state["position"].mean(axis=0))
    heading = state["heading"] + angle(pose.facing)
    return state | {
        "position": as_pairs(pose.place + turned(offsets, pose.facing)),
        "velocity": flock.speed * as_pairs(directions(heading)),
        "heading": heading,
    }


def _centre(flock: Flock, state: State) -> Pose:
    """Stragglers do not count. The longer link holds a scattered start together."""
    members = main_swarm(state["position"], 2 * flock.link_distance())
    place = complex(*state["position"][members].mean(axis=0))
    course = complex(*as_pairs(directions(state["heading"][members])).sum(axis=0))
    return Pose(place, complex(unit(course)) if length(course) else 1 + 0j)


def _aimed(flock: Flock, state: State) -> tuple[State, float]:
    """The state with new turns and progress, and the centre's distance from its course."""
    first, limit = int(state["progress"][0]), flock.tightest_turn
    lead = max(2.0, _LEAD * turning_radius(1, limit))
    ahead = _course(flock, state, first, first + int(lead) + 3 * flock.horizon + 8)
    turns, progress, offset = pursue(
        ahead,
        state["progress"][0] - first,
        *_centre(flock, state),
        flock.speed,
        limit,
        lead,
        flock.horizon,
    )
    return state | {"turns": turns, "progress": np.array([first + progress])}, offset


def _course(flock: Flock, state: State, first: int, last: int) -> Complexes:
    """Its points from `first` up to `last`. A closed path repeats, and an open one runs on."""
    if flock.plans_route:
        return _planner(flock, state["walls"].tobytes(), state["origin"].tobytes()).route(
            first, last
        )
    path, marks = as_complex(state["path"]), np.arange(first, last)
    end = len(path) - 1
    if path[0] == path[-1]:
        return path[marks % end]
    beyond = np.maximum(marks - end, 0) * (path[-1] - path[-2])
    return np.asarray(path[np.minimum(marks, end)] + beyond)


def _has_arrived(state: State) -> bool:
    if "path" not in state or (state["path"][0] == state["path"][-1]).all():
        return False
    return bool(state["progress"][0] >= len(state["path"]) - 1)


def _usual_margin(flock: Flock) -> float:
    return 100 * flock.radius * math.sqrt(flock.agents / 50)


@functools.lru_cache(maxsize=4)
def _planner(flock: Flock, walls: bytes, origin: bytes) -> Planner:
    """A route depends on nothing else, so a resumed run plans the same one again."""
    margin = flock.margin or _usual_margin(flock)
    pose = Pose(*np.frombuffer(origin, np.complex128).tolist())
    return Planner(np.frombuffer(walls, np.complex128).reshape(-1, 2).copy(), pose, flock, margin)
