"""A user's start: a table, a frame of an earlier run or of a film, or arrays."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from hpcswarm.analysis import filmed
from hpcswarm.analysis.tracks import Frame
from hpcswarm.engine import hdf, trajectory
from hpcswarm.errors import InputError
from hpcswarm.model import Model, State
from hpcswarm.numerics.arrays import Floats
from hpcswarm.parameters import PathLike
from hpcswarm.tables import named_columns, read_columns
from hpcswarm.usercode import digest_of

Start: TypeAlias = PathLike | Mapping[str, ArrayLike] | None

_AXES = ("x", "y", "z")
_VECTOR_OF = dict.fromkeys(_AXES, "position") | {f"v{axis}": "velocity" for axis in _AXES}


def load_start(model: Model, start: Start, frame: int | None = None) -> State | None:
    """The start as arrays: `position`, and each other column that the model asks for."""
    if start is not None and not model.start_columns:
        raise InputError(f"the {model.name} model takes no start: leave it out")
    names, extras = _array_names(model.start_columns), _array_names(model.start_extras)
    path = Path(start).expanduser() if isinstance(start, str | os.PathLike) else None
    if path and hdf.is_hdf5(path):
        start = _read_frame(path, frame)
    elif path:
        start = _read_film_or_table(path, frame, model)
    elif frame is not None:
        raise InputError(f"start_frame = {frame}: this needs a file as the start")
    if start is None:
        return None
    if not isinstance(start, Mapping):
        raise InputError(f"the start must be a file, or a mapping with {' and '.join(names)}")
    if "heading" in names and "heading" not in start and "velocity" in start:
        start = {**start, **_angles(np.array(start["velocity"], np.float64, ndmin=2))}
    for name in [name for name in names if name not in start]:
        raise InputError(
            f"{path or 'the start'} has no {name}: give a start with {', '.join(names)}"
            + ", or leave out dim = 3" * (name == "elevation")
        )
    rows = np.asarray(start["present"], np.bool_) if "present" in start else slice(None)
    kept = [name for name in dict.fromkeys([*names, *extras]) if name in start]
    return {name: np.array(start[name], np.float64, ndmin=1)[rows] for name in kept}


def _array_names(columns: tuple[str, ...]) -> list[str]:
    return list(dict.fromkeys(_VECTOR_OF.get(name, name) for name in columns))


def _read_film_or_table(path: Path, frame: int | None, model: Model) -> State:
    if frame is not None or path.suffix.lower() == ".npy":
        return _filmed_frame(path, filmed.from_file(path).frame(frame))
    named = named_columns(path, _AXES[:2], ("id", "frame", "time"))
    clocks = sorted(named & {"frame", "time"})
    if clocks and "id" in named and len(tracks := filmed.from_file(path)) > 1:
        return _filmed_frame(path, tracks.frame(None))
    columns = read_columns(path, model.start_columns, optional=[*model.start_extras, *clocks])
    for name in [name for name in clocks if np.ptp(columns.get(name, 0))]:
        raise InputError(f"{path} holds more than one {name}: keep one, or add a column named id")
    for vector in ("position", "velocity"):
        parts = [name for name, whole in _VECTOR_OF.items() if whole == vector]
        if found := [name for name in parts if name in columns]:
            if missing := [name for name in parts[: max(2, len(found))] if name not in found]:
                raise InputError(f"{path} has {found[-1]}: it needs a column {missing[0]} too")
            columns[vector] = np.stack([columns.pop(name) for name in found], axis=1)
    return columns


def _read_frame(path: Path, frame: int | None) -> State:
    if hdf.read_header(path).kind != "run":
        raise InputError(f"{path} is a sweep: start from a run's trajectory")
    with hdf.reading(path) as file:
        if frame is None:
            return trajectory.final_state(file)
        if not -(count := len(file["time"])) <= frame < count:
            raise InputError(f"start_frame = {frame}: {path} has frames 0 to {count - 1}")
        names = trajectory.recorded_names(file)
        box = {name: array[...] for name, array in file["state"].items() if name == "box"}
        return box | {name: trajectory.read_frames(file, name, frame) for name in names}


def _filmed_frame(path: Path, frame: Frame) -> State:
    """Agents that stand still, or are seen in this frame alone, head the way that most do."""
    known = ~np.isnan(frame.directions[:, 0])
    if not known.any():
        raise InputError(f"{path}: nothing moves in frame {frame.number}; choose another")
    directions, velocity = (
        np.where(np.isnan(vectors), vectors[known].mean(axis=0), vectors)
        for vectors in (frame.directions, frame.velocities)
    )
    return {"position": frame.positions, "velocity": velocity} | _angles(directions)


def _angles(directions: Floats) -> State:
    """The headings, and in space the elevations above the plane of x and y."""
    x, y, *z = directions.T
    angles = {"heading": np.arctan2(y, x)}
    if z:
        angles["elevation"] = np.arctan2(z[0], np.hypot(x, y))
    # numpy's arctangent differs between CPUs in its last bit.
    return {name: np.round(angle, 9) for name, angle in angles.items()}


def digest(start: State | None) -> str | None:
    """A short text that tells one start from another."""
    return None if start is None else digest_of(b"".join(start[n].tobytes() for n in sorted(start)))
