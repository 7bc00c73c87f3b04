"""A search by a particle swarm, as a model for the run loop."""

import os
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from hpcswarm.model import Model, Spread, State
from hpcswarm.parameters import Parameters
from hpcswarm.pso.parameters import HISTORIES, Goals, Rules
from hpcswarm.usercode import located


class Task(Parameters):
    """What to minimise, and where."""

    function: str = Field(
        "rastrigin",
        description="A test function, such as cec2013:12 or sphere, or your own as file.py:name "
        "or module:name.",
    )
    dim: int | None = Field(
        None, ge=1, le=1_000_000, description="Dimensions; by default one per bound, or else 10."
    )
    bounds: str | None = Field(
        None, description="low:high for all coordinates, or for each, as in -5:5,0:1."
    )
    vectorized: Literal["no", "rows", "columns"] = Field(
        "no", description="Whether your function takes a point, points (n, dim) or (dim, n)."
    )
    data: str | None = Field(None, description="A folder with the organisers' CEC2013 files.")

    @field_validator("function")
    @classmethod
    def _locate_function(cls, text: str) -> str:
        return located(text) if _is_users(text) else text.lower()

    @field_validator("data", mode="before")
    @classmethod
    def _locate_data(cls, folder: Any) -> Any:
        is_path = isinstance(folder, str | os.PathLike)
        return os.path.abspath(os.path.expanduser(folder)) if is_path else folder

    @model_validator(mode="after")
    def _check_bounds(self) -> Self:
        count = len(self.pairs)
        if _is_users(self.function) and not count:
            raise ValueError(
                f"function = {self.function}: one of your own needs bounds, as in --bounds=-5:5"
            )
        if count == 1 and self.dim is None:
            raise ValueError(f"bounds = {self.bounds}: give dim too, or a pair for each coordinate")
        if count > 1 and self.dim not in (None, count):
            raise ValueError(f"dim = {self.dim}: there are {count} bounds; leave dim out")
        return self

    @property
    def pairs(self) -> list[tuple[float, float]]:
        """The bounds as they were given: none, one pair for all coordinates, or one for each."""
        texts = [] if self.bounds is None else [pair.split(":") for pair in self.bounds.split(",")]
        try:
            return [(float(low), float(high)) for low, high in texts]
        except ValueError:
            raise ValueError(f"bounds = {self.bounds}: write them as -5:5 or -5:5,0:1") from None

    @property
    def dimensions(self) -> int:
        """The number of coordinates."""
        return self.dim or len(self.pairs) or 10


def _is_users(function: str) -> bool:
    return ":" in function and not function.lower().startswith("cec2013:")


class ParticleSwarm(Goals, Rules, Task, Model):
    """Minimise a function by PSO or CriPS. A step is one iteration."""

    name = "pso"
    recorded = ("position", "velocity", "cost")
    measures = HISTORIES
    averaged = False
    start_columns = ()

    @property
    def preset_name(self) -> str:
        return self.preset or ("tuned" if self.user_code() else "thesis")

    def title(self, state: State) -> str:
        method, function = {"crips": "CriPS", "pso": "PSO"}[self.method], self.function
        return (
            f"{method} ({self.preset_name} preset, {self.settled.particles} particles) on "
            f"{os.path.basename(function)} in {self.dimensions} dimensions"
        )

    def user_code(self) -> tuple[str, ...]:
        return (self.function,) if _is_users(self.function) else ()

    def check(self) -> None:
        from hpcswarm.pso import stepping

        stepping.problem_of(self)

    def first_state(self, seed: int, start: State | None) -> State:
        from hpcswarm.pso import stepping

        return stepping.first_state(self)

    def begin(self, state: State, seed: int, spread: Spread) -> State:
        return self.step(state, 0, seed, spread)

    def step(self, state: State, step: int, seed: int, spread: Spread) -> State:
        from hpcswarm.pso import stepping

        return stepping.step(self, state, step, seed, spread)

    def measure(self, state: State) -> tuple[float, ...]:
        return tuple(state["status"][: len(HISTORIES)])

    def is_over(self, state: State) -> bool:
        from hpcswarm.pso.search import early_ending

        return early_ending(state["status"], self, float(state["bias"])) is not None

    def outcome(self, state: State) -> dict[str, Any]:
        from hpcswarm.pso import stepping

        return stepping.outcome(self, state)

    def work(self) -> float:
        # The run loop costs about as much as moving so many more coordinates.
        return self.settled.particles * self.dimensions + 5000

    def memory(self) -> float:
        return self.memory_in(self.dimensions)
