"""Swarms and sweeps in other programs' formats."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from hpcswarm.analysis.tracks import Frame, Tracks
from hpcswarm.engine.export import cell_rows, step_rows, write_csv
from hpcswarm.engine.files import output_path, replacing
from hpcswarm.engine.result import Run
from hpcswarm.engine.sweeps.storage import Sweep
from hpcswarm.errors import InputError, import_extra
from hpcswarm.flock.perturbations.geometry import in_space
from hpcswarm.numerics.arrays import Floats, Integers
from hpcswarm.parameters import PathLike
from hpcswarm.swarms import Swarm, open_tracks, opened
from hpcswarm.view.settings import Filming
from hpcswarm.view.snapshot import body_radius


def export(
    source: Swarm | Sweep,
    path: PathLike,
    *,
    measures: bool = False,
    every: int = 1,
    overwrite: bool = False,
) -> None:
    """Write a swarm's frames as .csv, .xyz or .gsd, or a sweep's cells as .csv.

    Args:
        source: A run, a sweep or tracks, or the file of one.
        path: Its ending chooses the format.
        measures: Write a run's measures at each step as .csv, and not its frames.
        every: Take every n-th frame.
        overwrite: Whether to replace `path`.
    """
    target, found, ending = output_path(path, overwrite), opened(source), Path(path).suffix.lower()
    is_table = measures or isinstance(found, Sweep)
    if ending not in ((".csv",) if is_table else (".csv", ".xyz", ".extxyz", ".gsd")):
        raise InputError(f"{path}: end the name in .csv" + ", .xyz or .gsd" * (not is_table))
    if isinstance(found, Sweep):
        write_csv(cell_rows(found), target)
    elif measures and isinstance(found, Run):
        write_csv(step_rows(found), target)
    elif measures:
        raise InputError("only a run has measures of its own: use measure --out")
    else:
        tracks = open_tracks(found)
        frames = tracks.frames(range(0, len(tracks), Filming(every=every).every))
        if ending == ".csv":
            write_csv(_agent_rows(tracks, frames), target)
        else:
            with replacing(target) as draft:
                (_write_gsd if ending == ".gsd" else _write_xyz)(tracks, frames, draft)


def _agent_rows(tracks: Tracks, frames: Iterable[Frame]) -> Iterator[Iterable[Any]]:
    axes, side = "xyz"[: tracks.dimensions], (tracks.box or ())[:1]
    names = np.array(_species_names(tracks))
    yield [
        "frame",
        *["time"] * (tracks.times is not None),
        "id",
        "species",
        *axes,
        *(f"v{axis}" for axis in axes),
        *["periodic_side"] * len(side),
    ]
    for frame in frames:
        ids = frame.ids if tracks.labels is None else tracks.labels[frame.ids]
        columns = (ids, names[frame.species], *frame.positions.T, *frame.velocities.T)
        clock = (
            []
            if tracks.times is None
            else [tracks.times[tracks.numbers.searchsorted(frame.number)]]
        )
        for row in zip(*(column.tolist() for column in columns), strict=True):
            yield [frame.number, *map(float, clock), *row, *side]


def _species_names(tracks: Tracks) -> list[str]:
    return [kind.name for kind in tracks.species] or ["0"]


def _whole_ids(tracks: Tracks, frame: Frame) -> Integers:
    """The source's own ids, unless they are text."""
    labels = tracks.labels
    return labels[frame.ids] if labels is not None and labels.dtype.kind == "i" else frame.ids


def _in_space(vectors: Floats) -> Floats:
    """Neither format has a notion of an unknown velocity."""
    return in_space(np.nan_to_num(vectors))


def _semi_axes(tracks: Tracks) -> list[float]:
    """Those of an elliptical body as an ellipsoid, which lies along x until it is turned."""
    return [body_radius(tracks) * float(axis) for axis in (*tracks.axes, 1)]


def _quaternions(frame: Frame) -> Floats:
    """The turns from x to the headings, as x, y, z and w."""
    halves = np.arctan2(frame.directions[:, 1], frame.directions[:, 0]) / 2
    return np.pad(np.column_stack([np.sin(halves), np.cos(halves)]), [(0, 0), (2, 0)])


def _write_xyz(tracks: Tracks, frames: Iterable[Frame], path: Path) -> None:
    columns = "species:S:1:pos:R:3:velo:R:3:radius:R:1:id:I:1:type:I:1"
    row = "X " + "%r " * 6 + f"{body_radius(tracks)!r} %d %d"
    if is_long := max(tracks.axes) > 1:
        columns += ":aspherical_shape:R:3:orientation:R:4"
        row += "".join(f" {axis!r}" for axis in _semi_axes(tracks)) + " %r" * 4
    space = 'pbc="F F F"'
    if tracks.box:
        lattice = " ".join(map(str, np.diag([*tracks.box, 1.0][:3]).ravel()))
        space = f'pbc="T T {"FT"[tracks.dimensions == 3]}" Lattice="{lattice}"'
    with path.open("w") as file:
        for frame in frames:
            file.write(f"{len(frame.ids)}\nProperties={columns} Time={frame.number} {space}\n")
            vectors = (_in_space(frame.positions), _in_space(frame.velocities))
            turns = [_quaternions(frame)] if is_long else []
            table = np.column_stack([*vectors, _whole_ids(tracks, frame), frame.species, *turns])
            file.writelines(row % tuple(values) + "\n" for values in table.tolist())


def _write_gsd(tracks: Tracks, frames: Iterable[Frame], path: Path) -> None:
    """GSD wants float32 in a box round 0, so each frame is centred, and logs its origin."""
    hoomd, diameter = import_extra("gsd.hoomd", "GSD"), 2 * body_radius(tracks)
    # The library writes names in ASCII only.
    types = [
        f"species {name}".encode("ascii", "backslashreplace").decode()
        for name in _species_names(tracks)
    ]
    with hoomd.open(path, "w") as file:
        for frame in (frame for frame in frames if len(frame.ids)):
            positions, written = _in_space(frame.positions), hoomd.Frame()
            low, high = positions.min(axis=0), positions.max(axis=0)
            origin, sides = (low + high) / 2, high - low
            sides[: tracks.dimensions] += 2 * diameter
            if tracks.box:
                sides = _in_space(np.array([tracks.box]))[0]
                origin = sides / 2
            written.configuration.step = frame.number - min(tracks.numbers[0], 0)
            written.configuration.box = [*sides, 0, 0, 0]
            particles = written.particles
            particles.N, particles.typeid = len(positions), frame.species
            particles.types = types
            # Rounding must not put a particle on the box's upper face.
            inside = np.nextafter(sides.astype(np.float32) / 2, 0)
            particles.position = np.minimum(positions - origin, inside)
            particles.velocity = _in_space(frame.velocities)
            particles.diameter = np.full(len(positions), diameter)
            if max(tracks.axes) > 1:
                shape = {"type": "Ellipsoid"} | dict(zip("abc", _semi_axes(tracks), strict=True))
                particles.type_shapes = [shape] * len(types)
                particles.orientation = np.roll(_quaternions(frame), 1, axis=1)
            written.log = {"origin": origin, "particles/id": _whole_ids(tracks, frame)}
            file.append(written)
