"""The user's files that a sweep's cells read. Each is read once, and is kept with the sweep."""

import atexit
import functools
import logging
import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from hpcswarm.engine import hdf
from hpcswarm.engine.journal import INPUTS
from hpcswarm.engine.output import Output
from hpcswarm.engine.provenance import Header
from hpcswarm.engine.sweeps.grid import Grid, Value
from hpcswarm.errors import InputError
from hpcswarm.model import Model, State
from hpcswarm.usercode import digest_of


class Inputs:
    """What some files held when the sweep first met them. Every rank makes copies of its own."""

    def __init__(self, output: Output | None = None, earlier: Header | None = None) -> None:
        """Begin with those that an `earlier` job has kept."""
        self.digests = dict(earlier.inputs) if earlier else {}
        kept: State = {}
        if output and earlier and earlier.sweep and earlier.inputs:
            if output.continues(earlier):
                kept = output.journal.read(INPUTS) or {}
            elif output.finished_part(earlier):
                with hdf.reading(output.path) as file:
                    kept = {digest: data[...] for digest, data in file.get(INPUTS, {}).items()}
        self._held = {n: kept[d].tobytes() for n, d in self.digests.items() if d in kept}

    def add(self, names: Iterable[str]) -> None:
        """Read those of these files that are not held yet."""
        for name in set(names) - self._held.keys():
            self._held[name] = Path(name).expanduser().read_bytes()
            digest = digest_of(self._held[name])
            if self.digests.setdefault(name, digest) != digest:
                raise InputError(f"{name} has changed, and the sweep's copy is lost: put it back")

    def arrays(self) -> State:
        """The files' bytes, by their digests."""
        return {
            self.digests[name]: np.frombuffer(data, np.uint8) for name, data in self._held.items()
        }

    def copy_of(self, value: Any) -> Any:
        """The name of a copy, if the value names a file that is held."""
        return _copy(Path(value).name, self._held[value]) if value in self._held else value

    def read_by(self, model: Model) -> Model:
        """The model, with copies in place of its files."""
        files = set(model.input_files()) & self._held.keys()
        named = {n: self.copy_of(v) for n, v in model if isinstance(v, str) and v in files}
        # A word such as "network" may be a choice of one parameter, and the file of another.
        copies = {
            n: c for n, c in named.items() if c in model.model_copy(update={n: c}).input_files()
        }
        return model.model_copy(update=copies) if copies else model


@functools.cache
def _copy(name: str, data: bytes) -> str:
    path = Path(tempfile.mkdtemp(prefix="hpcswarm-"), name)
    atexit.register(shutil.rmtree, path.parent, ignore_errors=True)
    path.write_bytes(data)
    return str(path)


def read_varied_files(model: Model, grid: Grid, earlier: Header | None) -> None:
    """Fill `grid.contents` with what validation takes from files, or took in an `earlier` job."""
    kept = earlier.contents if earlier else {}
    grid.contents = {
        name: {file: held for file, held in files.items() if not _is_file(file)}
        for name, files in kept.items()
    }
    unread = {(name, value) for name in grid.vary for value in grid.vary[name] if _is_file(value)}
    for values in grid.points() if unread else ():
        for name, file in values.items():
            if isinstance(file, str) and (name, file) in unread:
                unread.remove((name, file))
                held = model.replace(**values).model_dump(mode="json")[name]
                before = kept.get(name, {}).get(file, held)
                grid.contents.setdefault(name, {})[file] = before
                if before != held:
                    logging.getLogger("hpcswarm").warning(
                        "%s has changed since the sweep began. What it held then is used.", file
                    )


def _is_file(value: Value) -> bool:
    return isinstance(value, str) and os.path.isfile(os.path.expanduser(value))
