"""Take a run from its checkpoints to its file."""

import itertools
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import NamedTuple

from hpcswarm.engine import trajectory
from hpcswarm.engine.clock import Clock
from hpcswarm.engine.journal import Journal
from hpcswarm.engine.loop import Segment, advance
from hpcswarm.engine.output import Output
from hpcswarm.engine.provenance import Header
from hpcswarm.engine.settings import Schedule
from hpcswarm.errors import InputError
from hpcswarm.model import Model, State
from hpcswarm.parallel.stop import Abandoned
from hpcswarm.parallel.team import Team
from hpcswarm.parameters import Progress


class Stepper(NamedTuple):
    """Computes any stretch of one run. `first_state` is called only for a stretch from step 0."""

    model: Model
    schedule: Schedule
    first_state: Callable[[], State]
    team: Team
    clock: Clock
    progress: Progress | None = None
    record: bool = True

    def after(self, before: Segment | State | None, until: int | None = None) -> Iterator[Segment]:
        """See `advance`."""
        model, schedule, first_state, team, clock, progress, record = self
        before = before or first_state()
        return advance(model, schedule, before, team, clock, progress, record, until)

    def read_or_compute(
        self, journal: Journal | None, before: Segment | None = None
    ) -> Iterator[Segment]:
        """The segments from `before` to the end. New ones are saved, except for the last.

        A checkpoint that is damaged or missing costs only its own steps.

        Raises:
            Abandoned: If the team was told to stop before the end.
        """
        for saved in _saved(journal, journal.numbers(), before) if journal else ():
            if saved.first > _last(before) + 1:
                before = yield from self._saving(journal, before, saved.first - 1)
            yield (before := saved)
        if not (before and before.ends(self.model, self.schedule)):
            yield from self._saving(journal, before, None)

    def _saving(
        self, journal: Journal | None, before: Segment | None, until: int | None
    ) -> Generator[Segment, None, Segment]:
        for segment in self.after(before, until):
            ends = segment.ends(self.model, self.schedule)
            if journal and not ends:
                journal.write(segment.last, segment.flattened())
            yield segment
            if ends or segment.last == until:
                return segment
        raise Abandoned


def continue_file(
    model: Model,
    header: Header,
    start: State | None,
    output: Output,
    team: Team,
    clock: Clock,
    progress: Progress | None = None,
) -> int | None:
    """Go on from the last whole checkpoint, and merge at the end. Returns any step it stopped at.

    Only the merge reads the earlier checkpoints, however often the run is resumed.
    """
    schedule, journal, finished = header.schedule, output.journal, output.finished_part(header)
    merged = trajectory.read_end(output.path) if finished else None
    numbers = journal.numbers() if output.continues(header) else []
    if (reached := max([_last(merged), 0, *numbers])) > schedule.steps:
        raise InputError(f"steps = {schedule.steps}: {output} has reached step {reached}")
    if finished and finished.schedule == schedule:
        journal.remove()
        return None

    def first_state() -> State:
        assert schedule.seed is not None
        return model.first_state(schedule.seed, start or output.stored_start(header))

    stepper = Stepper(model, schedule, first_state, team, clock, progress)
    end = next(_saved(journal, reversed(numbers), merged), merged)
    segments = stepper.after(end)
    header = output.begin(header, start, team)
    try:
        for end in segments:
            journal.write(end.last, end.flattened())
    except InputError:
        # What a user's function returns can be refused only once it has been called.
        if not journal.numbers():
            journal.remove()
        raise
    last, is_whole = max(_last(end), 0), end and end.ends(model, schedule)
    # Large states would otherwise stay in memory beside those that are merged.
    del end
    if not is_whole:
        return last
    output.require_ours(header)
    earlier = trajectory.read_segments(output.path, schedule.every) if merged else ()
    whole = itertools.chain(earlier, stepper.read_or_compute(journal, merged))
    try:
        trajectory.write(output.path, header, model, whole, last)
    except Abandoned:
        return last
    journal.remove()
    return None


def _last(segment: Segment | None) -> int:
    return segment.last if segment else -1


def _saved(journal: Journal, numbers: Iterable[int], after: Segment | None) -> Iterator[Segment]:
    """Those of these checkpoints that are whole and later than a segment."""
    for number in [number for number in numbers if number > _last(after)]:
        if arrays := journal.read(number):
            yield Segment.from_flattened(arrays)
        else:
            journal.drop(number)
