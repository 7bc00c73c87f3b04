"""The checkpoints of unfinished work: numbered files of arrays, each written once."""

import contextlib
import io
import logging
import shutil
import zipfile
from collections.abc import Iterator
from pathlib import Path

import filelock
import numpy as np

from hpcswarm.engine.files import replacing, shown
from hpcswarm.engine.provenance import Header
from hpcswarm.errors import InputError
from hpcswarm.numerics.arrays import Array

START = "start"
"""The part that holds the user's start."""
INPUTS = "input-files"
"""The part that holds the files that a sweep's cells read."""

_NUMBERED = "[0-9]" * 13 + ".npz"
# What zipfile and numpy raise for wrong bytes. Other failures, such as a file server's, may
# pass, and so must not cost a checkpoint.
_DAMAGE = (zipfile.BadZipFile, ValueError, EOFError, NotImplementedError, RuntimeError, KeyError)


class Journal:
    """A folder of parts. It comes to exist with the first thing that is written."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.nested = folder / "running"
        """Holds a journal for each cell of a sweep that is under way."""
        self._header = folder / "header.json"

    @classmethod
    def beside(cls, out: Path) -> "Journal":
        """The journal of the work that will end as `out`."""
        return cls(out.with_name(f"{out.name}.parts"))

    def header(self) -> Header | None:
        """What the parts belong to, or None if there is no unfinished work."""
        try:
            return Header.parse(self._header.read_bytes(), self._header)
        except (FileNotFoundError, NotADirectoryError):
            return None

    def write_header(self, header: Header) -> None:
        """Begin the journal, or bring its header up to date."""
        with replacing(self._header) as draft:
            draft.write_text(header.model_dump_json(indent=2), encoding="utf-8")

    def numbers(self) -> list[int]:
        """The numbers of the parts, in order."""
        return sorted(int(part.stem) for part in self.folder.glob(_NUMBERED))

    def running(self) -> list[Path]:
        """The journals of the cells under way, each named by its key in hexadecimal."""
        return list(self.nested.glob("[0-9a-f]" * 16))

    def holds_work(self) -> bool:
        """Whether anything has been computed and saved."""
        return bool(self.numbers() or self.running())

    def write(self, key: int | str, arrays: dict[str, Array]) -> None:
        """Add a part. Its archive holds a checksum of each array."""
        with replacing(self._path(key)) as draft:
            np.savez(draft, allow_pickle=False, _names=np.array(list(arrays)), **arrays)

    def read(self, key: int | str) -> dict[str, Array] | None:
        """A part, or None if it is damaged."""
        try:
            with zipfile.ZipFile(io.BytesIO(self._path(key).read_bytes())) as archive:
                return {
                    name: _unpack(archive, name) for name in _unpack(archive, "_names").tolist()
                }
        except _DAMAGE:
            logging.getLogger("hpcswarm").warning("Skipping %s: it is damaged.", self._path(key))
            return None

    def drop(self, key: int | str) -> None:
        """Delete a part."""
        self._path(key).unlink()

    def remove(self) -> None:
        """Delete the journal. Without its header, whatever a kill leaves of it is ignored."""
        self._header.unlink(missing_ok=True)
        for pattern in (_NUMBERED, f"{START}.npz", f"{INPUTS}.npz", ".draft*"):
            for file in self.folder.glob(pattern):
                file.unlink()
        shutil.rmtree(self.nested, ignore_errors=True)
        # Anything else in the folder is somebody else's.
        with contextlib.suppress(OSError):
            self.folder.rmdir()

    def _path(self, key: int | str) -> Path:
        return self.folder / (f"{key:013d}.npz" if isinstance(key, int) else f"{key}.npz")


def _unpack(archive: zipfile.ZipFile, name: str) -> Array:
    # Reading the whole member first verifies its checksum before anything is parsed.
    array: Array = np.load(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)
    return array


@contextlib.contextmanager
def claim(out: Path) -> Iterator[None]:
    """Be the only writer of `out`. The operating system ends the claim of a process that dies."""
    out.parent.mkdir(parents=True, exist_ok=True)
    lock = _lock(out)
    try:
        # The wait outlasts a look by `is_claimed`.
        lock.acquire(timeout=1)
    except filelock.Timeout:
        raise InputError(
            f"another job is writing {shown(out)}: stop it, or choose another name"
        ) from None
    try:
        yield
    finally:
        Path(lock.lock_file).unlink(missing_ok=True)
        lock.release()


def is_claimed(out: Path) -> bool:
    """Whether a live job is writing `out`."""
    lock = _lock(out)
    try:
        if Path(lock.lock_file).exists():
            lock.acquire(timeout=0)
            lock.release()
    except filelock.Timeout:
        return True
    except PermissionError:
        # Someone else's lock cannot be tried, but a job that ends in order removes it.
        return True
    return False


def _lock(out: Path) -> filelock.BaseFileLock:
    return filelock.FileLock(out.with_name(f".{out.name}.lock"))
