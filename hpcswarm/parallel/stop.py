"""A request to stop at the next checkpoint."""

import contextlib
import signal
import threading
from collections.abc import Iterator


class Stop:
    """Why the work should stop, if it should. Any thread or signal handler may set `reason`."""

    def __init__(self) -> None:
        self.reason = ""

    def __bool__(self) -> bool:
        return bool(self.reason)

    def request(self, reason: str) -> None:
        """Ask to stop, unless `reason` is empty. The first reason stands."""
        self.reason = self.reason or reason

    @contextlib.contextmanager
    def on_signals(self) -> Iterator[None]:
        """Within this block, signals ask to stop. A second Ctrl-C acts as the first used to."""
        if threading.current_thread() is not threading.main_thread():
            yield
            return

        def handle(number: int, _: object) -> None:
            self.request(signal.Signals(number).name)
            if number == signal.SIGINT:
                signal.signal(number, previous[signal.SIGINT])

        numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1)
        previous = {number: signal.getsignal(number) or signal.SIG_DFL for number in numbers}
        for number in numbers:
            signal.signal(number, handle)
        try:
            yield
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)


class Abandoned(Exception):
    """A long map was given up, because of a request to stop."""
