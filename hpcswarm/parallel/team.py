"""One partition for everything: rank 0 leads, and every rank evaluates its share of a map."""

import collections
import contextlib
import logging
import operator
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeAlias, TypeVar

import numpy as np

from hpcswarm.errors import InputError
from hpcswarm.numerics.arrays import Array, Floats
from hpcswarm.parallel import launch
from hpcswarm.parallel.resources import Seat, cores_of, in_bytes, own_seat
from hpcswarm.parallel.shares import ROUND, UNMEASURED, Piece, Share, cuts_by_cost, evaluate
from hpcswarm.parallel.stop import Abandoned, Stop
from hpcswarm.parallel.wire import Wire

Outcome = TypeVar("Outcome")
Comm: TypeAlias = Any
"""An mpi4py communicator, a `Team`, or None for this process alone."""

_Reply: TypeAlias = tuple[list[Piece], str, BaseException | None]

MOST_THREADS = 1024
_INTERPRETER_BYTES = 250e6
_LOSSES_IN_A_ROW = 3


class Team:
    """The ranks of a communicator and their threads. All ranks make it, `lead` and `close` it.

    Attributes:
        seats: Where each rank runs.
        threads: How many threads each rank uses. Only rank 0's list counts.
        stop: On rank 0, this hears of any rank's signal at the next map.
        turn: A task of a queue takes and releases this between calls of a user's function.
    """

    def __init__(self, comm: Any = None, seat: Seat | None = None) -> None:
        if comm is not None and comm.size == 1:
            # This raises if the launcher started more ranks than MPI has joined.
            launch.world()
        self.wire, self.stop, self.turn = Wire(comm), Stop(), threading.Lock()
        self.seats: list[Seat] = self.wire.broadcast(self.wire.gather(seat or own_seat()))
        nodes = collections.defaultdict(list)
        for other in self.seats:
            nodes[other.node].append(other)
        self.cores = [cores_of(other, nodes[other.node]) for other in self.seats]
        self.threads = [max(1, int(cores)) for cores in self.cores]
        if self.wire.size < launch.current().size:
            # The cores are shared with ranks that this team cannot see.
            self.threads = [1] * self.wire.size
        if self.cores[self.wire.rank] >= 1:
            self.wire.spin = 0.02
        self._pool = ThreadPoolExecutor(MOST_THREADS)
        self._costs: dict[object, Floats] = {}
        self._losses: collections.Counter[object] = collections.Counter()
        self._kept_until: dict[object, float] = {}
        self._leading = False

    def close(self) -> None:
        """End the threads and release the communicator."""
        self._pool.shutdown(wait=False)
        self.wire.close()

    def lead(self, plan: Callable[[], Outcome], *known: object) -> Outcome:
        """Run `plan` on rank 0 while the others serve it. All get its result, or its error.

        Args:
            plan: Ordinary serial code, which may call `map`.
            known: Objects, such as a user's functions, that every rank has and none need send.
        """
        if self._leading or self.wire.size == 1:
            return plan()
        self.wire.known = tuple(thing for thing in known if thing is not None)
        if self.wire.rank:
            return self._serve()  # type: ignore[no-any-return]
        self._leading = True
        try:
            outcome = plan()
            self.wire.broadcast((None, (outcome, None)))
        except BaseException as error:
            self.wire.broadcast((None, (None, self.wire.portable(error))))
            raise
        finally:
            self._leading = False
        return outcome

    def everywhere(self, duty: Callable[..., Outcome], *arguments: Any) -> Outcome:
        """From within a plan, call `duty(team, *arguments)` on every rank. It must not raise."""
        self.wire.broadcast((duty, arguments))
        with self.wire.in_step():
            return duty(self, *arguments)

    def map(
        self,
        work: Callable[..., Array],
        count: int,
        /,
        *arguments: Any,
        heed_stop: bool = False,
    ) -> Array:
        """From within a plan, evaluate `work(indices, *arguments)` for the indices below `count`.

        Args:
            work: Returns one row per index, whatever the other indices. It runs in threads.
            count: At least 1.
            arguments: Broadcast to all ranks.
            heed_stop: Whether to raise `Abandoned` rather than finish a long map after a signal.

        Returns:
            The rows in order of index.
        """
        costs = self._costs.get(work)
        if costs is None or len(costs) != count:
            costs = self._costs[work] = np.full(
                count, UNMEASURED if costs is None else costs.mean()
            )
        pending, results = np.arange(count), None
        while len(pending):
            if heed_stop and self.stop:
                raise Abandoned
            # A first round covers every index in order, so their list need not travel.
            listed = None if results is None else pending
            replies = self._do_round(work, arguments, listed, costs[pending])
            missing = np.zeros(count, np.bool_)
            missing[pending] = True
            for pieces, reason, error in replies:
                self.stop.request(reason)
                if error:
                    raise error
                for indices, rows, seconds in pieces:
                    if results is None:
                        results = np.empty((count, *rows.shape[1:]), rows.dtype)
                    results[indices], missing[indices] = rows, False
                    # A geometric mean soon forgets an outlier, such as a compilation.
                    costs[indices] = np.sqrt(costs[indices] * (seconds / len(indices) + 1e-9))
            pending = np.flatnonzero(missing)
        assert results is not None
        return results

    def _do_round(
        self,
        work: Callable[..., Array],
        arguments: tuple[Any, ...],
        listed: Array | None,
        costs: Floats,
    ) -> list[_Reply]:
        """Share the work, unless its messages have just been costing more than the ranks gave."""
        began, threads = time.perf_counter(), self.threads
        if self.wire.size == 1 or began < self._kept_until.get(work, 0):
            cuts = cuts_by_cost(costs, threads[:1])
            return [_evaluate_share(self, work, arguments, listed, cuts, threads)]
        cuts = cuts_by_cost(costs, threads)
        replies = self.everywhere(_do_share, work, arguments, listed, cuts, threads)
        alone = sum(piece.seconds for pieces, _, _ in replies for piece in pieces) / threads[0]
        self._losses[work] = self._losses[work] + 1 if time.perf_counter() - began > alone else 0
        if self._losses[work] == _LOSSES_IN_A_ROW:
            # No longer than a round, because only a shared map hears of the others' signals.
            self._losses[work], self._kept_until[work] = 0, time.perf_counter() + ROUND
        return replies

    def require_memory(self, per_thread: float, per_rank: float = 0, rank_0: float = 0) -> float:
        """Refuse work that cannot fit. Returns the bytes needed on the busiest node."""
        needs = collections.Counter({self.seats[0].node: int(rank_0)})
        for seat, threads in zip(self.seats, self.threads, strict=True):
            needs[seat.node] += int(_INTERPRETER_BYTES + per_rank + threads * per_thread)
        for seat in self.seats:
            if needs[seat.node] > seat.memory:
                raise InputError(
                    f"this needs about {in_bytes(needs[seat.node])} of memory on a node that "
                    f"allows {in_bytes(seat.memory)}: use fewer threads or ranks per node, or a "
                    "smaller problem"
                )
        return max(needs.values())

    def _serve(self) -> Any:
        # Rank 0 speaks for all.
        logging.getLogger("hpcswarm.compiler").disabled = True
        with self.stop.on_signals():
            while True:
                duty, arguments = self.wire.broadcast()
                if duty is None:
                    break
                with self.wire.in_step():
                    duty(self, *arguments)
        outcome, error = arguments
        if error:
            raise error
        return outcome


