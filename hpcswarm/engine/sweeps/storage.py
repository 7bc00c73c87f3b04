"""A sweep's result, in memory or as an HDF5 grid. See docs/files.md."""

import contextlib
import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Self

import h5py
import numpy as np

from hpcswarm.engine import hdf
from hpcswarm.engine.files import shown
from hpcswarm.engine.journal import INPUTS, START
from hpcswarm.engine.output import Output
from hpcswarm.engine.provenance import Header
from hpcswarm.engine.sweeps.grid import RESERVED, Grid, Value
from hpcswarm.engine.sweeps.results import Results
from hpcswarm.errors import InputError
from hpcswarm.model import State
from hpcswarm.numerics.arrays import Array, Integers
from hpcswarm.parameters import PathLike


@dataclasses.dataclass(frozen=True)
class Sweep:
    """What a sweep gave. `sweep["order"]` is short for `sweep.values["order"]`.

    Attributes:
        grid: Its `vary`, its `dimensions` and its `shape`, whose last axis is `repeat`.
        seed: The sweep's seed.
        values: Each result: (*grid.shape, ...), with NaN for what a cell did not give.
        seeds: Each cell's seed: `grid.shape`.
        errors: The message of each cell that failed, by its index into `grid.shape`.
        path: The file, if there is one. `values` are then read on demand.
    """

    grid: Grid = dataclasses.field(repr=False)
    seed: int
    values: Mapping[str, Array] = dataclasses.field(repr=False)
    seeds: Integers = dataclasses.field(repr=False)
    errors: dict[tuple[int, ...], str] = dataclasses.field(repr=False)
    path: Path | None = None

    def __getitem__(self, name: str) -> Array:
        return self.values[name]

    def point(self, index: tuple[int, ...]) -> dict[str, Value]:
        """The varied parameters of one cell."""
        along = zip(self.grid.axes, index, strict=False)
        return {name: self.grid.vary[name][k] for names, k in along for name in names}

    @classmethod
    def from_results(cls, grid: Grid, seed: int, seeds: Integers, results: Results) -> Self:
        """The sweep in a full table."""
        values = {n: a.reshape(*grid.shape, *a.shape[1:]) for n, a in results.values.items()}
        return cls(grid, seed, values, seeds.reshape(grid.shape), _indexed(results.errors, grid))

    @classmethod
    def from_file(cls, path: PathLike) -> Self:
        """The sweep in a finished file."""
        header = hdf.read_header(path := Path(path))
        assert header.schedule.seed is not None
        grid = grid_of(header)
        with hdf.reading(path) as file:
            values = hdf.StoredArrays(path, _result_names(file, grid), _read_rows)
            errors = _indexed(_read_errors(file), grid)
            return cls(grid, header.schedule.seed, values, file["seed"][...], errors, path)


def grid_of(header: Header) -> Grid:
    """The grid that a sweep's header describes."""
    assert header.sweep is not None
    grid = Grid(header.sweep["vary"], header.sweep["zipped"], header.sweep["repeats"])
    grid.contents = header.contents
    return grid


def write(path: Path, header: Header, sweep: Sweep, start: State | None, inputs: State) -> None:
    """Write a finished sweep."""
    grid = sweep.grid
    with hdf.writing(path, header) as file:
        scales = [hdf.scale(file, n, _column(grid.vary[n])) for n in grid.dimensions[:-1]]
        scales.append(hdf.scale(file, "repeat", np.arange(grid.repeats)))
        for (_, *followers), axis in zip(grid.axes, scales, strict=False):
            for name in followers:
                hdf.label(file.create_dataset(name, data=_column(grid.vary[name])), axis)
        if followers := [name for name in grid.vary if name not in grid.dimensions]:
            file.attrs["coordinates"] = " ".join(followers)

        for name, array in sweep.values.items():
            inner = enumerate(array.shape[len(scales) :])
            own = [hdf.scale(file, f"{name}.{k}", np.arange(length)) for k, length in inner]
            hdf.label(
                file.create_dataset(name, data=array, fletcher32=array.size > 0), *scales, *own
            )
        hdf.label(file.create_dataset("seed", data=sweep.seeds), *scales)
        hdf.label(file.create_dataset("error", grid.shape, h5py.string_dtype()), *scales)
        file.attrs["failed"] = len(sweep.errors)
        if sweep.errors:
            messages = np.full(grid.shape, "", object)
            for index, message in sweep.errors.items():
                messages[index] = message
            file["error"][...] = messages
        for group, arrays in ((START, start or {}), (INPUTS, inputs)):
            for name, array in arrays.items():
                file[f"{group}/{name}"] = array


def read_saved(output: Output, header: Header, keys: Array) -> Results:
    """All that the finished file and the checkpoints hold of this sweep, for cells with `keys`."""
    results = Results(len(keys))
    order = np.argsort(keys) if header.jobs else np.arange(0)

    def absorb(saved_keys: Array, saved: Results) -> None:
        rows = order[np.minimum(np.searchsorted(keys, saved_keys, sorter=order), len(keys) - 1)]
        if (keys[rows] != saved_keys).any():
            raise InputError(
                f"{output} has cells that this grid lacks: keep all of its parameters, "
                "values and repeats, or choose another name"
            )
        results.absorb(rows, saved)

    if finished := output.finished_part(header):
        assert finished.schedule.seed is not None
        grid = grid_of(finished)
        saved = Results(grid.size)
        with hdf.reading(output.path) as file:
            for name in _result_names(file, grid):
                saved.values[name] = file[name][...].reshape(
                    grid.size, *file[name].shape[len(grid.shape) :]
                )
            saved.errors = _read_errors(file)
        saved.done = ~saved.tried()
        absorb(grid.keys(finished.schedule.seed), saved)
    for number in output.journal.numbers() if output.continues(header) else ():
        if arrays := output.journal.read(number):
            absorb(arrays["keys"], Results.from_flattened(arrays))
    for folder in output.journal.running() if output.continues(header) else ():
        if np.uint64(int(folder.name, 16)) not in keys:
            raise InputError(
                f"{shown(folder)} holds a cell that this grid lacks: keep or delete it"
            )
    return results


def remove_stale(kept: Path, header: Header) -> None:
    """Delete the trajectories that an overwritten sweep had kept."""
    for path in kept.glob("*repeat=*.h5"):
        with contextlib.suppress(InputError):
            sweep_id, of_a_cell, _ = hdf.read_header(path).id.partition("-")
            if of_a_cell and sweep_id != header.id:
                path.unlink()


def _column(values: list[Value]) -> Array:
    if isinstance(values[0], str):
        return np.array(values, h5py.string_dtype())
    array = np.array(values)
    # netCDF has no flags, and no integers beyond 64 bits.
    return array.astype({"b": np.int8, "O": np.float64}.get(array.dtype.kind, array.dtype))


def _result_names(file: h5py.File, grid: Grid) -> list[str]:
    return [name for name in file if name.isidentifier() and name not in (*grid.vary, *RESERVED)]


def _read_rows(file: h5py.File, name: str, rows: slice) -> Array:
    return np.asarray(file[name][rows])


def _read_errors(file: h5py.File) -> dict[int, str]:
    messages = file["error"].asstr()[...].ravel() if file.attrs["failed"] else ()
    return {row: message for row, message in enumerate(messages) if message}


def _indexed(errors: dict[int, str], grid: Grid) -> dict[tuple[int, ...], str]:
    rows = sorted(errors)
    indices = np.transpose(np.unravel_index(np.array(rows, np.intp), grid.shape)).tolist()
    return {tuple(index): errors[row] for row, index in zip(rows, indices, strict=True)}
