"""Users' files of arrays, which libraries read."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from hpcswarm.errors import InputError


@contextlib.contextmanager
def decoding(path: Path, complaint: str) -> Iterator[None]:
    """Within this, a failure is the file's fault. Wrong bytes can raise almost any error."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = getattr(error, "strerror", None)
        raise InputError(f"{path}: {cause}" if cause else f"{path} {complaint}") from None
