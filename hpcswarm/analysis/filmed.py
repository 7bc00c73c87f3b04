"""Tracks from arrays and tables of positions, as tracking programs write them."""

import unicodedata
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from hpcswarm.analysis.measures import unit_vectors
from hpcswarm.analysis.periodic import Box, shortest, wrapped
from hpcswarm.analysis.timelines import timeline
from hpcswarm.analysis.tracks import Frame, Species, Tracks
from hpcswarm.errors import InputError
from hpcswarm.numerics.arrays import Array, Floats, Integers
from hpcswarm.tables import named_columns, read_columns
from hpcswarm.tables.binary import decoding
from hpcswarm.tables.columns import LARGEST

_SIDE, _SPEEDS = "periodic side", ("vx", "vy", "vz")
_NO_ARRAY = (
    "is not a plain array, and a pickle could run code: save only the positions, as in "
    "numpy.save(name, data['trajectories'])"
)


def from_array(positions: ArrayLike, fps: float = 1, side: float | None = None) -> Tracks:
    """From positions of the shape (frames, agents, 2 or 3), with NaN for what is missing.

    `side` is that of a periodic box.
    """
    array = np.asarray(positions)
    if isinstance(positions, np.ma.MaskedArray):
        array = np.where(np.ma.getmaskarray(positions), np.nan, array)
    return _from_rows(lambda: array, "the array", fps, side)


def from_file(path: Path, fps: float | None = None, side: float | None = None) -> Tracks:
    """From a .npy file like `from_array`'s positions, or from a table."""
    if path.suffix.lower() != ".npy":
        return _from_table(path, fps, side)

    def mapped() -> Array:
        # Mapping it anew for each read lets go of the pages of the last.
        with decoding(path, _NO_ARRAY):
            return np.lib.format.open_memmap(path, mode="r")

    return _from_rows(mapped, str(path), fps or 1, side)


def _from_rows(source: Callable[[], Array], name: str, fps: float, side: float | None) -> Tracks:
    shape, kind = source().shape, source().dtype
    if len(shape) != 3 or shape[2] not in (2, 3) or 0 in shape or kind.kind not in "iuf":
        raise InputError(f"{name} is {kind} {shape}: give numbers of (frames, agents, 2 or 3)")

    dimensions = 3 if shape[2] == 3 and _varies(source()[k, :, 2] for k in range(shape[0])) else 2
    box = (side,) * dimensions if side else None

    def read(indices: range) -> list[Frame]:
        around = np.add.outer([-1, 0, 1], np.array(indices))
        rows = source()[around.clip(0, shape[0] - 1), :, :dimensions].astype(np.float64)
        rows[(around < 0) | (around >= shape[0])] = np.nan
        rows[~np.isfinite(rows).all(axis=-1)] = np.nan
        for at in np.argwhere(abs(rows) > LARGEST)[:1]:
            raise InputError(
                f"frame {around[*at[:2]]} has the coordinate {rows[*at]:g}: write NaN for a gap"
            )
        gap = np.array(1 / fps)
        velocities = _velocities(rows[0], rows[1], rows[2], (gap, gap), box)
        return list(map(_frame_of, indices, wrapped(rows[1], box), velocities))

    return Tracks(np.arange(shape[0]), shape[1], dimensions, read, box=box)


