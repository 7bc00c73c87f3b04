"""The flock's parameters. The defaults are those of Charlesworth (2019), §4.1."""

from __future__ import annotations

from typing import Self

from pydantic import Field, model_validator

from hpcswarm.errors import InputError
from hpcswarm.flock.rules import LONGEST, Rules
from hpcswarm.model import Model, Spread, State


class Flock(Rules, Model):
    """Agents that maximise the variety of their future visual states."""

    name = "flock"
    recorded = ("position", "velocity", "heading", "move")
    measures = ("order", "opacity", "density", "main_fraction")

    agents: int = Field(50, ge=1, le=1_000_000, description="Number of agents.")
    box: float | None = Field(
        None, gt=0, description="Side of the starting square; by default 100·R·√(agents/50)."
    )
    spread: float | None = Field(
        None,
        ge=0,
        le=360,
        description="Deviation of the first headings, in degrees; by default turn.",
    )
    noise: float = Field(
        0, ge=0, le=360, description="Deviation of a random turn after each move, in degrees."
    )

    @model_validator(mode="after")
    def _check_box(self) -> Self:
        if self.box and self.box > LONGEST * self.radius:
            raise ValueError(f"box = {self.box:g}: must be at most {LONGEST:g} radii")
        return self

    def first_state(self, seed: int, start: State | None) -> State:
        from hpcswarm.flock import flight

        return flight.first_state(self, seed, start)

    def step(self, state: State, step: int, seed: int, spread: Spread) -> State:
        from hpcswarm.flock import flight

        return flight.step(self, state, step, seed, spread)

    def measure(self, state: State) -> tuple[float, ...]:
        from hpcswarm.flock import flight

        return flight.measure(self, state)

    def work(self) -> float:
        # Besides its pairs, a pose costs about as much as looking at 40 more agents.
        return self._poses * self.agents * (self.agents + 40)

    def memory(self) -> float:
        if self.score == "continuous":
            per_pose = 700 + 24 * min(2.0 * self.agents, 60 * self.agents**0.4)
        else:
            per_pose = 300 + self.sensors / 4
        return self._poses * per_pose + self.agents * (2000 + 50 * self.horizon)

    def link_distance(self) -> float:
        return 20 * self.radius

    def starting_from(self, start: State) -> Self:
        found = len(start["position"])
        if "agents" in self.model_fields_set and self.agents != found:
            raise InputError(f"agents = {self.agents}: the start has {found}; leave agents out")
        for name, value in (("box", self.box), ("spread", self.spread)):
            if value is not None:
                raise InputError(
                    f"{name} = {value:g}: this has no effect with a start; leave it out"
                )
        return self.replace(agents=found)

    @property
    def _poses(self) -> float:
        """Roughly how many distinct poses lie within the horizon."""
        return 3.4 ** (self.horizon + 1)
