"""What a calculation without steps gives the engine's sweeps."""

from __future__ import annotations

import abc
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Generic, TypeVar

from hpcswarm.model import State
from hpcswarm.parallel.team import Team, team_of
from hpcswarm.parameters import Progress, Seeded

Settings = TypeVar("Settings", bound=Seeded)


class Method(abc.ABC, Generic[Settings]):
    """A sweep's function that can be made again from the sweep's file. That runs no user's code.

    Attributes:
        name: Its key in the registry.
        kind: The class of its settings.
        parameters: The settings that are not varied, as JSON.
        start: What the user's files held.
        functions: The user's functions that it calls.
        input_files: The user's files among the varied values, which the cells read.
    """

    name: ClassVar[str]
    kind: type[Settings]

    def __init__(
        self,
        parameters: Mapping[str, Any],
        points: Iterable[Mapping[str, Any]],
        start: State | None = None,
    ) -> None:
        self.parameters, self.start = dict(parameters), dict(start or {})
        self.functions: list[str] = []
        self.input_files: list[str] = []

    def __call__(self, **point: Any) -> Mapping[str, float]:
        with team_of(None, 1) as team:
            return self.results(self.settings(point), team, None)

    def settings(self, point: Mapping[str, Any]) -> Settings:
        """Those of one cell. This refuses what the cell would fail on."""
        return self.kind(**self.parameters | dict(point))

    @abc.abstractmethod
    def results(
        self, settings: Settings, team: Team, progress: Progress | None
    ) -> Mapping[str, float]:
        """One cell's results."""
