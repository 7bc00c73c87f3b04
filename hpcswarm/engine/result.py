"""A finished run, in memory or in its file."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from hpcswarm.analysis.averages import Average, as_numbers, average
from hpcswarm.engine import hdf, trajectory
from hpcswarm.engine.loop import Segment
from hpcswarm.engine.settings import Schedule
from hpcswarm.model import Model, State
from hpcswarm.numerics.arrays import Array


@dataclasses.dataclass(frozen=True)
class Run:
    """What a run gave.

    Attributes:
        model: Its parameters.
        schedule: Its `steps`, `seed`, `every` and `settle`. A run that ended early has as many
            steps as it took.
        summary: Each measure's `mean` and standard `error` after settling, if it is averaged.
        measures: Each measure at every step: (steps + 1,).
        frames: Each recorded array at every `every`-th step: (frames, agents, ...).
        state: The state after the last step. It can be the `start` of another run.
        path: The file, if there is one. `measures` and `frames` are then read on demand.
    """

    model: Model
    schedule: Schedule
    summary: dict[str, Average]
    measures: Mapping[str, Array] = dataclasses.field(repr=False)
    frames: Mapping[str, Array] = dataclasses.field(repr=False)
    state: State = dataclasses.field(repr=False)
    path: Path | None = None

    @classmethod
    def from_segment(cls, model: Model, schedule: Schedule, whole: Segment) -> Self:
        """The run that one segment covers."""
        schedule = schedule.model_copy(update={"steps": whole.last})
        summary = _summarise(model, schedule, whole.measures)
        return cls(model, schedule, summary, whole.measures, whole.frames, whole.state)

    @classmethod
    def from_file(cls, model: Model, schedule: Schedule, path: Path) -> Self:
        """The run that a trajectory holds."""
        schedule = schedule.model_copy(update={"steps": trajectory.last_step(path)})
        with hdf.reading(path) as file:
            measures = hdf.StoredArrays(
                path, trajectory.measure_names(file), trajectory.read_frames
            )
            frames = hdf.StoredArrays(path, trajectory.recorded_names(file), trajectory.read_frames)
            summary, state = _summarise(model, schedule, file), trajectory.final_state(file)
        return cls(model, schedule, summary, measures, frames, state, path)

    @property
    def outcome(self) -> dict[str, Any]:
        """The results that the last state alone decides, such as a search's `fun` and `x`."""
        return self.model.outcome(self.state)

    def rows(self, name: str, rows: slice) -> Array:
        """Part of a recorded array or a measure, without reading the rest from the file."""
        arrays = self.measures if name in self.model.measures else self.frames
        return (
            arrays.rows(name, rows) if isinstance(arrays, hdf.StoredArrays) else arrays[name][rows]
        )

    def numbers(self) -> dict[str, float]:
        """The summary and the outcome as plain numbers: `order`, `order_error` and so on."""
        single = {n: value for n, value in self.outcome.items() if isinstance(value, int | float)}
        return single | as_numbers(self.summary)


def _summarise(model: Model, schedule: Schedule, series: Mapping[str, Any]) -> dict[str, Average]:
    names = model.measures if model.averaged else ()
    means = {name: average(series[name], schedule.first_averaged) for name in names}
    return means | model.statistics(series, schedule.first_averaged)
