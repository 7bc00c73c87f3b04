"""Runs in which every view is labelled with what FSM makes of it (Charlesworth 2019, §4.4)."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from hpcswarm.flock import flight
from hpcswarm.flock.decisions import choose_moves
from hpcswarm.flock.mimic import pilot
from hpcswarm.flock.mimic.senses import view_before
from hpcswarm.flock.parameters import Flock
from hpcswarm.learning.network import Network
from hpcswarm.numerics.arrays import Array, Integers
from hpcswarm.numerics.keyed import Purpose, uniforms


def alone(work: Callable[..., Array], count: int, /, *arguments: Any) -> Array:
    """The `Spread` of a run that stays in one thread."""
    return work(np.arange(count), *arguments)


def record_type(flock: Flock) -> np.dtype[Any]:
    """One agent at one step: its view, and the scores and the move that FSM gives it there."""
    scores = ("scores", np.float16, (len(flock.moves),))
    return np.dtype([("view", np.uint8, (flock.sensors,)), scores, ("move", np.int8)])


def labelled_runs(
    places: Integers, runs: Integers, flock: Flock, steps: int, seed: int, network: Network | None
) -> Array:
    """The runs numbered `runs[places]`, flown by FSM or by a network: (places, steps + 1, agents).

    Row 0 of a run holds only the view before its start.
    """
    records = np.zeros((len(places), steps + 1, flock.agents), record_type(flock))
    for rows, run in zip(records, runs[places].tolist(), strict=True):
        size, draw = uniforms(seed, int(Purpose.MIMIC), run, 2).tolist()
        _label(rows, _scattered(flock, size), int(draw * 2**53), network)
    return records


def _scattered(flock: Flock, size: float) -> Flock:
    """Poorer starts than usual, from which the network learns how a flock recovers."""
    box = (80 + 80 * size) * flock.radius * math.sqrt(flock.agents / 50)
    spread = 2 * flock.turn if flock.spread is None else flock.spread
    return flock.replace(box=flock.box or box, spread=spread)


def _label(rows: Array, flock: Flock, seed: int, network: Network | None) -> None:
    state = flock.first_state(seed, None)
    flier = pilot.memory(flock, state, network) if network else None
    views = rows["view"]
    views[0] = view_before(state, flock)
    for step in range(1, len(rows)):
        views[step] = pilot.look(flock, state, alone)
        scores = flight.scores_at(flock, state, step, seed, alone)
        move = choose_moves(scores, flock, seed, step)
        rows["scores"][step], rows["move"][step] = np.minimum(scores, 65504), move
        if flier:
            move = pilot.choose(flier, views[step], views[step - 1])
        state = flight.moved(flock, state | {"view": views[step]}, move, step, seed)
