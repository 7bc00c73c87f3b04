"""The flock's parameters. The defaults are those of Charlesworth (2019), §4.1."""

from __future__ import annotations

import math
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from hpcswarm.errors import InputError
from hpcswarm.flock.perturbations.parameters import Perturbations
from hpcswarm.flock.rules import LONGEST
from hpcswarm.flock.steering.parameters import Steering
from hpcswarm.model import Line, Model, Spread, State
from hpcswarm.parameters import Parameters


class Flock(Perturbations, Steering, Model):
    """Agents that maximise the variety of their future visual states."""

    name = "flock"

    agents: int = Field(50, ge=1, le=1_000_000, description="Number of agents.")
    box: float | None = Field(
        None,
        gt=0,
        description="Side of the starting square or cube; by default 100·R·√(agents/50), "
        "or 5.5·R·∛agents.",
    )
    spread: float | None = Field(
        None,
        ge=0,
        le=360,
        description="Deviation of the first headings, in degrees; by default turn.",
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
        if self.decide == "network" and (self.dim == 3 or self.is_perturbed):
            raise InputError(
                "decide = network: a network knows only an unperturbed flock in the plane"
            )
        return self

    @model_validator(mode="after")
    def _check_course(self) -> Self:
        self.refuse_unless(self.dim == 2, "dim is 2", "path", "goal", "walls")
        return self

    @model_validator(mode="after")
    def _check_box(self) -> Self:
        if self.box and self.box > LONGEST * self.radius:
            raise ValueError(f"box = {self.box:g}: must be at most {LONGEST:g} radii")
        return self

    @property
    def recorded(self) -> tuple[str, ...]:  # type: ignore[override]
        names = ["position", "velocity", "heading", "move"]
        if self.dim == 3:
            names.append("elevation")
        if self.has_species:
            names.append("species")
        if self.predators:
            names += ["present", "predator_position", "predator_velocity"]
        return tuple(names)

    @property
    def measures(self) -> tuple[str, ...]:  # type: ignore[override]
        extras = {"catches": self.predators, "bumps": self.has_solids, "alignment": self.leaders}
        used = [name for name, is_used in extras.items() if is_used]
        return "order", "opacity", "density", "main_fraction", *used

    @property
    def start_columns(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("x", "y", "heading") if self.dim == 2 else ("x", "y", "z", "heading", "elevation")

    @property
    def start_extras(self) -> tuple[str, ...]:  # type: ignore[override]
        """The plane looks for heights, so as not to take a table in space for a flat one."""
        return ("z",) if self.dim == 2 else ()

    def first_state(self, seed: int, start: State | None) -> State:
        from hpcswarm.flock import starting

        return starting.first_state(self, seed, start)

    def step(self, state: State, step: int, seed: int, spread: Spread) -> State:
        from hpcswarm.flock import flight

        return flight.step(self, state, step, seed, spread)

    def measure(self, state: State) -> tuple[float, ...]:
        from hpcswarm.flock import flight

        return flight.measure(self, state)

    def outcome(self, state: State) -> dict[str, Any]:
        from hpcswarm.flock.steering import helm

        caught = {"caught": int((~state["present"]).sum())} if self.predators else {}
        return helm.outcome(self, state) | caught

    def is_over(self, state: State) -> bool:
        """Whether the route has met a dead end, or all agents have been caught."""
        return super().is_over(state) or bool(self.predators and not state["present"].any())

    def telling_step(self, state: State) -> int | None:
        is_hunted = self.predators and state["present"].any()
        return self.attack_step + 2 * self.longest_horizon if is_hunted else None

    def predator_size(self) -> float:
        return float(self.predator_radius or 3 * self.radius)

    def scenery(self, state: State) -> list[Line]:
        from hpcswarm.flock.perturbations import solids
        from hpcswarm.flock.steering import helm

        return helm.scenery(self, state) + solids.scenery(self, state)

    def check(self) -> None:
        if self.user_code():
            from hpcswarm.flock import custom

            custom.check(self)
            if len({len(rules.move_names) for rules in self.rules_by_species}) > 1:
                raise InputError(f"{self.actions} must give each subgroup as many moves")
        if self.has_course:
            from hpcswarm.flock.steering import helm

            helm.check(self)
        if self.obstacles:
            from hpcswarm.flock.perturbations import solids

            solids.read_obstacles(self)
        if self.uses_network:
            from hpcswarm.flock.mimic import pilot

            pilot.network_of(self)

    def work(self) -> float:
        if self.decide == "network":
            return 20 * self.agents * (self.agents + 40)
        # Besides its pairs, a pose costs about as much as looking at 40 more agents.
        poses = max(rules.poses for rules in self.rules_by_species)
        return poses * self.agents * (self.agents + 40) * (1 if self.dim == 2 else 2)

    def memory(self) -> float:
        fixed = 0 if self.dim == 2 else 2e6 + 200 * self.resolution**2
        if self.score == "continuous" and self.dim == 2:
            per_pose = 700 + 24 * min(2.0 * self.agents, 60 * self.agents**0.4)
        elif ":" in self.score:
            per_pose = 400 + 3 * self.sensors
        else:
            per_pose = 300 + self.sensors / 4
        per_agent = (
            2000 + 50 * self.horizon + (50 * self.samples if self.actions == "sampled" else 0)
        )
        poses = max(rules.poses for rules in self.rules_by_species)
        return fixed + poses * per_pose * (self.dim - 1) + self.agents * per_agent

    def link_distance(self) -> float:
        # Twenty times the mean semi-axis: larger bodies keep farther apart.
        return 10 * (1 + self.elongation) * self.radius

    def starting_from(self, start: State) -> Self:
        if not (found := len(start["position"])):
            raise InputError("nobody is present in the start: choose an earlier start_frame")
        heights = start["position"][..., 2:]
        if self.dim == 2 and start["position"].ndim == 2 and (heights != heights[0]).any():
            raise InputError("the start is in space: set dim to 3")
        if "agents" in self.model_fields_set and self.agents != found:
            raise InputError(f"agents = {self.agents}: the start has {found}; leave agents out")
        for name, value in (("box", self.box), ("spread", self.spread)):
            if value is not None:
                raise InputError(
                    f"{name} = {value:g}: this has no effect with a start; leave it out"
                )
        return self.replace(agents=found)

    @property
    def side(self) -> float:
        """That of the box which the agents start in."""
        if self.dim == 2:
            return self.box or 100 * self.radius * math.sqrt(self.agents / 50)
        # Rounded, since a cube root's last bit depends on the CPU.
        return self.box or 5.5 * self.radius * round(math.cbrt(self.agents), 3)

    @property
    def uses_network(self) -> bool:
        """Whether a network chooses the moves or predicts them."""
        return "network" in (self.decide, self.predictor)

    @property
    def is_replayable(self) -> bool:
        """Whether a frame alone gives the decisions again, without running a user's code."""
        return not (self.user_code() or self.uses_network or self.is_steered)


class Iteration(Parameters):
    """When the search for a self-consistent order ends."""

    iterations: int = Field(10, ge=1, le=1000, description="The most runs to make.")
    tolerance: float = Field(
        0.001, ge=0, le=1, description="Stop once a run's order is this close to its target."
    )
