"""The flock's parameters. The defaults are those of Charlesworth (2019), §4.1."""

from __future__ import annotations

import math
from typing import Literal, Self

from pydantic import Field, model_validator

from hpcswarm.errors import InputError
from hpcswarm.model import Model, Spread, State
from hpcswarm.parameters import Parameters

MOVES = ("right", "left", "slow", "steady", "fast")
"""The columns of the scores, and the meaning of a recorded move."""

LONGEST = 1e12
"""The limit on lengths and coordinates, in radii. There, float64 resolves 1e-4 of a radius."""


class Rules(Parameters):
    """How an agent scores its moves."""

    horizon: int = Field(4, ge=1, le=12, description="Steps that an agent looks ahead.")
    score: Literal["count", "continuous", "entropy"] = Field(
        "count", description="How the variety of future views is scored."
    )
    speed: float = Field(10, gt=0, description="Distance of a steady or turning move.")
    speed_change: float = Field(2, ge=0, description="Added by a fast move, taken by a slow one.")
    turn: float = Field(15, ge=0, le=180, description="Angle of a turning move, in degrees.")
    radius: float = Field(1, ge=1e-30, le=1e30, description="Radius R of an agent's disc.")
    sensors: int = Field(40, ge=1, le=4096, description="Sensors round an agent.")
    threshold: float = Field(
        0.5, ge=0, lt=1, description="A sensor is on when more than this part is covered."
    )
    half_width: Literal["atan", "tangent"] = Field(
        "atan", description="A disc at distance d covers atan(R/d) each side, or asin(R/d)."
    )
    collisions: Literal["swept", "endpoint", "none"] = Field(
        "swept", description="Where along a move a collision ends a future."
    )

    @model_validator(mode="after")
    def _check_speeds(self) -> Self:
        if self.speed_change > self.speed:
            raise ValueError(
                f"speed_change = {self.speed_change:g}: must be at most the speed, {self.speed:g}"
            )
        if not 1e-6 <= self.speed / self.radius <= 1e6:
            raise ValueError(f"speed = {self.speed:g}: must be between 1e-6 and 1e6 radii")
        return self

    @property
    def moves(self) -> tuple[tuple[float, float], ...]:
        """The turn in radians and the distance of each of `MOVES`."""
        turn, speed, change = math.radians(self.turn), self.speed, self.speed_change
        return (-turn, speed), (turn, speed), (0, speed - change), (0, speed), (0, speed + change)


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
