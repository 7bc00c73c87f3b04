"""The thesis's classes of outcome (§5.4.5.2), which it assigned by eye, as measurements."""

import math

import numpy as np

from hpcswarm.analysis.groups import group_labels
from hpcswarm.engine.result import Run
from hpcswarm.numerics.arrays import Flags, Floats
from hpcswarm.studies.chemistry._drawing import frames_at

CLASSES = ("0", "3D", "2D+", "2D", "Y")
"""No division; squeezed apart; split from inside, and parting; split and static; shattered."""
EVERY = 20
"""The steps between frames that `outcome` needs."""

_SETTLING, _PARTING = 100 // EVERY, 300 // EVERY
_APART, _OUTSIDE = 300.0, 0.7


def outcome(run: Run) -> dict[str, float]:
    """An observer: `kind`, an index into `CLASSES`, and the measurements that decide it.

    `split_step` is the first with a second piece of a tenth of the yellows. `red_reach` is the
    reds' median distance from the yellows' median, over the yellows' own, halfway to that step.
    `gap` is the distance between the two largest pieces 300 steps after it.
    """
    frames, species = run.frames["position"], run.state["species"]
    yellows, reds = (frames.compress(species == kind, axis=1) for kind in (0, 1))
    groups = [group_labels(frame, run.model.link_distance()) for frame in yellows]
    shares = (
        np.array([np.bincount(labels, minlength=2)[:2] for labels in groups]) / yellows.shape[1]
    )
    last = len(frames) - 1
    # Pieces that meet again at once have not split.
    later = shares[np.minimum(np.arange(len(frames)) + _SETTLING, last)]
    splits = np.flatnonzero((shares[:, 0] < 0.9) & (later[:, 0] < 0.9) & (shares[:, 1] >= 0.1))
    split = int(splits[0]) if len(splits) else last
    halfway = min(max(2, split // 2), last)
    centre = np.median(yellows[halfway], axis=0)
    reach = _spread(reds[halfway], centre) / _spread(yellows[halfway], centre)
    found = {"red_reach": reach, "split_step": math.nan, "gap": math.nan}
    if len(splits):
        parted = yellows[min(split + _PARTING, last)]
        centres = (np.median(parted[groups[split] == k], axis=0) for k in (0, 1))
        found |= {"split_step": split * EVERY, "gap": math.dist(*centres)}

    if shares[last, 0] < 0.25 or later[split].sum() < 0.8:
        kind = "Y"
    elif not len(splits):
        kind = "0"
    elif (
        found["gap"] < _APART and not run.outcome["reds_to_larger"] | run.outcome["reds_to_smaller"]
    ):
        kind = "2D"
    else:
        kind = "3D" if reach > _OUTSIDE else "2D+"
    return found | {"kind": CLASSES.index(kind)}


def _spread(points: Floats, centre: Floats) -> float:
    return float(np.median(np.linalg.norm(points - centre, axis=1)))


def is_of(kinds: Floats, *names: str) -> Flags:
    """Whether each `kind` is one of some classes."""
    return np.isin(kinds, [CLASSES.index(name) for name in names])


def stages(run: Run) -> dict[str, Floats]:
    """An observer: frames from the start to well after the division, and their steps."""
    found, last, every = run.outcome, run.schedule.steps, run.schedule.every
    step = found["division_step"] if found["divided"] else last
    steps = (
        np.rint(np.minimum([0, step / 2, step - 20, step + 20, step + 200], last) / every) * every
    )
    return {"stage_steps": steps, "stages": frames_at(run, steps)}
