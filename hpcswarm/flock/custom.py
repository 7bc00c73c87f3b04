"""A user's own predictor, moves and score: what each is given, and what it must return."""

from __future__ import annotations

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from hpcswarm.errors import InputError
from hpcswarm.flock.rules import LONGEST, MOST_ACTIONS, Rules
from hpcswarm.numerics.arrays import Flags, Floats, Integers
from hpcswarm.usercode import UserFunction, require_signature

_ARGUMENTS = {
    "predictor": ("positions", "headings", "rules", "rng"),
    "actions": ("rules",),
    "score": ("futures",),
}


class Futures(NamedTuple):
    """The poses that one agent can reach unharmed after one first move.

    Attributes:
        sensors: (poses, sensors). Which are on at each.
        paths: (poses,). How many sequences of moves end there.
        depths: (poses,). How many moves away it is, from 1 to the horizon.
        positions: (poses, 2 or 3). Ahead of the agent, to its left, and above it.
        headings: (poses,). In radians from its present heading.
    """

    sensors: Flags
    paths: Integers
    depths: Integers
    positions: Floats
    headings: Floats


@functools.cache
def _loaded(choice: str, text: str) -> UserFunction:
    """The function for `predictor`, `actions` or `score`, if it takes the right arguments."""
    function = UserFunction(text)
    require_signature(function, *_ARGUMENTS[choice])
    return function


def check(rules: Rules) -> None:
    """Refuse functions that cannot be loaded or called."""
    for choice in _ARGUMENTS:
        if ":" in (text := getattr(rules, choice)):
            _loaded(choice, text)


def prediction(rules: Rules, positions: Floats, headings: Floats, seed: int, step: int) -> Floats:
    """As from `predictors.predict`."""
    rng, shape = np.random.default_rng([seed, step]), (rules.horizon, *positions.shape)
    returned = _loaded("predictor", rules.predictor)(positions.copy(), headings.copy(), rules, rng)
    future = _numbers(returned, rules.predictor)
    if future.shape != shape:
        raise InputError(
            f"{rules.predictor} returned the shape {future.shape}: it must return the positions "
            f"after each step, (horizon, agents, {rules.dim}) = {shape}"
        )
    if not (abs(future) <= 2 * LONGEST * rules.radius).all():
        raise InputError(f"{rules.predictor} must return positions within {LONGEST:g} radii")
    return np.asarray(np.concatenate([[positions], future]) - positions)


@functools.lru_cache(maxsize=64)
def moves(rules: Rules) -> tuple[tuple[float, float], ...]:
    """As `Rules.moves`."""
    table = _numbers(_loaded("actions", rules.actions)(rules), rules.actions)
    if table.ndim != 2 or table.shape[1] != 2 or not 1 <= len(table) <= MOST_ACTIONS:
        raise InputError(
            f"{rules.actions} returned the shape {table.shape}: it must return from 1 to "
            f"{MOST_ACTIONS} pairs of a turn in degrees and a distance"
        )
    turns, distances = table.T / [[1], [rules.radius]]
    if abs(turns).max() > 180 or distances.min() < 0 or not 1e-6 <= distances.max() <= 2e6:
        raise InputError(
            f"{rules.actions} must return turns from -180 to 180 degrees, and distances from 0 "
            "to 2e6 radii, not all 0"
        )
    # The kernel counts the sequences after a first move in 32 bits.
    if sum(len(table) ** depth for depth in range(rules.horizon)) >= 2**31:
        raise InputError(f"horizon = {rules.horizon}: too long for {len(table)} moves")
    return tuple((math.radians(turn), distance) for turn, distance in table.tolist())


def score(rules: Rules, futures: Futures) -> float:
    """The score of one first move."""
    value = _numbers(_loaded("score", rules.score)(futures), rules.score)
    if value.shape or value < 0:
        found = f"the shape {value.shape}" if value.shape else value
        raise InputError(f"{rules.score} returned {found}: it must return one number, 0 or more")
    return float(value)


def _numbers(returned: Any, function: str) -> Floats:
    try:
        array = np.asarray(returned).astype(np.float64, casting="same_kind")
    except (TypeError, ValueError):
        raise InputError(
            f"{function} returned {type(returned).__name__}: it must return real numbers, "
            "in rows of equal length"
        ) from None
    if not np.isfinite(array).all():
        raise InputError(f"{function} returned NaN or infinity: it must return finite numbers")
    return array
