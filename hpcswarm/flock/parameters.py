"""The flock's parameters. The defaults are those of Charlesworth (2019), §4.1."""

from __future__ import annotations

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from hpcswarm.errors import InputError
from hpcswarm.flock.rules import LONGEST
from hpcswarm.flock.steering.parameters import Steering
from hpcswarm.model import Line, Model, Spread, State
from hpcswarm.parameters import Parameters


class Flock(Steering, Model):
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
    decide: Literal["fsm", "network"] = Field(
        "fsm", description="Whether agents search their futures, or do as a network says."
    )

    @model_validator(mode="after")
    def _check_network(self) -> Self:
        if self.network and not self.uses_network:
            raise InputError(
                f"network = {self.network}: set decide or predictor to network, or leave it out"
            )
        if self.decide == "network" and self.is_steered and self.steering == "expectation":
            raise InputError("decide = network: a network expects nothing; set steering to naive")
        if self.decide == "network" and (
            self.actions == "sampled" or self.elongation > 1 or self.blind_spot
        ):
            raise InputError(
                "decide = network: a network sees discs all round, and picks among fixed moves"
            )
        return self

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

    def outcome(self, state: State) -> dict[str, Any]:
        from hpcswarm.flock.steering import helm

        return helm.outcome(self, state)

    def scenery(self, state: State) -> list[Line]:
        from hpcswarm.flock.steering import helm

        return helm.scenery(self, state)

    def check(self) -> None:
        if self.user_code():
            from hpcswarm.flock import custom

            custom.check(self)
        if self.has_course:
            from hpcswarm.flock.steering import helm

            helm.check(self)
        if self.uses_network:
            from hpcswarm.flock.mimic import pilot

            pilot.network_of(self)

    def work(self) -> float:
        if self.decide == "network":
            return 20 * self.agents * (self.agents + 40)
        # Besides its pairs, a pose costs about as much as looking at 40 more agents.
        return self._poses * self.agents * (self.agents + 40)

    def memory(self) -> float:
        if self.score == "continuous":
            per_pose = 700 + 24 * min(2.0 * self.agents, 60 * self.agents**0.4)
        elif ":" in self.score:
            per_pose = 400 + 3 * self.sensors
        else:
            per_pose = 300 + self.sensors / 4
        per_agent = (
            2000 + 50 * self.horizon + (50 * self.samples if self.actions == "sampled" else 0)
        )
        return self._poses * per_pose + self.agents * per_agent

    def link_distance(self) -> float:
        # Twenty times the mean semi-axis: larger bodies keep farther apart.
        return 10 * (1 + self.elongation) * self.radius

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
    def uses_network(self) -> bool:
        """Whether a network chooses the moves or predicts them."""
        return "network" in (self.decide, self.predictor)

    @property
    def is_replayable(self) -> bool:
        """Whether a frame alone gives the decisions again, without running a user's code."""
        return not (self.user_code() or self.uses_network or self.is_steered)

    @property
    def _poses(self) -> float:
        """Roughly how many distinct poses lie within the horizon."""
        if self.actions == "sampled":
            return self.samples * self.roll_outs * self.horizon
        if self.actions != "five":
            from hpcswarm.flock.actions import estimate_poses

            return estimate_poses(self.moves, self.horizon)
        return 3.4 ** (self.horizon + 1)


class Iteration(Parameters):
    """When the search for a self-consistent order ends."""

    iterations: int = Field(10, ge=1, le=1000, description="The most runs to make.")
    tolerance: float = Field(
        0.001, ge=0, le=1, description="Stop once a run's order is this close to its target."
    )
