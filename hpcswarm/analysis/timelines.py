"""From a table's frame or time column to frames."""

from pathlib import Path

import numpy as np

from hpcswarm.errors import InputError
from hpcswarm.numerics.arrays import Array, Floats, Integers


def timeline(
    path: Path, columns: dict[str, Array], fps: float | None
) -> tuple[Integers, Floats | None, Integers]:
    """Each frame's number, its time if that is known, and each row's frame."""
    if "frame" not in columns and "time" not in columns:
        raise InputError(f"{path}: the header needs a column named frame or time")
    if "frame" not in columns:
        if fps:
            raise InputError(f"fps = {fps}: {path} has times of its own; leave it out")
        return _from_times(path, columns["time"], columns["id"])
    values, firsts, frames = np.unique(columns["frame"], return_index=True, return_inverse=True)
    for value in values[values % 1 > 0][:1]:
        raise InputError(f"{path}: frame {value} is not whole; name the column time")
    numbers = _whole(path, values)
    if fps or "time" not in columns:
        return numbers, values / fps if fps else None, frames
    times = _evened(numbers, columns["time"][firsts])
    if (np.diff(times) <= 0).any():
        raise InputError(f"{path}: its times do not rise with its frames; give --fps")
    return numbers, times, frames


def _from_times(path: Path, stamps: Floats, ids: Array) -> tuple[Integers, Floats, Integers]:
    """Stamps that lie much closer than an agent's own belong to one frame."""
    order = np.lexsort((stamps, ids))
    own_steps = np.diff(stamps[order])[ids[order][1:] == ids[order][:-1]]
    own_steps = own_steps[own_steps > 0]
    usual = float(np.median(own_steps)) if len(own_steps) else 0.0
    values, rows = np.unique(stamps, return_inverse=True)
    begins = np.append(True, np.diff(values) > usual / 5)
    times, frames = values[begins], (np.cumsum(begins) - 1)[rows]
    steps = np.diff(times)
    spread = (stamps - times[frames]).max()
    if len(steps) and (not usual or spread > usual / 2 or np.median(steps) < 0.7 * usual):
        raise InputError(f"{path}: the agents' times differ; resample them to common frames")
    skipped = np.rint(steps / (usual or 1)).clip(min=1)
    # Steps of 0.01, 0.01 and 0.02 may be 75 frames a second as well as 100 with gaps.
    is_coarse = usual and np.isclose(np.log10(usual), np.rint(np.log10(usual)), atol=1e-6)
    if is_coarse and np.count_nonzero(skipped == 2) > max(len(steps) / 10, 2):
        raise InputError(f"{path}: its times may be rounded, or have gaps; add a frame column")
    numbers = _whole(path, np.concatenate([[0], np.cumsum(skipped)]))
    return numbers, _evened(numbers, times), frames


def _whole(path: Path, numbers: Floats) -> Integers:
    if not (farthest := abs(numbers).max()) < 2**53:
        raise InputError(f"{path}: a row lies at frame {farthest:g}; correct its frame or time")
    return numbers.astype(np.int64)


def _evened(numbers: Integers, times: Floats) -> Floats:
    """Times at one frame rate, if they stray from that only as rounding would make them."""
    if len(numbers) < 3:
        return times
    line = np.polynomial.Polynomial.fit(numbers, times - times[0], 1)
    even = np.asarray(line(numbers))
    is_steady = abs(even + times[0] - times).max() < line.deriv()(0) * np.diff(numbers).min()
    return even + times[0] if is_steady else times
