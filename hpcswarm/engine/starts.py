"""A user's start: a table, a frame of an earlier run, or arrays."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

import h5py
import numpy as np
from numpy.typing import ArrayLike

from hpcswarm.engine import hdf, trajectory
from hpcswarm.engine.files import PathLike
from hpcswarm.errors import InputError
from hpcswarm.model import Model, State
from hpcswarm.tables import read_columns

Start: TypeAlias = PathLike | Mapping[str, ArrayLike] | None

_AXES = ("x", "y", "z")


def load_start(model: Model, start: Start, frame: int | None = None) -> State | None:
    """The start as arrays: `position`, and each other column that the model asks for."""
    names = ["position", *(name for name in model.start_columns if name not in _AXES)]
    path = Path(start).expanduser() if isinstance(start, str | os.PathLike) else None
    if path and path.is_file() and h5py.is_hdf5(path):
        start = _read_frame(path, frame)
    elif frame is not None:
        raise InputError(f"start_frame = {frame}: this needs an earlier run's file as the start")
    elif path:
        columns = read_columns(path, model.start_columns)
        axes = [columns.pop(axis) for axis in _AXES if axis in columns]
        start = {"position": np.stack(axes, axis=1), **columns}
    if start is None:
        return None
    if not isinstance(start, Mapping) or not all(name in start for name in names):
        raise InputError(f"the start must be a file, or a mapping with {' and '.join(names)}")
    return {name: np.array(start[name], np.float64, ndmin=1) for name in names}


def _read_frame(path: Path, frame: int | None) -> State:
    if hdf.read_header(path).kind != "run":
        raise InputError(f"{path} is a sweep: start from a run's trajectory")
    with hdf.reading(path) as file:
        if frame is None:
            return trajectory.final_state(file)
        if not -(count := len(file["time"])) <= frame < count:
            raise InputError(f"start_frame = {frame}: {path} has frames 0 to {count - 1}")
        names = trajectory.recorded_names(file)
        return {name: trajectory.read_frames(file, name, frame) for name in names}


def digest(start: State | None) -> str | None:
    """A short text that tells one start from another."""
    if start is None:
        return None
    return hashlib.sha256(b"".join(start[name].tobytes() for name in sorted(start))).hexdigest()[
        :16
    ]
