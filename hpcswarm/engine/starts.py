"""A user's start: a table, a frame of an earlier run or of a film, or arrays."""

import contextlib
import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from hpcswarm.analysis import filmed
from hpcswarm.engine import hdf, trajectory
from hpcswarm.engine.files import PathLike
from hpcswarm.errors import InputError
from hpcswarm.model import Model, State
from hpcswarm.tables import read_columns

Start: TypeAlias = PathLike | Mapping[str, ArrayLike] | None

_AXES = ("x", "y", "z")


def load_start(model: Model, start: Start, frame: int | None = None) -> State | None:
    """The start as arrays: `position`, and each other column that the model asks for."""
    if start is not None and not model.start_columns:
        raise InputError(f"the {model.name} model takes no start: leave it out")
    names = ["position", *(name for name in model.start_columns if name not in _AXES)]
    path = Path(start).expanduser() if isinstance(start, str | os.PathLike) else None
    if path and hdf.is_hdf5(path):
        start = _read_frame(path, frame)
    elif path and (frame is not None or path.suffix.lower() == ".npy" or _has_frames(path)):
        start = _filmed_frame(path, frame)
    elif frame is not None:
        raise InputError(f"start_frame = {frame}: this needs a file as the start")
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


def _has_frames(path: Path) -> bool:
    """Whether a table holds several times, and so must not be taken for one large swarm."""
    with contextlib.suppress(InputError):
        columns = read_columns(path, _AXES[:2], optional=("frame", "time"), gaps=_AXES)
        return any(np.ptp(columns[name]) > 0 for name in columns.keys() & {"frame", "time"})
    return False


def _filmed_frame(path: Path, number: int | None) -> State:
    """Agents that stand still, or are seen in this frame alone, head the way that most do."""
    frame = filmed.from_file(path).frame(number)
    known = ~np.isnan(frame.directions[:, 0])
    if not known.any():
        raise InputError(f"{path}: nothing moves in frame {frame.number}; choose another")
    x, y, *_ = np.where(known[:, None], frame.directions, frame.directions[known].mean(axis=0)).T
    # numpy's arctangent differs between CPUs in its last bit.
    return {"position": frame.positions, "heading": np.round(np.arctan2(y, x), 9)}


def digest(start: State | None) -> str | None:
    """A short text that tells one start from another."""
    if start is None:
        return None
    return hashlib.sha256(b"".join(start[name].tobytes() for name in sorted(start))).hexdigest()[
        :16
    ]
