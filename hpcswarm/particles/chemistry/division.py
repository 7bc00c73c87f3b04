"""Has the cell divided? Its yellows are the first species, and its reds the second.

The state's `division` remembers what the samples so far have shown, and `daughter` marks the
larger daughter's yellows with 1 and the smaller one's with 2.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from hpcswarm.analysis.groups import group_labels
from hpcswarm.model import State
from hpcswarm.numerics.arrays import Array, Floats

INTERVAL = 10
"""Steps between samples."""
SAMPLES = 5
"""In how many samples in a row the cell must be in two."""
WAIT, NEAR, FAR = 1000, 30.0, 150.0
"""Within so many steps, the reds must come so near to one daughter and so far from the other."""

_WHOLE, _SECOND, _BOTH = 90, 10, 80
_REDS = ("undecided", "larger", "smaller", "neither")


class _Memory(NamedTuple):
    formed: int = 0
    in_pieces: int = 0
    streak: int = 0
    detected: int = -1
    reds: int = 0
    rejoined: int = -1


def blank_memory(slots: int) -> State:
    """The verdict's part of a first state."""
    return {"division": np.array(_Memory(), np.int64), "daughter": np.zeros(slots, np.int8)}


def watched(state: State, step: int, count: int, link: float) -> State:
    """The state after a sample of its first `count` particles."""
    memory = _Memory(*state["division"].tolist())
    position, species = state["position"][:count], state["species"][:count]
    if memory.reds:
        return state
    if memory.detected < 0:
        yellows = (species == 0).nonzero()[0]
        groups = group_labels(position.take(yellows, axis=0), link)
        first, second = np.bincount(groups, minlength=2)[:2].tolist()
        memory = _after_sample(memory, first, second, len(yellows))
        if memory.streak == SAMPLES:
            daughter = np.zeros_like(state["daughter"])
            daughter[yellows] = np.where(groups < 2, groups + 1, 0)
            state, memory = state | {"daughter": daughter}, memory._replace(detected=step)
    if memory.detected >= 0:
        if choice := _choice_of_reds(position, species == 1, state["daughter"][:count]):
            memory = memory._replace(reds=choice, rejoined=step)
        elif step >= memory.detected + WAIT:
            memory = memory._replace(reds=_REDS.index("neither"))
    return state | {"division": np.array(memory, np.int64)}


def _after_sample(memory: _Memory, first: int, second: int, yellows: int) -> _Memory:
    in_pieces = 100 * (first + second) < _BOTH * yellows
    in_two = memory.formed and 100 * second >= _SECOND * yellows > 0 and not in_pieces
    formed = memory.formed or 100 * first >= _WHOLE * yellows > 0
    return _Memory(int(formed), int(in_pieces), memory.streak + 1 if in_two else 0)


def _choice_of_reds(position: Floats, is_red: Array, daughter: Array) -> int:
    if not is_red.any():
        return 0
    reds = _median(position, is_red)
    if NEAR <= (larger := math.dist(reds, _median(position, daughter == 1))) <= FAR:
        return 0
    smaller = math.dist(reds, _median(position, daughter == 2))
    return 1 if larger < NEAR and smaller > FAR else 2 if smaller < NEAR and larger > FAR else 0


def _median(position: Floats, members: Array) -> list[float]:
    """numpy's own would take longer than a small swarm's step."""
    ranked = np.sort(position.compress(members, axis=0), axis=0)
    below, above = ranked[(len(ranked) - 1) // 2].tolist(), ranked[len(ranked) // 2].tolist()
    return [(low + high) / 2 for low, high in zip(below, above, strict=True)]


def has_reached(stage: str, state: State) -> bool:
    """Whether the "division" has been detected, or the "rejoining" decided."""
    memory = _Memory(*state["division"].tolist())
    return memory.detected >= 0 if stage == "division" else memory.reds > 0


def detected_at(state: State) -> int | None:
    """The step of the last of the samples that showed the division, if there was one."""
    step = _Memory(*state["division"].tolist()).detected
    return step if step >= 0 else None


def verdict(state: State) -> dict[str, Any]:
    """The verdict and where the reds went, in words and as flags. What is not known is NaN."""
    memory = _Memory(*state["division"].tolist())
    divided = memory.detected >= 0
    fragmented = bool(memory.formed and memory.in_pieces and not divided)
    stage = "divided" if divided else "fragmented" if fragmented else "undivided"
    sizes = [int((state["daughter"] == k).sum()) if divided else math.nan for k in (1, 2)]
    return {
        "verdict": stage if memory.formed else "never formed",
        "formed": bool(memory.formed),
        "divided": divided,
        "fragmented": fragmented,
        "division_step": memory.detected - (SAMPLES - 1) * INTERVAL if divided else math.nan,
        "larger": sizes[0],
        "smaller": sizes[1],
        "size_ratio": sizes[0] / sizes[1],
        "reds_joined": _REDS[memory.reds] if divided else None,
        "reds_to_larger": memory.reds == 1,
        "reds_to_smaller": memory.reds == 2,
        "rejoining_step": memory.rejoined if memory.rejoined >= 0 else math.nan,
    }
