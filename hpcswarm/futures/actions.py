"""Worlds in which actions have uncertain outcomes, and the entropy that each action keeps open."""

import functools
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from hpcswarm.errors import InputError
from hpcswarm.futures.channels import off_one
from hpcswarm.futures.graphs import Graph, as_graph, checked_matrix, normalised, numbered
from hpcswarm.futures.landscapes import landscape
from hpcswarm.futures.parameters import Choice, Moves
from hpcswarm.numerics.arrays import Array, Flags, Floats, Integers
from hpcswarm.parallel.team import Comm, Team
from hpcswarm.parameters import Progress

_COMPASS = {"south": (0, -1), "west": (-1, 0), "east": (1, 0), "north": (0, 1)}


class Transitions:
    """The chance of each next state, for each state and action.

    Args:
        table: (states, actions, states), or sparse as (states × actions, states). A row of zeros
            marks an action that a state does not offer.
        actions: Their names; by default 0, 1 and so on.
        **about: The `cells`, `names` and `start` of the states, as for a `Graph`.

    Attributes:
        offered: (states, actions).
        graph: The states, with the chances under a uniform choice among the offered actions.
    """

    def __init__(self, table: Any, actions: ArrayLike | None = None, **about: Any) -> None:
        if not sparse.issparse(table) and np.ndim(table) == 3:
            if (shape := np.shape(table))[0] != shape[2]:
                raise InputError(f"a table of shape {shape}: must be (states, actions, states)")
            table = np.reshape(table, (shape[0] * shape[1], shape[2]))
        given = checked_matrix(table, "a table of transitions")
        count, rest = divmod(given.shape[0], states := given.shape[1])
        self.actions: Array = np.asarray(range(count) if actions is None else actions, str)
        if rest or self.actions.shape != (count,):
            raise InputError(f"a table of shape {given.shape}: needs a row per state and action")
        sums, self.matrix = given.sum(axis=1), normalised(given)
        self.offered: Flags = (sums > 0).reshape(states, count)
        self.graph = Graph(over_actions(self.matrix), **about)
        for row in off_one(sums + (sums == 0))[:1]:
            raise InputError(
                f"the chances of action {self.actions[row % count]} in state "
                f"{self.graph.label(row // count)} sum to {sums[row]:g}, not 1"
            )

    @classmethod
    def from_rows(
        cls, states: ArrayLike, actions: ArrayLike, nexts: ArrayLike, chances: ArrayLike = 1.0
    ) -> Self:
        """From columns of names or numbers. The chances of rows that are alike add up."""
        names, (before, after) = numbered(np.array([states, nexts]))
        action_names, chosen = numbered(np.asarray(actions))
        table = _table(before, chosen, after, chances, len(names), len(action_names))
        return cls(table, action_names, names=names)

    @classmethod
    def from_graph(cls, graph: Any, **moves: Any) -> Self:
        """Each edge as an action: a compass direction on a map, or else its rank at its node.

        Args:
            graph: A `Graph`, or a matrix for one. Its weights play no part.
            **moves: The fields of `Moves`.
        """
        graph, rules = as_graph(graph), Moves(**moves)
        starts, after = graph.matrix.indptr, graph.matrix.indices
        before = np.repeat(everywhere := np.arange(len(graph)), np.diff(starts))
        chosen = np.arange(len(after)) - starts[before]
        names = [str(rank) for rank in range(chosen.max(initial=0) + 1)]
        if graph.cells is not None:
            steps = graph.cells[after] - graph.cells[before]
            matches = (steps[:, None] == np.array([*_COMPASS.values()])).all(axis=2)
            if matches.any(axis=1).all():
                chosen, names = matches.argmax(axis=1), [*_COMPASS]
        size = len(graph), len(names) + rules.stay
        table = _table(before, chosen, after, 1 - rules.failure, *size)
        table = table + _table(before, chosen, before, rules.failure, *size)
        if rules.stay:
            table = table + _table(
                everywhere, np.full(len(graph), len(names)), everywhere, 1, *size
            )
        about = {"cells": graph.cells, "names": graph.names, "start": graph.start}
        return cls(table, names + ["stay"] * rules.stay, **about)

    @property
    def is_certain(self) -> bool:
        """Whether no action has more than one outcome."""
        return bool(self.matrix.nnz == self.offered.sum())

    @functools.cached_property
    def blind(self) -> sparse.csr_array:
        """The table for an agent that cannot see its state: an action not on offer does nothing."""
        states, actions = np.nonzero(~self.offered)
        return sparse.csr_array(
            self.matrix + _table(states, actions, states, 1, *self.offered.shape)
        )


def over_actions(table: sparse.csr_array) -> sparse.csr_array:
    """(states, states), the sum over the actions."""
    states = table.shape[1]
    starts = table.indptr[:: table.shape[0] // states].copy()
    return sparse.csr_array((table.data, table.indices, starts), (states, states))


def as_transitions(table: Any) -> Transitions:
    """A table, or the moves along a graph's edges."""
    if isinstance(table, Graph):
        return Transitions.from_graph(table)
    return table if isinstance(table, Transitions) else Transitions(table)


def action_entropies(
    table: Any,
    measure: str = "path-entropy",
    horizon: int = 10,
    *,
    comm: Comm = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Floats:
    """The mean entropy of the state to which each action leads (eq. 3.13), in nats.

    Args:
        table: `Transitions`, an array for them, or a `Graph`.
        measure: `path-entropy` or `end-entropy`, of `horizon` uniform actions from that state.
        comm, threads, progress: As in `hpcswarm.run`.

    Returns:
        (states, actions), with NaN for the actions that are not on offer.
    """
    choice, world = Choice(measure=measure, horizon=horizon), as_transitions(table)
    found = landscape(world.graph, **dict(choice), comm=comm, threads=threads, progress=progress)
    means = (world.matrix @ found.heights).reshape(world.offered.shape)
    return np.where(world.offered, means, np.nan)


def _table(
    before: Integers, chosen: Integers, after: Integers, chances: Any, states: int, actions: int
) -> sparse.csr_array:
    Team().require_memory(0, 50.0 * states * actions)
    weights = np.broadcast_to(np.asarray(chances, np.float64), len(before))
    places = before * actions + chosen, after
    return sparse.csr_array((weights, places), shape=(states * actions, states))
