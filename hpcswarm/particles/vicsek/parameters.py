"""The Vicsek model's parameters."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import Field, model_validator

from hpcswarm.errors import InputError
from hpcswarm.model import Model, Spread, State
from hpcswarm.particles import vicsek

if TYPE_CHECKING:
    from hpcswarm.analysis.averages import Average

MOST_AGENTS, LONGEST = 1_000_000_000, 1e12
_AGENTS, _DENSITY, _NOISE, _NEAREST = 1000, 2.0, 90.0, 6


class Vicsek(Model):
    """Particles of constant speed that align with their neighbours."""

    name = "vicsek"
    recorded = ("position", "velocity")
    measures = ("order",)
    has_bodies, quick_measures = False, True
    start_columns = ("x", "y")
    start_extras = ("heading", "z", "vx", "vy", "vz", "box")

    agents: int | None = Field(
        None,
        ge=1,
        le=MOST_AGENTS,
        description=f"Number of particles; by default {_AGENTS}, or what box and density give.",
    )
    box: float | None = Field(
        None,
        ge=1 / LONGEST,
        le=LONGEST,
        description="Side of the box, or of the start in open space; by default from the density.",
    )
    density: float | None = Field(
        None,
        ge=1 / LONGEST,
        le=LONGEST,
        description=f"Particles per area or volume; by default {_DENSITY:g}.",
    )
    dim: int = Field(2, ge=2, le=3, description="Dimensions of space.")
    boundary: Literal["periodic", "open"] = Field("periodic", description="What bounds space.")
    neighbours: Literal["metric", "nearest", "voronoi"] = Field(
        "metric", description="Those within the radius, the k nearest, or those of touching cells."
    )
    radius: float | None = Field(
        None, ge=1 / LONGEST, le=LONGEST, description="Reach of the metric rule; by default 1."
    )
    k: int | None = Field(
        None, ge=1, le=1000, description=f"How many nearest others count; by default {_NEAREST}."
    )
    speed: float = Field(0.5, ge=1 / LONGEST, le=LONGEST, description="Distance of a step.")
    noise: float | None = Field(
        None,
        ge=0,
        le=360,
        description=f"Full width of the angular noise, in degrees; by default {_NOISE:g}.",
    )
    vectorial_noise: float | None = Field(
        None, ge=0, le=1000, description="Strength η of vectorial noise, in place of angular."
    )
    headings: Literal["random", "aligned"] = Field(
        "random", description="The first headings, unless a start gives them."
    )

    @model_validator(mode="after")
    def _check_choices(self) -> Self:
        if self.agents and self.box and self.density:
            raise ValueError("agents, box and density: give at most two, which decide the third")
        if not 1 <= self.count <= MOST_AGENTS:
            raise ValueError(
                f"box and density give {self.count} agents: that must be from 1 to {MOST_AGENTS}"
            )
        if self.noise is not None and self.vectorial_noise is not None:
            raise ValueError("noise and vectorial_noise: give only one kind of noise")
        for name, rule in (("radius", "metric"), ("k", "nearest")):
            if (value := getattr(self, name)) and self.neighbours != rule:
                raise ValueError(f"{name} = {value:g}: this needs neighbours = {rule}")
        if self.neighbours == "voronoi" and self.dim == 3:
            raise ValueError("neighbours = voronoi: this needs dim = 2; or choose nearest")
        return self

    @property
    def count(self) -> int:
        """The number of particles."""
        if self.box and self.density:
            return round(self.density * math.prod([self.box] * self.dim))
        return self.agents or _AGENTS

    @property
    def side(self) -> float:
        """The side of the box."""
        volume = self.count / (self.density or _DENSITY)
        # A cube root may differ between CPUs in its last bit.
        return self.box or (
            math.sqrt(volume) if self.dim == 2 else float(f"{math.cbrt(volume):.10g}")
        )

    @property
    def reach(self) -> float:
        """The radius of the metric rule."""
        return self.radius or 1.0

    @property
    def nearest(self) -> int:
        """How many others count under the nearest rule."""
        return min(self.k or _NEAREST, self.count - 1)

    @property
    def strength(self) -> float:
        """The literature's η: vectorial noise's length, or angular noise's width in radians."""
        if self.vectorial_noise is not None:
            return self.vectorial_noise
        return math.radians(_NOISE if self.noise is None else self.noise)

    def first_state(self, seed: int, start: State | None) -> State:
        return vicsek.motion.first_state(self, seed, start)

    def step(self, state: State, step: int, seed: int, spread: Spread) -> State:
        return vicsek.motion.step(self, state, step, seed, spread)

    def measure(self, state: State) -> tuple[float, ...]:
        return (vicsek.order.polar_order(state["velocity"], self.speed),)

    def statistics(self, series: Mapping[str, Any], first: int) -> dict[str, Average]:
        return vicsek.order.fluctuations(series["order"], first, self.count)

    def work(self) -> float:
        seen = min(self.count * (3 * self.reach / self.side) ** self.dim, self.count)
        each = {"metric": 25 + seen / 2, "nearest": 150 + 30 * self.nearest, "voronoi": 600}
        return self.count * each[self.neighbours]

    def memory(self) -> float:
        return self.common_memory() + 2e6

    def common_memory(self) -> float:
        return self.count * (90 * self.dim + 100 * (self.neighbours != "metric"))

    def title(self, state: State) -> str:
        space = f"a box of side {self.side:.4g}" if self.periodic_box() else "open space"
        noise = f"vectorial noise {self.strength:g}"
        if self.vectorial_noise is None:
            noise = f"noise {math.degrees(self.strength):g} degrees ({self.strength:.3g} rad)"
        return f"{self.neighbours} Vicsek model of {self.count} particles in {space}, {noise}"

    def link_distance(self) -> float:
        return self.reach if self.neighbours == "metric" else 0.0

    def periodic_box(self) -> tuple[float, ...] | None:
        return (self.side,) * self.dim if self.boundary == "periodic" else None

    def starting_from(self, start: State) -> Self:
        if (position := start["position"]).ndim != 2 or position.shape[1] not in (2, 3):
            raise InputError("the start's position must have the shape (agents, 2 or 3)")
        found, dim = position.shape
        if "box" in start and not 1 / LONGEST <= start["box"][0] <= LONGEST:
            raise InputError(f"the start's box is {start['box'][0]:g}: it must be the box's side")
        if "dim" in self.model_fields_set and self.dim != dim:
            raise InputError(f"dim = {self.dim}: the start has {dim} dimensions; leave dim out")
        if self.agents or (self.box and self.density):
            if (count := self.replace(dim=dim).count) != found:
                raise InputError(f"agents = {count}: the start has {found}; leave agents out")
            sized = self.replace(dim=dim)
        else:
            sized = self.replace(agents=found, dim=dim)
        if self.box or self.density or self.boundary == "open":
            return sized
        if "box" not in start:
            raise InputError("the start does not say how large its box is: give box or density")
        return sized.replace(box=float(start["box"][0]))
