"""The one run loop. It knows no model and no file: it turns a state into segments."""

import functools
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

import numpy as np

from hpcswarm.engine.clock import Clock
from hpcswarm.engine.settings import Schedule
from hpcswarm.model import Model, State
from hpcswarm.numerics.arrays import Array, Floats, Integers
from hpcswarm.parallel.stop import Abandoned
from hpcswarm.parallel.team import Team
from hpcswarm.parameters import Progress

SEGMENT_BYTES = 16e6
"""A segment ends early at this size, so that memory does not grow with the run."""

# States are measured in batches, which the ranks share.
_BATCH_BYTES, _BATCH_STATES = 4e6, 256


class Segment(NamedTuple):
    """What happened from step `first` to step `last`, both included.

    Attributes:
        frames: The recorded arrays, at those of the steps that are multiples of `every`.
        measures: A value for each of the steps.
        state: The state at `last`, from which the run can go on.
    """

    first: int
    last: int
    frames: dict[str, Array]
    measures: dict[str, Floats]
    state: State

    def ends(self, model: Model, schedule: Schedule) -> bool:
        """Whether the run is whole with this segment."""
        return self.last == schedule.steps or model.is_over(self.state)

    def flattened(self) -> dict[str, Array]:
        """The segment as named arrays."""
        arrays = {"steps": np.array([self.first, self.last])}
        for group in ("frames", "measures", "state"):
            arrays.update({f"{group}/{name}": a for name, a in getattr(self, group).items()})
        return arrays

    @classmethod
    def from_flattened(cls, arrays: dict[str, Array]) -> Self:
        """The inverse of `flattened`."""
        first, last = arrays["steps"].tolist()
        frames, measures, state = (
            {name.removeprefix(group): a for name, a in arrays.items() if name.startswith(group)}
            for group in ("frames/", "measures/", "state/")
        )
        return cls(first, last, frames, measures, state)

    @classmethod
    def joined(cls, segments: Iterable[Self]) -> Self:
        """One segment from consecutive ones."""
        parts = list(segments)
        frames = {name: np.concatenate([p.frames[name] for p in parts]) for name in parts[0].frames}
        measures = {n: np.concatenate([p.measures[n] for p in parts]) for n in parts[0].measures}
        return cls(parts[0].first, parts[-1].last, frames, measures, parts[-1].state)


def advance(
    model: Model,
    schedule: Schedule,
    before: Segment | State,
    team: Team,
    clock: Clock,
    progress: Progress | None = None,
    record: bool = True,
    until: int | None = None,
) -> Iterator[Segment]:
    """Step to the end of the run or a request to stop, with a segment per checkpoint.

    Args:
        model, schedule: What to run. The schedule has a seed.
        before: The segment to go on from, or the model's first state.
        team: This is rank 0 of it.
        clock: Says when to save and when to stop.
        progress: Told of each step.
        record: Whether to keep frames.
        until: An earlier step to end at.
    """
    assert schedule.seed is not None
    step, state = (before.last, before.state) if isinstance(before, Segment) else (0, before)
    recorder = _Recorder(model, schedule.every, model.recorded if record else (), team)
    spread = functools.partial(team.map, heed_stop=True)
    if not isinstance(before, Segment):
        try:
            state = model.begin(state, schedule.seed, spread)
        except Abandoned:
            return
        recorder.add(step, state)
    while True:
        if progress:
            progress(step, schedule.steps)
        if step >= (schedule.steps if until is None else until) or team.stop:
            break
        if model.is_over(state):
            break
        if recorder.steps and (clock.checkpoint_is_due() or recorder.size > SEGMENT_BYTES):
            yield recorder.cut()
            clock.saved()
        try:
            state = model.step(state, step + 1, schedule.seed, spread)
        except Abandoned:
            break
        step += 1
        recorder.add(step, state)
        clock.tick()
    if recorder.steps:
        yield recorder.cut()


def trajectory_bytes(model: Model, schedule: Schedule, state: State) -> float:
    """Roughly what a whole run records, from any one of its states."""
    # A file holds vectors in three dimensions, and each measure by step and by frame.
    frame = sum(
        state[name].nbytes * (1.5 if state[name].ndim > 1 else 1) for name in model.recorded
    )
    row = 8 * (len(model.measures) + 1)
    return (frame + row) * (schedule.steps // schedule.every + 1) + row * schedule.steps


class _Recorder:
    """Collects the frames and measures of the segment in progress."""

    def __init__(self, model: Model, every: int, recorded: tuple[str, ...], team: Team) -> None:
        self._model, self._every, self._recorded, self._team = model, every, recorded, team
        self._state: State = {}
        self._frames: list[State] = []
        self._unmeasured: list[State] = []
        self._quick: list[tuple[float, ...]] = []
        self._measured: list[Floats] = []
        self.steps = self.size = 0

    def add(self, step: int, state: State) -> None:
        # An array that a model hands on unchanged, such as a network's weights, is held once.
        size, before = 1, self._state
        for name, array in state.items():
            if array is not before.get(name):
                size += array.nbytes + 200
        self._last, self._state = step, state
        self.steps += 1
        self.size += 8 * len(self._model.measures)
        if self._recorded and step % self._every == 0:
            self._frames.append(state)
            self.size += size
        if self._model.quick_measures:
            self._quick.append(self._model.measure(state))
        else:
            self._unmeasured.append(state)
        waiting = len(self._unmeasured)
        if waiting + len(self._quick) >= _BATCH_STATES or waiting * size >= _BATCH_BYTES:
            self._measure()

    def cut(self) -> Segment:
        self._measure()
        segment = Segment(
            self._last - self.steps + 1,
            self._last,
            self._stacked(self._frames, self._recorded),
            dict(zip(self._model.measures, np.concatenate(self._measured).T, strict=True)),
            self._state,
        )
        self._frames, self._measured, self.steps, self.size = [], [], 0, 0
        return segment

    def _measure(self) -> None:
        if self._quick:
            self._measured.append(np.array(self._quick, np.float64))
            self._quick = []
        if self._unmeasured:
            states = self._unmeasured
            self._measured.append(self._team.map(_measure_share, len(states), self._model, states))
            self._unmeasured = []

    def _stacked(self, states: list[State], names: Iterable[str]) -> dict[str, Array]:
        if len(states) <= 1:
            # A state may be too large to copy. Any one gives the shape and type of none.
            return {n: (states or [self._state])[0][n][None][: len(states)] for n in names}
        return {name: np.array([state[name] for state in states]) for name in names}


def _measure_share(indices: Integers, model: Model, states: list[State]) -> Floats:
    return np.array([model.measure(states[k]) for k in indices.tolist()], np.float64)
