"""What trajectories and sweeps have in common as HDF5 files."""

import contextlib
import io
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import h5py

from hpcswarm.engine.files import replacing
from hpcswarm.engine.journal import Journal
from hpcswarm.engine.provenance import Header
from hpcswarm.errors import InputError
from hpcswarm.numerics.arrays import Array


class _Unfailing(io.FileIO):
    """Keeps a full disk from HDF5, which cannot recover from a failed write, until it is closed."""

    _failure: OSError | None = None

    def write(self, data: Any, /) -> int:
        rest = memoryview(data).cast("B")
        while rest and not self._failure:
            with self._noting():
                rest = rest[super().write(rest) :]
        return memoryview(data).nbytes

    def truncate(self, size: int | None = None, /) -> int:
        with self._noting():
            super().truncate(size)
        return size or 0

    def __exit__(self, *_: object) -> None:
        self.close()
        if self._failure:
            raise self._failure

    @contextlib.contextmanager
    def _noting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._failure = self._failure or error


@contextlib.contextmanager
def writing(path: Path, header: Header) -> Iterator[h5py.File]:
    """A new file, which takes the place of `path` only when it is complete."""
    # The draft lies among the checkpoints, so that what a kill leaves goes with them.
    with (
        replacing(path, Journal.beside(path).folder / ".draft.h5") as draft,
        _Unfailing(draft, "w+") as stream,
        h5py.File(stream, "w", track_order=True, rdcc_nbytes=0) as file,
    ):
        file.attrs["format_version"] = header.format_version
        file.attrs["model"], file.attrs["seed"] = header.model, header.schedule.seed
        file.attrs["hpcswarm"] = header.model_dump_json()
        yield file


@contextlib.contextmanager
def reading(path: Path) -> Iterator[h5py.File]:
    """One of our files. As a stream it takes no lock, which many clusters would refuse."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    with path.open("rb") as stream:
        try:
            file = h5py.File(stream, "r")
        except OSError:
            raise InputError(f"{path} is not an HDF5 file, or is cut short") from None
        with file:
            if "hpcswarm" not in file.attrs:
                raise InputError(f"{path} was not written by hpcswarm")
            try:
                yield file
            except OSError as error:
                if error.errno:
                    raise
                raise InputError(f"{path} is damaged ({error}): restore it from a copy") from None


def is_hdf5(path: Path) -> bool:
    """Whether a file is HDF5, or else is named as if it were."""
    return path.suffix.lower() in (".h5", ".hdf5", ".h5md") or (
        path.is_file() and h5py.is_hdf5(path)
    )


def read_header(path: Path) -> Header:
    """The header of a finished file."""
    with reading(path) as file:
        return Header.parse(file.attrs["hpcswarm"], path)


def label(dataset: h5py.Dataset, *scales: h5py.Dataset) -> None:
    """Name a dataset's axes, for xarray and other netCDF readers."""
    for axis, scale in zip(dataset.dims, scales, strict=True):
        axis.attach_scale(scale)


def scale(file: h5py.File, name: str, values: object) -> h5py.Dataset:
    """Add an axis with its coordinates."""
    dataset = file.create_dataset(name, data=values)
    dataset.make_scale(name)
    return dataset


class StoredArrays(Mapping[str, Array]):
    """Arrays that `read(file, name, rows)` fetches when they are asked for."""

    def __init__(
        self, path: Path, names: list[str], read: Callable[[h5py.File, str, slice], Array]
    ) -> None:
        self._path, self._names, self._read = path.absolute(), names, read
        self._id = read_header(path).id

    def __getitem__(self, name: str) -> Array:
        return self.rows(name, slice(None))

    def rows(self, name: str, rows: slice) -> Array:
        """Like `self[name][rows]`, but this reads only those rows."""
        if name not in self._names:
            raise KeyError(name)
        with reading(self._path) as file:
            if Header.parse(file.attrs["hpcswarm"], self._path).id != self._id:
                raise InputError(f"{self._path} has been overwritten since: load it again")
            return self._read(file, name, rows)

    def __contains__(self, name: object) -> bool:
        # Mapping's own would read the array to find out.
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
