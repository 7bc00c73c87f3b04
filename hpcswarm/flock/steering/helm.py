"""Steering's part of the flock's state: `turns` holds the turn after each of the next moves."""

import math
from typing import Any

import numpy as np

from hpcswarm.flock.parameters import Flock
from hpcswarm.model import Line, State


def first_state(flock: Flock, state: State, is_given: bool) -> State:
    """The flock's first state, with its course."""
    return state | {"turns": np.full(flock.horizon, math.radians(flock.steer))}


def steered(flock: Flock, state: State) -> State:
    """The state after a move, with the turns that come next."""
    return state


def outcome(flock: Flock, state: State) -> dict[str, Any]:
    """How well the flock has kept its course."""
    return {}


def scenery(flock: Flock, state: State) -> list[Line]:
    """The walls and the path."""
    return []
