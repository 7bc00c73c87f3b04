"""Trajectories as H5MD files that xarray can open too. See docs/files.md."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import h5py
import numpy as np

import hpcswarm
from hpcswarm.engine import hdf
from hpcswarm.engine.loop import SEGMENT_BYTES, Segment
from hpcswarm.engine.provenance import Header
from hpcswarm.model import Model, State
from hpcswarm.numerics.arrays import Array

# MDAnalysis takes these in three dimensions only.
_VECTORS = ("position", "velocity", "predator_position", "predator_velocity")
_CHUNK_BYTES = 1 << 17
_ROWS_AT_ONCE = 1 << 20


def write(path: Path, header: Header, model: Model, segments: Iterable[Segment], last: int) -> None:
    """Merge a run's segments up to its `last` step into one file. One is in memory at a time."""
    every = header.schedule.every
    with hdf.writing(path, header) as file:
        for segment in segments:
            if segment.first == 0:
                _lay_out(file, model, segment.state, last, every)
            frame = math.ceil(segment.first / every)
            for name, frames in segment.frames.items():
                file[name][frame : frame + len(frames)] = _in_space(name, frames)
                if _is_wide(name, frames):
                    shadow = file[f"particles/all/{name}/value"]
                    shadow[frame : frame + len(frames)] = frames[..., :3]
            for name, values in segment.measures.items():
                file[name][segment.first : segment.last + 1] = values
                recorded = values[frame * every - segment.first :: every]
                file[f"observables/{name}/value"][frame : frame + len(recorded)] = recorded
        assert segment.last == last
        for name, array in segment.state.items():
            file.create_dataset(f"state/{name}", data=array, fletcher32=array.size > 1)


def _lay_out(file: h5py.File, model: Model, state: State, steps: int, every: int) -> None:
    agents, dimensions = state["position"].shape
    file.attrs["dimensions"] = dimensions
    file.create_group("h5md").attrs["version"] = np.array([1, 1], np.int32)
    file.create_group("h5md/author").attrs["name"] = "unknown"
    file.create_group("h5md/creator").attrs.update(name="hpcswarm", version=hpcswarm.__version__)
    time, step = _ramp(file, "time", steps, every), _ramp(file, "step", steps, 1)
    agent = hdf.scale(file, "agent", np.arange(agents))
    space = hdf.scale(file, "space", [*"xyz"] if dimensions <= 3 else np.arange(dimensions))

    def add_element(group: str, values: h5py.Dataset) -> None:
        file[f"{group}/value"], file[f"{group}/step"], file[f"{group}/time"] = values, time, time

    for name in model.recorded:
        frame = _in_space(name, state[name])
        values = _series(file, name, len(time), frame)
        group, element = _element(name)
        if group == "predators" and "predator" not in file:
            hdf.scale(file, "predator", np.arange(len(frame)))
        hdf.label(
            values, *(time, agent if group == "all" else file["predator"], space)[: values.ndim]
        )
        if _is_wide(name, frame):
            values = _series(file, None, len(time), frame[:, :3])
        add_element(f"particles/{group}/{element}", values)
    for name in model.measures:
        hdf.label(_series(file, name, steps + 1, np.zeros(())), step)
        # MDAnalysis wants one value per frame.
        add_element(f"observables/{name}", _series(file, None, len(time), np.zeros(())))

    sides, box = model.periodic_box() or (), file.create_group("particles/all/box")
    box.attrs["dimension"] = 3
    box.attrs["boundary"] = ["periodic"] * len(sides) + ["none"] * (3 - len(sides))
    if sides:
        edges = _series(file, None, len(time), np.zeros(3))
        for first in range(0, len(time), _ROWS_AT_ONCE):
            edges[first : first + _ROWS_AT_ONCE] = (*sides, 1.0)[:3]
        add_element("particles/all/box/edges", edges)
    if "predator" in file:
        file.create_group("particles/predators/box").attrs.update(box.attrs)


def _element(name: str) -> tuple[str, str]:
    """An array's H5MD group, and its name there."""
    return "predators" if name.startswith("predator_") else "all", name.removeprefix("predator_")


def _series(file: h5py.File, name: str | None, length: int, row: Array) -> h5py.Dataset:
    """Room for rows like `row`. Each chunk gets a checksum."""
    chunks = (min(length, max(1, _CHUNK_BYTES // row.nbytes)), *row.shape)
    return file.create_dataset(
        name, (length, *row.shape), row.dtype, chunks=chunks, fletcher32=True
    )


def _ramp(file: h5py.File, name: str, last: int, stride: int) -> h5py.Dataset:
    """An axis that counts from 0 to `last`."""
    axis = file.create_dataset(name, (last // stride + 1,), np.int64)
    for first in range(0, len(axis), _ROWS_AT_ONCE):
        end = min(first + _ROWS_AT_ONCE, len(axis))
        axis[first:end] = np.arange(first, end) * stride
    axis.make_scale(name)
    return axis


def _is_wide(name: str, array: Array) -> bool:
    """Whether H5MD gets only the first three coordinates. The root of the file has them all."""
    return name in _VECTORS and array.shape[-1] > 3


def _in_space(name: str, array: Array) -> Array:
    if name not in _VECTORS or _is_wide(name, array):
        return array
    return np.pad(array, [(0, 0)] * (array.ndim - 1) + [(0, 3 - array.shape[-1])])


def read_frames(file: h5py.File, name: str, frames: slice | int = slice(None)) -> Array:
    """Some frames of a recorded array, in the model's own number of dimensions."""
    values: Array = file[name][frames]
    return values[..., : file.attrs["dimensions"]] if name in _VECTORS else values


def recorded_names(file: h5py.File) -> list[str]:
    """The arrays that each frame holds."""
    return [name for name in file if "/".join(_element(name)) in file["particles"]]


def measure_names(file: h5py.File) -> list[str]:
    """The measures that each step has."""
    return [name for name in file if name in file.get("observables", ())]


def final_state(file: h5py.File) -> State:
    """The state after the last step, whether that was recorded or not."""
    return {name: dataset[...] for name, dataset in file["state"].items()}


def last_step(path: Path) -> int:
    """The step at which a finished run ended."""
    with hdf.reading(path) as file:
        return len(file["step"]) - 1


def read_end(path: Path) -> Segment:
    """An empty segment at the end of a finished run, to go on from."""
    with hdf.reading(path) as file:
        return Segment(len(file["step"]), len(file["step"]) - 1, {}, {}, final_state(file))


def read_segments(path: Path, every: int) -> Iterator[Segment]:
    """A finished run as segments again. Each has the final state."""
    with hdf.reading(path) as file:
        names, total, state = recorded_names(file), len(file["step"]), final_state(file)
        per_step = sum(file[name].nbytes for name in names + measure_names(file)) / total
        length = math.ceil(SEGMENT_BYTES / per_step)
        for first in range(0, total, length):
            end = min(first + length, total)
            span = slice(math.ceil(first / every), math.ceil(end / every))
            frames = {name: read_frames(file, name, span) for name in names}
            measures = {name: file[name][first:end] for name in measure_names(file)}
            yield Segment(first, end - 1, frames, measures, state)
