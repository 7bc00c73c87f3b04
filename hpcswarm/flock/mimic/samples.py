"""Runs in which every view is labelled with what FSM makes of it (Charlesworth 2019, §4.4)."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hpcswarm.errors import InputError
from hpcswarm.flock import flight
from hpcswarm.flock.decisions import choose_moves
from hpcswarm.flock.mimic import pilot
from hpcswarm.flock.mimic.parameters import Gathering
from hpcswarm.flock.mimic.senses import view_before
from hpcswarm.flock.parameters import Flock
from hpcswarm.learning.network import Network
from hpcswarm.numerics.arrays import Array, Integers
from hpcswarm.numerics.keyed import Purpose, uniforms
from hpcswarm.parallel.serial import alone
from hpcswarm.parallel.team import Comm, Team, threads_for

_RUNS_PER_THREAD = 2


class Samples(NamedTuple):
    """Labelled runs of one flock.

    Attributes:
        runs: Arrays (steps + 1, agents), or their .npy files, of records with an agent's `view`,
            and the `scores` and the `move` that FSM gives it there. Row 0 holds only the view
            before the start.
    """

    flock: Flock
    runs: Sequence[Array | Path]


def gather(
    flock: Flock,
    *,
    seed: int,
    network: Network | None = None,
    comm: Comm = None,
    threads: int | None = None,
    **gathering: int,
) -> Samples:
    """Fly runs from varied starts and label them. They depend on neither `comm` nor `threads`.

    Args:
        flock: Its `box` and `spread` are by default those of the thesis's samples.
        seed: With a run's number, this decides the run.
        network: One that flies the runs, while FSM only labels. By default that is the flock's own
            if its `decide` is "network".
        comm, threads: As in `hpcswarm.run`.
        **gathering: `runs` and `steps`.
    """
    with threads_for(flock.user_code(), comm, threads) as team:

        def plan() -> Samples:
            size = Gathering(**gathering)
            team.require_memory(0, per_rank=2 * size.runs * run_bytes(flock, size.steps))
            found = labelled(flock, range(size.runs), size.steps, seed, network, team)
            return Samples(flock, list(found))

        return team.lead(plan)


def teacher_of(flock: Flock) -> Flock:
    """The same flock, deciding by FSM."""
    network = flock.network if flock.predictor == "network" else None
    return flock.replace(decide="fsm", network=network)


def _on_network(flock: Flock) -> Flock:
    """The same flock, deciding by a network. Its validation refuses what no network can see."""
    return flock.replace(decide="network", steer=0)


def labelled(
    flock: Flock, numbers: Sequence[int], steps: int, seed: int, network: Network | None, team: Team
) -> Iterator[Array]:
    """From within a plan: the runs with these numbers, made a few per thread at a time."""
    if flock.decide == "network":
        network = network or pilot.network_of(flock)
    require_gatherable(flock, steps, team)
    size = _RUNS_PER_THREAD * sum(team.threads)
    for first in range(0, len(numbers), size):
        block = np.array(numbers[first : first + size])
        yield from team.map(_label_share, len(block), block, flock, steps, seed, network)


def require_gatherable(flock: Flock, steps: int, team: Team) -> float:
    """The bytes on the busiest node, unless they are too many or no network could learn."""
    flock.check()
    if flock.has_course:
        raise InputError("a network cannot see a course: leave it out")
    each = 2 * _RUNS_PER_THREAD * run_bytes(flock, steps)
    _on_network(flock)
    return team.require_memory(flock.memory() + each, rank_0=sum(team.threads) * each)


def run_bytes(flock: Flock, steps: int) -> int:
    """The size of one labelled run."""
    return (steps + 1) * flock.agents * _record(flock).itemsize


def _record(flock: Flock) -> np.dtype[Any]:
    scores = ("scores", np.float16, (len(flock.moves),))
    return np.dtype([("view", np.uint8, (flock.sensors,)), scores, ("move", np.int8)])


def _label_share(
    places: Integers, block: Integers, flock: Flock, steps: int, seed: int, network: Network | None
) -> Array:
    records = np.zeros((len(places), steps + 1, flock.agents), _record(flock))
    for rows, number in zip(records, block[places].tolist(), strict=True):
        size, draw = uniforms(seed, int(Purpose.MIMIC), number, 2).tolist()
        _label(rows, _scattered(flock, size), int(draw * 2**53), network)
    return records


def _scattered(flock: Flock, size: float) -> Flock:
    """Poorer starts than usual, from which the network learns how a flock recovers."""
    box = (80 + 80 * size) * flock.radius * math.sqrt(flock.agents / 50)
    spread = min(2 * flock.turn, 360) if flock.spread is None else flock.spread
    return flock.replace(box=flock.box or box, spread=spread)


def _label(rows: Array, flock: Flock, seed: int, network: Network | None) -> None:
    state, views = flock.first_state(seed, None), rows["view"]
    flier = network and pilot.memory(_on_network(flock), state, network)
    views[0] = view_before(state, flock)
    for step in range(1, len(rows)):
        views[step] = pilot.look(flock, state, alone)
        scores = flight.scores_at(flock, state, step, seed, alone)
        move = choose_moves(scores, flock, seed, step)
        rows["scores"][step], rows["move"][step] = np.minimum(scores, 65504), move
        if flier:
            move = pilot.choose(flier, views[step], views[step - 1])
        state = flight.moved(flock, state | {"view": views[step]}, move, step, seed)