def _from_table(path: Path, fps: float | None, side: float | None) -> Tracks:
    names, optional = ("id", "x", "y"), ["frame", "time", "z", "species", _SIDE]
    # Frames far apart cannot tell how often a box was crossed, so `export` writes velocities.
    optional += _SPEEDS if _SIDE in named_columns(path, names, optional) else ()
    columns = read_columns(
        path, names, optional=optional, labels=["id", "species"], gaps=[*"xyz", *_SPEEDS]
    )
    numbers, timed, frames = timeline(path, columns, fps)
    times = numbers if timed is None else timed
    labels, ids = _identities(path, columns.pop("id"), frames)
    dimensions = 3 if "z" in columns and _varies([columns["z"]]) else 2
    positions = np.stack([columns[axis] for axis in "xyz"[:dimensions]], axis=1)
    positions[np.isnan(positions).any(axis=1)] = np.nan
    if _SIDE in columns and not side:
        if np.ptp(columns[_SIDE]) or columns[_SIDE][0] <= 0:
            raise InputError(f"{path}: {_SIDE} must be one positive number; or give --box")
        side = float(columns[_SIDE][0])
    box = (side,) * dimensions if side else None
    stated, speeds = None, _SPEEDS[:dimensions]
    if columns.keys() >= set(speeds) and not (fps and "time" in columns):
        stated = np.stack([columns[name] for name in speeds], axis=1) * (fps or 1)
    species, kinds = _species(columns["species"]) if "species" in columns else ([], ids * 0)

    keys = frames * len(labels) + ids
    order = np.argsort(keys)
    keys, positions, kinds = keys[order], wrapped(positions[order], box), kinds[order]
    for key in keys[1:][np.diff(keys) == 0][:1]:
        frame, agent = divmod(key, len(labels))
        raise InputError(
            f"{path}: id {str(labels[agent])!r} is twice in frame {numbers[frame]}; "
            "give one row per agent and frame"
        )
    intervals = np.concatenate([[np.nan], np.diff(times), [np.nan]])
    # Across frames that are missing altogether, a velocity would be a guess.
    intervals[1:-1][
        np.diff(numbers) > 1.5 * np.median(np.diff(numbers) if len(numbers) > 1 else 1)
    ] = np.nan

    def read_one(index: int) -> Frame:
        first, last = np.searchsorted(keys, [index * len(labels), (index + 1) * len(labels)])
        wanted = np.add.outer([-len(labels), len(labels)], keys[first:last])
        rows = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        before, after = np.where((keys[rows] == wanted)[..., None], positions[rows], np.nan)
        now, gaps = positions[first:last], (intervals[index], intervals[index + 1])
        velocities = (
            _velocities(before, now, after, gaps, box)
            if stated is None
            else stated[order[first:last]]
        )
        own = keys[first:last] % len(labels), kinds[first:last]
        return _frame_of(int(numbers[index]), now, velocities, own)

    return Tracks(
        numbers,
        len(labels),
        dimensions,
        lambda at: [*map(read_one, at)],
        labels=labels,
        times=timed,
        box=box,
        species=species,
    )


def _varies(heights: Iterable[Array]) -> bool:
    """Trackers write a z for flat data too."""
    seen: set[float] = set()
    for batch in heights:
        seen.update(np.unique(batch[np.isfinite(batch)])[:2].tolist())
        if len(seen) > 1:
            return True
    return False


def _identities(path: Path, given: Array, frames: Integers) -> tuple[Array, Integers]:
    """The distinct ids in order, numerical if they are numbers, and each row's place among them."""
    labels, ids = np.unique(given, return_inverse=True)
    if labels[0] == "":
        raise InputError(f"{path}: a row has no id; give every row one")
    try:
        # A spreadsheet may have written 7 here and 7.0 there.
        numeric, merged = np.unique(labels.astype(np.float64), return_inverse=True)
    except ValueError:
        # Names that are spelt alike are one agent's, unless they meet in a frame.
        _, firsts, merged = np.unique(_folded(labels), return_index=True, return_inverse=True)
        meet = len(firsts) == len(labels) or len(
            np.unique(frames * len(labels) + merged[ids])
        ) < len(ids)
        return (labels, ids) if meet else (labels[firsts], merged[ids])
    whole = np.isfinite(numeric).all() and not (numeric % 1).any() and abs(numeric).max() < 2**53
    return (numeric.astype(np.int64), merged[ids]) if whole else (labels, ids)


def _species(given: Array) -> tuple[list[Species], Integers]:
    """The distinct species, whatever their case, and each row's place among them."""
    names, kinds = np.unique(given, return_inverse=True)
    try:
        numbers, merged = np.unique(
            np.strings.replace(names, ",", ".").astype(np.float64), return_inverse=True
        )
        return [Species(f"{number:.15g}") for number in numbers], merged[kinds]
    except ValueError:
        _, firsts, merged = np.unique(_folded(names), return_index=True, return_inverse=True)
        return [Species(str(name)) for name in names[firsts]], merged[kinds]


def _folded(names: Array) -> list[str]:
    return [unicodedata.normalize("NFKC", name).casefold().rstrip(".") for name in names]


def _velocities(
    before: Floats, now: Floats, after: Floats, gaps: tuple[Array, Array], box: Box
) -> Floats:
    """Central differences, or one-sided ones where the position before or after is NaN."""
    if box:
        before, after = now + shortest(before - now, box), now + shortest(after - now, box)
    behind, ahead = (now - before) / gaps[0], (after - now) / gaps[1]
    central = (after - before) / (gaps[0] + gaps[1])
    return np.where(np.isnan(central), np.where(np.isnan(ahead), behind, ahead), central)


def _frame_of(
    number: int, positions: Floats, velocities: Floats, own: tuple[Integers, Integers] | None = None
) -> Frame:
    """A filmed frame, without the agents whose position is missing. `own` is ids and species."""
    present = np.isfinite(positions).all(axis=1)
    ids, species = own or (np.arange(len(positions)), np.zeros(len(positions), np.int64))
    moving = velocities[present]
    return Frame(
        number, ids[present], positions[present], moving, unit_vectors(moving), species[present]
    )
