"""The two ways in which a call ends early on purpose."""

import difflib
import importlib
from collections.abc import Iterable
from typing import Any

STOPPED_STATUS = 75
"""EX_TEMPFAIL of sysexits.h: the work is saved, and can be continued."""


class InputError(ValueError):
    """Bad input, found before any work. Its one line names the cause and the remedy."""


class Stopped(SystemExit):
    """The work stopped at a checkpoint. Left uncaught, this ends a script with status 75."""

    def __init__(self, code: int = STOPPED_STATUS) -> None:
        super().__init__(code)


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not one of `known`, with the likeliest of those."""
    names = list(known)
    close = difflib.get_close_matches(name.lower(), names, n=1)
    remedy = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(names)}"
    return InputError(f"unknown {kind} {name!r}: {remedy}")


def import_extra(module: str, purpose: str) -> Any:
    """A module that only some users need, or else the command that installs it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        package = module.partition(".")[0].replace("_", "-").replace("sklearn", "scikit-learn")
        raise InputError(f"{purpose} needs one more package: pip install {package}") from None
