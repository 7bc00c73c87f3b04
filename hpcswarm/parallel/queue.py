"""The schedule for one-off tasks: a queue that rank 0 serves while threads of its own compute."""

import collections
import contextlib
import queue
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, Protocol

from hpcswarm.errors import InputError
from hpcswarm.parallel.team import Team

_SHORT_NAP, _LONG_NAP = 2e-3, 0.05


class Dealer(Protocol):
    """Rank 0's side of a queue."""

    def deal(self, places: int) -> Any:
        """A task for one of so many places, or None if there is none for now."""

    def collect(self, result: Any) -> None:
        """Take a task's result."""

    def attend(self) -> None:
        """Do what is due by the clock. This is called many times a second."""


class _Report(NamedTuple):
    """A task's result or error from the leader of a group, or else only its reason to stop."""

    rank: int
    reason: str
    finished: bool = False
    result: Any = None
    error: BaseException | None = None


def run_queue(
    team: Team,
    work: Callable[[Any, Team], Any],
    dealer: Dealer,
    *,
    ranks_per_task: int = 1,
    tasks_per_rank: int = 1,
) -> None:
    """From within a plan, call `work(task, its_team)` until the tasks run out or the team stops.

    Args:
        team: This is rank 0 of it.
        work: Sent to each rank once.
        dealer: Gives the tasks and takes their results.
        ranks_per_task: The size of each task's team. The last team may be smaller.
        tasks_per_rank: A rank on its own may split its threads among this many tasks.
    """
    if ranks_per_task > 1 and not team.wire.allows_threads():
        raise InputError("several ranks per cell need an MPI library with MPI_THREAD_MULTIPLE")
    at_once = tasks_per_rank if min(ranks_per_task, team.wire.size) == 1 else 1
    leaders = range(0, team.wire.size, ranks_per_task)
    places = {rank: min(at_once, team.threads[rank]) for rank in leaders}
    duty = _Duty(work, ranks_per_task, places, team.threads)
    team.wire.broadcast((duty.follow, ()))
    with team.wire.in_step():
        error = duty.join(team, lambda desk: _serve(team, desk, dealer, places))
    if error:
        raise error


class _Desk:
    """The threads in which a group's leader runs tasks, so that its main thread can listen."""

    def __init__(self, work: Callable[[Any, Team], Any], team: Team, crews: list[Team]) -> None:
        self._work, self._team, self._crews = work, team, crews
        self.pool = ThreadPoolExecutor(len(crews))
        self._reports: queue.SimpleQueue[_Report] = queue.SimpleQueue()

    def start(self, task: Any) -> None:
        self.pool.submit(self._run, task, self._crews.pop())

    def report(self, timeout: float) -> _Report | None:
        try:
            return self._reports.get(timeout=timeout)
        except queue.Empty:
            return None

    def is_full(self) -> bool:
        return not self._crews

    def _run(self, task: Any, crew: Team) -> None:
        wire, result, error = self._team.wire, None, None
        try:
            result = self._work(task, crew)
        except BaseException as raised:
            error = wire.portable(raised)
        self._crews.append(crew)
        self._reports.put(_Report(wire.rank, crew.stop.reason, True, result, error))


class _Duty(NamedTuple):
    """What every rank is told of a queue."""

    work: Callable[[Any, Team], Any]
    ranks_per_task: int
    places: dict[int, int]
    threads: list[int]

    def follow(self, team: Team) -> None:
        self.join(team, lambda desk: _listen(team, desk))

    def join(self, team: Team, attend: Callable[[_Desk], BaseException | None]) -> Any:
        """Form the groups. Each leader calls `attend`, and the rest serve their leader's maps."""
        leader = team.wire.rank - team.wire.rank % self.ranks_per_task
        threads = self.threads[leader : leader + self.ranks_per_task]
        with contextlib.ExitStack() as stack:
            comm = team.wire.split(leader) if self.ranks_per_task > 1 else None
            if comm:
                stack.callback(comm.Free)
            crews = [Team(comm, team.seats[team.wire.rank]) for _ in range(self.places[leader])]
            for crew in crews:
                stack.callback(crew.close)
                crew.stop, crew.wire.spin = team.stop, team.wire.spin
                crew.threads = [count // len(crews) for count in threads]
            desk = _Desk(self.work, team, crews.copy())
            stack.callback(desk.pool.shutdown, wait=False)
            stack.enter_context(_prompt_threads(team.wire.size > 1))
            errors: list[BaseException | None] = [None]
            crews[0].lead(lambda: errors.append(attend(desk)))
            team.wire.flush()
            return errors[-1]


@contextlib.contextmanager
def _prompt_threads(needed: bool) -> Iterator[None]:
    """Beside a pure-Python task, every MPI call would otherwise wait 5 ms to regain the GIL."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(5e-5 if needed else usual)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


def _serve(team: Team, desk: _Desk, dealer: Dealer, places: dict[int, int]) -> BaseException | None:
    """Rank 0's loop. After a failure it stops the others and waits for them."""
    wire, total, told = team.wire, sum(places.values()), False
    errors: list[BaseException] = []
    others = [rank for rank in places if rank]
    free = collections.deque(
        rank for place in range(max(places.values())) for rank in places if place < places[rank]
    )
    report = None
    try:
        while True:
            try:
                if report:
                    team.stop.request(report.reason)
                    free.extend([report.rank] * report.finished)
                    if report.error:
                        raise report.error
                    if report.finished:
                        dealer.collect(report.result)
                while free and not team.stop and (task := dealer.deal(total)) is not None:
                    rank = free.popleft()
                    wire.send(("task", task), rank) if rank else desk.start(task)
                if not errors:
                    dealer.attend()
            except Exception as error:
                errors.append(error)
                team.stop.request("an error")
            if len(free) == total:
                break
            if team.stop and not told:
                told = True
                for rank in others:
                    wire.send(("stop", team.stop.reason), rank)
            report = (
                desk.report(0) or wire.poll() or desk.report(_SHORT_NAP if others else _LONG_NAP)
            )
    except KeyboardInterrupt:
        team.stop.request("SIGINT")
        raise
    for rank in others:
        wire.send(("end", ""), rank)
    return errors[0] if errors else None


def _listen(team: Team, desk: _Desk) -> None:
    """The loop of every other leader. It speaks only while rank 0 awaits one of its tasks."""
    wire, busy, told, active = team.wire, 0, False, time.perf_counter()
    while True:
        kind, body = wire.poll() or ("", "")
        if kind == "end":
            return
        if kind == "task":
            desk.start(body)
            busy += 1
        elif kind == "stop":
            team.stop.request(body)
            told = True
        if busy and team.stop and not told:
            wire.send(_Report(wire.rank, team.stop.reason), 0)
            told = True
        waited = time.perf_counter() - active
        nap = _LONG_NAP if desk.is_full() else min(1e-4 + waited / 20, _LONG_NAP / 5)
        if report := desk.report(nap):
            wire.send(report, 0)
            busy, active = busy - 1, time.perf_counter()
