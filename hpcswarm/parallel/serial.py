"""Work that stays in the thread that asks for it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hpcswarm.numerics.arrays import Array


def alone(work: Callable[..., Array], count: int, /, *arguments: Any) -> Array:
    """Like `Team.map`, for a run that is itself one share of a map or of a step."""
    return work(np.arange(count), *arguments)
