"""The yardstick, a literal program of the flock, and the settled flocks that come with it.

Peers that cannot be installed were timed beside it elsewhere, so it carries their speeds over.
"""

import functools
import os
import runpy
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.tables import Missing
from hpcswarm.numerics.arrays import Floats

_UNIT_THERE = 0.13


def settled(agents: int) -> Floats:
    """A row of x, y and heading for each agent."""
    return np.loadtxt(_folder() / f"flocks/n{agents}.txt")


@functools.cache
def step_seconds(agents: int = 50, horizon: int = 4) -> float:
    """The yardstick's CPU time for a step. In a large flock it is scaled up from some agents."""
    every = max(1, agents**2 // 4000)
    return float(min(_timer()(settled(agents), horizon, every) for _ in range(3 - (every > 1))))


def carried_over(millions_a_second: float) -> float:
    """The seconds here for one item, from a rate on the core where the peers were timed."""
    return step_seconds() / _UNIT_THERE / millions_a_second / 1e6


@functools.cache
def _timer() -> Any:
    return runpy.run_path(str(_folder() / "tools/yardstick.py"))["seconds_per_step"]


def _folder() -> Path:
    if "YARDSTICK" not in os.environ:
        raise Missing("YARDSTICK is not set")
    return Path(os.environ["YARDSTICK"])
