"""The size of a study: what its source ran, and what we run, in words."""

import functools
from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple

from hpcswarm.engine.sweeps.grid import Grid
from hpcswarm.model import Model

_COUNTED = {
    "agents": "agents",
    "particles": "particles",
    "dim": "dimensions",
    "iterations": "iterations",
    "evaluations": "evaluations",
    "steps": "steps",
    "samples": "samples",
}
"""The arguments of a cell that say how large it is."""


class Size(NamedTuple):
    """Each study has one of these, named SIZE.

    Attributes:
        minutes: About how many CPU-minutes `--full` takes.
        published: What the source ran, if it says.
        reached_by: The smaller of our two sizes that is at least that.
    """

    minutes: float
    published: str = ""
    reached_by: Literal["default", "full", "neither"] = "full"

    def is_reached(self, full: bool) -> bool | None:
        """Whether a run has the published size, if there is one."""
        enough = ("default", "full") if full else ("default",)
        return self.reached_by in enough if self.published else None


def in_words(subject: Model | Callable[..., Any], grid: Grid, steps: int) -> str:
    """A sweep, such as "6 points × 2 runs, 50 to 100 agents, 400 steps"."""
    counts: dict[str, Any]
    if isinstance(subject, Model):
        agents = [_agents(subject.replace(**point)) for point in grid.points()]
        counts = {"agents": agents, "steps": [steps]}
    else:
        bound = subject.keywords if isinstance(subject, functools.partial) else {}
        counts = {name: [value] for name, value in bound.items()} | grid.vary
    factors = {"points": grid.size // grid.repeats, "runs": grid.repeats}
    cells = " × ".join(f"{count:,} {noun}" for noun, count in factors.items() if count > 1)
    each = [f"{_span(counts[name])} {noun}" for name, noun in _COUNTED.items() if name in counts]
    return ", ".join([cells or "1 run", *each])


def _agents(model: Model) -> int:
    state = model.first_state(0, None)
    return int(state["present"].sum()) if "present" in state else len(state["position"])


def _span(counts: Iterable[int]) -> str:
    ordered = sorted(set(counts))
    return f"{ordered[0]:,}" + (f" to {ordered[-1]:,}" if len(ordered) > 1 else "")
