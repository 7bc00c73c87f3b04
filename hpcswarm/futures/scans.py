"""What the commands sweep. Each is a `Method` of the engine, so it goes on from its file alone."""

import abc
import functools
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from hpcswarm import futures
from hpcswarm.futures import differences, landscapes
from hpcswarm.futures.graphs import Graph
from hpcswarm.futures.parameters import Drift, Game, Maze, Outlook
from hpcswarm.learning import Network
from hpcswarm.model import State
from hpcswarm.parameters import Parameters

_TRIAL_SECONDS = 0.2
_TRIAL_SAMPLES, _TRIAL_SEQUENCES = 20_000, 50_000
_LAVA_TABLES = 2e8


class Scan(abc.ABC):
    """A command's settings, with some left to vary, and its inputs as arrays in `start`."""

    name: str
    kind: ClassVar[type[Parameters]]

    def __init__(
        self,
        parameters: Mapping[str, Any],
        points: Iterable[Mapping[str, Any]],
        start: State | None = None,
    ) -> None:
        self.parameters, self.start, self.inputs = dict(parameters), start, start or {}
        self.functions: list[str] = []
        for point in points:
            self._check(self.parameters | dict(point))

    def __call__(self, **point: Any) -> Mapping[str, float]:
        return self._results(**self.parameters | point)

    @property
    def is_shared(self) -> bool:
        """Whether the cores share the work of a single run."""
        return False

    def seconds(self, **point: Any) -> float:
        """About how long a cell takes."""
        return self._trial(self.parameters | point)

    def memory(self, **point: Any) -> tuple[float, float]:
        """The bytes that a cell needs per thread and per rank, if they matter."""
        return 0, 0

    def _check(self, settings: dict[str, Any]) -> None:
        """Refuse now what a cell would fail on."""
        self.kind(**settings)

    @abc.abstractmethod
    def _results(self, seed: int, **settings: Any) -> Mapping[str, float]: ...

    def _trial(self, settings: dict[str, Any]) -> float:
        return _mean_seconds(functools.partial(self._results, **settings))


def _mean_seconds(cell: Callable[[int], object]) -> float:
    began, seeds = time.perf_counter(), 0
    while (seconds := time.perf_counter() - began) < _TRIAL_SECONDS or not seeds:
        cell(seeds := seeds + 1)
    return seconds / seeds


class Climbs(Scan):
    """Walks up a graph's landscape."""

    name, kind = "futures-graph", Outlook

    @property
    def is_shared(self) -> bool:
        return self.parameters.get("measure") not in landscapes.SUMS

    @staticmethod
    def inputs_of(graph: Graph, origin: int) -> State:
        """A graph without its names, and the index of the node at which the walk begins."""
        parts = {name: getattr(graph.matrix, name) for name in ("data", "indices", "indptr")}
        cells = {} if graph.cells is None else {"cells": graph.cells}
        return parts | cells | {"origin": np.array([origin])}

    @functools.cached_property
    def _graph(self) -> Graph:
        data, indices, starts = (self.inputs[name] for name in ("data", "indices", "indptr"))
        matrix = sparse.csr_array((data, indices, starts), (len(starts) - 1,) * 2)
        return Graph(matrix, cells=self.inputs.get("cells"), start=int(self.inputs["origin"][0]))

    def memory(self, **point: Any) -> tuple[float, float]:
        return landscapes.memory_for(self._graph, Outlook(**self.parameters | point))

    def _check(self, settings: dict[str, Any]) -> None:
        if Outlook(**settings).distance == "euclidean":
            differences.places_of(self._graph)

    def _results(self, seed: int, **settings: Any) -> Mapping[str, float]:
        return futures.ascent(self._graph, seed=seed, **settings)

    def _trial(self, settings: dict[str, Any]) -> float:
        return landscapes.seconds_for(self._graph, Outlook(**settings))


class Mazes(Scan):
    """Random mazes."""

    name, kind = "futures-maze", Maze

    def _results(self, seed: int, **settings: Any) -> Mapping[str, float]:
        return futures.solve_maze(seed=seed, **settings)._asdict()


class Boxes(Scan):
    """Particles in a box. The inputs are `position` and `sides`."""

    name, kind = "futures-box", Drift

    @property
    def is_shared(self) -> bool:
        return True

    def _results(self, seed: int, **settings: Any) -> Mapping[str, float]:
        place = self.inputs["position"], self.inputs["sides"]
        trail = futures.entropic_drift(*place, **settings, seed=seed, threads=1)
        return {f"x{axis}": x for axis, x in enumerate(trail.positions[-1], 1)}

    def _trial(self, settings: dict[str, Any]) -> float:
        drift, place = Drift(**settings), (self.inputs["position"], self.inputs["sides"])
        samples = min(drift.samples, _TRIAL_SAMPLES)
        few = drift.model_dump(exclude={"mobility", "moves"}) | {"samples": samples}
        seconds = _mean_seconds(lambda _: futures.entropic_force(*place, **few, threads=1))
        return seconds * drift.moves * drift.samples / samples


class Games(Scan):
    """Lava games. The inputs, if any, are the fields of a network."""

    name, kind = "futures-lava", Game

    def memory(self, **point: Any) -> tuple[float, float]:
        return 4 * Game(**self.parameters | point).sequences, _LAVA_TABLES

    def _results(self, seed: int, **settings: Any) -> Mapping[str, float]:
        network = Network(**self.inputs) if self.inputs else None
        return futures.lava.outcome(seed=seed, network=network, **settings)

    def _trial(self, settings: dict[str, Any]) -> float:
        tried = min(sequences := Game(**settings).sequences, _TRIAL_SEQUENCES)
        return super()._trial(settings | {"sequences": tried}) * sequences / tried
