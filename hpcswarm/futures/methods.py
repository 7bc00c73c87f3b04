"""What `hpcswarm sweep` sweeps of graphs, mazes, boxes and games."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from hpcswarm import futures
from hpcswarm.futures import differences, forces
from hpcswarm.futures.graphs import Graph
from hpcswarm.futures.lava import games
from hpcswarm.futures.parameters import Box, Game, Maze, Outlook
from hpcswarm.learning import Network
from hpcswarm.method import Method
from hpcswarm.model import State
from hpcswarm.parallel.team import Team
from hpcswarm.parameters import Progress

_PARTS = ("data", "indices", "indptr")


class Climbs(Method[Outlook]):
    """Walks up the landscape of the graph in `start`."""

    name, kind = "futures-graph", Outlook

    @staticmethod
    def start_of(graph: Graph) -> State:
        """A graph without its names."""
        parts = {name: getattr(graph.matrix, name) for name in _PARTS}
        cells = {} if graph.cells is None else {"cells": graph.cells}
        return parts | cells | {"origin": np.array([graph.start])}

    @functools.cached_property
    def _graph(self) -> Graph:
        data, indices, starts = (self.start[name] for name in _PARTS)
        matrix = sparse.csr_array((data, indices, starts), (len(starts) - 1,) * 2)
        return Graph(matrix, cells=self.start.get("cells"), start=int(self.start["origin"][0]))

    def settings(self, point: Mapping[str, Any]) -> Outlook:
        if (outlook := super().settings(point)).distance == "euclidean":
            differences.places_of(self._graph)
        return outlook

    def results(self, settings: Outlook, team: Team, progress: Progress | None) -> dict[str, float]:
        return futures.ascent(self._graph, **dict(settings), comm=team, progress=progress)


class Mazes(Method[Maze]):
    """Random mazes."""

    name, kind = "futures-maze", Maze

    def results(self, settings: Maze, team: Team, progress: Progress | None) -> dict[str, float]:
        return futures.solve_maze(**dict(settings))._asdict()


class Boxes(Method[Box]):
    """Particles in a box."""

    name, kind = "futures-box", Box

    def settings(self, point: Mapping[str, Any]) -> Box:
        forces.checked(*(box := super().settings(point)).places)
        return box

    def results(self, settings: Box, team: Team, progress: Progress | None) -> dict[str, float]:
        here, sides = settings.places
        trail = forces.entropic_drift(here, sides, **settings.drift, comm=team, progress=progress)
        return {f"x{axis}": x for axis, x in enumerate(trail.positions[-1], 1)}


class Games(Method[Game]):
    """Lava games, with the network in `start` if there is one."""

    name, kind = "futures-lava", Game

    @property
    def _network(self) -> Network | None:
        return Network(**self.start) if self.start else None

    def settings(self, point: Mapping[str, Any]) -> Game:
        return games.settings_for(self._network, **self.parameters | dict(point))

    def results(self, settings: Game, team: Team, progress: Progress | None) -> dict[str, bool]:
        return games.outcome(network=self._network, comm=team, progress=progress, **dict(settings))
