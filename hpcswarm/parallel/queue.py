"""The schedule for one-off tasks: a queue that rank 0 serves while threads of its own compute."""

import contextlib
import queue
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol

from hpcswarm.errors import InputError
from hpcswarm.parallel.team import Team

_SHORT_NAP, _LONG_NAP = 2e-3, 0.05
# Once a task has kept rank 0 from serving for this long, the others get tasks in advance.
_STALL, _MOST_QUEUED = 0.03, 4


class Dealer(Protocol):
    """Rank 0's side of a queue."""

    def deal(self, places: int, queued: int) -> Any:
        """A task for one of so many places, to wait behind `queued` others there, or else None."""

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
    """The threads in which a group's leader runs tasks, so that its main thread can listen.

    The main thread holds `team.turn` except while it waits for a report. A task that keeps the
    GIL, as a plain numba function does, would otherwise delay it at every call of MPI.
    """

    def __init__(self, work: Callable[[Any, Team], Any], team: Team, crews: list[Team]) -> None:
        self._work, self._team, self.places = work, team, len(crews)
        self._tasks: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._reports: queue.SimpleQueue[_Report] = queue.SimpleQueue()
        team.turn.acquire()
        for crew in crews:
            # As daemons, they do not keep a script alive after a second Ctrl-C.
            threading.Thread(target=self._run, args=(crew,), daemon=True).start()

    def start(self, task: Any) -> None:
        self._tasks.put(task)

    def report(self, timeout: float) -> _Report | None:
        with contextlib.suppress(queue.Empty):
            return self._reports.get_nowait()
        try:
            self._team.turn.release()
            return self._reports.get(timeout=timeout)
        except queue.Empty:
            return None
        finally:
            self._team.turn.acquire()

    def close(self) -> None:
        for _ in range(self.places):
            self._tasks.put(None)
        self._team.turn.release()

    def _run(self, crew: Team) -> None:
        wire = self._team.wire
        while (task := self._tasks.get()) is not None:
            result, error = None, None
            try:
                result = self._work(task, crew)
            except BaseException as raised:
                error = wire.portable(raised)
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
                crew.stop, crew.turn, crew.wire.spin = team.stop, team.turn, team.wire.spin
                crew.threads = [count // len(crews) for count in threads]
            desk = _Desk(self.work, team, crews)
            stack.callback(desk.close)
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
    others, held = [rank for rank in places if rank], dict.fromkeys(places, 0)
    errors: list[BaseException] = []
    report, depth = None, 1

    def deal() -> None:
        for count in range(depth * max(places.values())):
            for rank in [rank for rank in places if held[rank] == count]:
                if (queued := count // places[rank]) < (depth if rank else 1):
                    if (task := dealer.deal(total, queued)) is None:
                        return
                    wire.send(("task", task), rank) if rank else desk.start(task)
                    held[rank] += 1

    try:
        while True:
            try:
                if report:
                    team.stop.request(report.reason)
                    held[report.rank] -= report.finished
                    if report.error:
                        raise report.error
                    if report.finished:
                        dealer.collect(report.result)
                if not team.stop and (report or not any(held.values())):
                    deal()
                if not errors:
                    dealer.attend()
            except Exception as error:
                errors.append(error)
                team.stop.request("an error")
            if not any(held.values()):
                break
            if team.stop and not told:
                told = True
                for rank in others:
                    wire.send(("stop", team.stop.reason), rank)
            began = time.perf_counter()
            report = wire.poll() or desk.report(_SHORT_NAP if others else _LONG_NAP)
            if others and held[0] and time.perf_counter() - began > _STALL:
                depth = _MOST_QUEUED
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
            continue
        if kind == "stop":
            team.stop.request(body)
            told = True
        if busy and team.stop and not told:
            wire.send(_Report(wire.rank, team.stop.reason), 0)
            told = True
        waited = time.perf_counter() - active
        nap = _LONG_NAP if busy >= desk.places else min(1e-4 + waited / 20, _LONG_NAP / 5)
        if report := desk.report(nap):
            wire.send(report, 0)
            busy, active = busy - 1, time.perf_counter()