def _do_share(team: Team, *task: Any) -> list[_Reply]:
    return team.wire.gather(_evaluate_share(team, *task))


def _evaluate_share(
    team: Team,
    work: Callable[..., Array],
    arguments: tuple[Any, ...],
    listed: Array | None,
    cuts: list[tuple[int, int, float]],
    threads: list[int],
) -> _Reply:
    first, last, seconds = cuts[team.wire.rank]
    indices = np.arange(first, last) if listed is None else listed[first:last]
    share, pieces, error = Share(indices, seconds, threads[team.wire.rank]), [], None
    try:
        pieces = evaluate(lambda chunk: work(chunk, *arguments), share, team._pool)
    except (Exception, SystemExit) as raised:
        error = team.wire.portable(raised)
    return pieces, team.stop.reason, error


@contextlib.contextmanager
def team_of(comm: Comm, threads: int | None = None) -> Iterator[Team]:
    """The team for one call of the library. A team that is passed in is used as it is."""
    if threads is not None and not 1 <= operator.index(threads) <= MOST_THREADS:
        raise InputError(f"threads = {threads}: must be from 1 to {MOST_THREADS}")
    if comm is None:
        launch.warn_if_unused()
    with contextlib.ExitStack() as stack:
        team = (
            comm if isinstance(comm, Team) else stack.enter_context(contextlib.closing(Team(comm)))
        )
        if threads is not None:
            stack.callback(setattr, team, "threads", team.threads)
            team.threads = [threads] * team.wire.size
        yield team


def threads_for(
    user_code: Sequence[str], comm: Comm, threads: int | None
) -> contextlib.AbstractContextManager[Team]:
    """`team_of`, where a user's functions get one thread per rank unless `threads` is given."""
    return team_of(comm, 1 if user_code and threads is None else threads)
