"""Write files so that a kill at any instant leaves the old one or the new one, whole."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from hpcswarm.errors import InputError
from hpcswarm.parameters import PathLike
from hpcswarm.usercode import digest_of


def output_path(path: PathLike, overwrite: bool) -> Path:
    """The path, once it is clear that a file may be written there."""
    path = Path(path).expanduser()
    if path.is_symlink():
        path = path.resolve()
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a folder or a device: give the name of a file")
    if path.exists() and not overwrite:
        raise InputError(f"{shown(path)} exists: choose another name, or add --overwrite")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"{path}: {folder} is not a folder that you can write to; choose another")
    return path


def shown(path: Path) -> Path:
    """The path as short as the user would type it."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def file_digests(names: Iterable[str]) -> dict[str, str]:
    """A short text that changes with the file, for each of these that exists."""
    paths = {name: Path(name).expanduser() for name in names}
    return {name: digest_of(path.read_bytes()) for name, path in paths.items() if path.is_file()}


@contextlib.contextmanager
def replacing(path: Path, draft: Path | None = None) -> Iterator[Path]:
    """Give a path to write to. If the block succeeds, what it wrote becomes `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = draft or path.with_name(f".draft-{os.getpid()}-{path.name}")
    try:
        yield draft
        _flush(draft)
        draft.replace(path)
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, os.strerror(error.errno), str(shown(path))) from error
    finally:
        draft.unlink(missing_ok=True)
    # Some network file systems cannot flush a folder.
    with contextlib.suppress(OSError):
        _flush(path.parent)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
