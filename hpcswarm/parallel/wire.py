"""Messages between ranks. With no communicator, one process talks to itself."""

import contextlib
import io
import pickle
import time
import traceback
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from hpcswarm.errors import InputError, Stopped

Found = TypeVar("Found")

_LARGE_BYTES = 1 << 15


def patiently(poll: Callable[[], Found], spin: float) -> Found:
    """Call `poll` until it gives something. MPI's own waits would burn a core meanwhile."""
    began = time.perf_counter()
    while not (found := poll()):
        if (waited := time.perf_counter() - began) > spin:
            time.sleep(min(waited / 20, 1e-3 if waited < 1 else 1e-2))
    return found


class Wire:
    """A private copy of a communicator, so that a user's own messages are never taken.

    Attributes:
        known: Objects that each rank has made for itself, in the same order. They travel as
            their place in this list, so they need not be picklable.
        spin: Seconds to wait at full attention, before beginning to sleep.
    """

    def __init__(self, comm: Any) -> None:
        self.comm: Any = comm if comm is not None and comm.size > 1 else None
        self.rank: int = self.comm.rank if self.comm else 0
        self.size: int = self.comm.size if self.comm else 1
        self.known: tuple[object, ...] = ()
        self.spin = 5e-5
        self._sending: list[Any] = []
        if self.comm:
            self.comm = self.comm.Dup()

    def close(self) -> None:
        """Give the copy back. All ranks must call this."""
        if self.comm:
            self.comm.Free()

    def split(self, group: int) -> Any:
        """A new communicator of the ranks that name the same group. All ranks must call this."""
        return self.comm and self.comm.Split(group)

    def allows_threads(self) -> bool:
        """Whether two threads may call MPI at once."""
        if not self.comm:
            return True
        from mpi4py import MPI

        return MPI.Query_thread() == MPI.THREAD_MULTIPLE

    def broadcast(self, message: Any = None) -> Any:
        """Rank 0's message, on every rank."""
        if not self.comm:
            return message
        packed = None if self.rank else self._pack(message)
        with self.in_step():
            self._meet()
            packed = self._large.bcast(packed)
            return self._unpack(*packed) if self.rank else message

    def gather(self, message: Any) -> list[Any]:
        """Every rank's message in order on rank 0, and nothing on the others."""
        if not self.comm:
            return [message]
        with self.in_step():
            self._meet()
            return self.comm.gather(message) or []

    def send(self, message: Any, rank: int) -> None:
        """Begin to send a message to one rank. It moves on during `poll` and `flush`."""
        self._sending.append(self._large.isend(message, rank))

    def poll(self) -> Any:
        """The next message that `send` has brought here, or None."""
        self._all_sent()
        return self._large.recv() if self.comm and self.comm.Iprobe() else None

    def flush(self) -> None:
        """Wait until all messages have left."""
        patiently(self._all_sent, self.spin)

    def _all_sent(self) -> bool:
        self._sending = [request for request in self._sending if not request.test()[0]]
        return not self._sending

    @contextlib.contextmanager
    def in_step(self) -> Iterator[None]:
        """Mark code in which other ranks wait for this one: failing there ends the whole job."""
        try:
            yield
        except BaseException as error:
            if self.comm:
                interrupted = isinstance(error, KeyboardInterrupt)
                if not interrupted:
                    traceback.print_exc()
                self.comm.Abort(130 if interrupted else 1)
            raise

    def portable(self, error: BaseException) -> BaseException:
        """An error that can be sent to other ranks. Pickling would drop its traceback."""
        if self.comm and not isinstance(error, InputError | Stopped):
            trace = "".join(traceback.format_tb(error.__traceback__)).rstrip()
            try:
                error = pickle.loads(pickle.dumps(error))
            except Exception:
                error = RuntimeError(f"{type(error).__name__}: {error}")
            error.add_note(f"On rank {self.rank}:\n{trace}")
        return error

    def _meet(self) -> None:
        patiently(self.comm.Ibarrier().Test, self.spin)

    @property
    def _large(self) -> Any:
        """The communicator, without the limit of 2 GB on a message."""
        from mpi4py.util import pkl5

        return pkl5.Intracomm(self.comm)

    def _pack(self, message: Any) -> tuple[bytes, list[pickle.PickleBuffer]]:
        """A pickle, and the large arrays in it, which travel beside it without being copied."""
        buffer, large = io.BytesIO(), []

        def stays_inside(array: pickle.PickleBuffer) -> bool:
            if is_large := array.raw().nbytes > _LARGE_BYTES:
                large.append(array)
            return not is_large

        pickler: Any = _Pickler(buffer, pickle.HIGHEST_PROTOCOL, buffer_callback=stays_inside)
        if self.known:
            places = {id(thing): place for place, thing in enumerate(self.known)}
            pickler.persistent_id = lambda thing: places.get(id(thing))
        pickler.dump(message)
        return buffer.getvalue(), large

    def _unpack(self, packed: bytes, large: list[pickle.PickleBuffer]) -> Any:
        unpickler: Any = _Unpickler(io.BytesIO(packed), buffers=large)
        unpickler.persistent_load = self.known.__getitem__
        return unpickler.load()


# Unlike the built-in classes, subclasses accept hooks as attributes in every Python version.
class _Pickler(pickle.Pickler): ...


class _Unpickler(pickle.Unpickler): ...
