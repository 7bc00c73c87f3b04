"""The parameters of predators, obstacles, the arena, subgroups, leaders and noise."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from hpcswarm.errors import InputError
from hpcswarm.flock.rules import LONGEST, Rules

MOST_OBSTACLES = 1000
_MOST_SUBGROUPS = 20

# Parameters that count only when another is given. That may be as 0, for a sweep's control.
_NEEDS = {
    "predators": (
        *("chase", "predator_speed", "predator_radius", "predator_turn", "danger_growth"),
        *("attack_step", "attack_angle"),
    ),
    "arena": ("arena_centre",),
    "subgroups": ("subgroup_horizon", "subgroup_speed"),
    "leaders": ("leader_heading", "leader_elevation", "leader_bias"),
}


def numbers_in(value: Any) -> list[float]:
    """The numbers in a text or a sequence, or the one number."""
    if isinstance(value, str):
        value = re.split(r"[\s,]+", value.strip("()[] "))
    elif not isinstance(value, Iterable):
        value = [] if value is None else [value]
    try:
        numbers = [float(item) for item in value]
    except (TypeError, ValueError, OverflowError):
        raise ValueError("must be numbers, with commas or spaces between them") from None
    if not all(abs(number) <= 1e42 for number in numbers):
        raise ValueError("must be finite")
    return numbers


def _as_text(numbers: list[float]) -> str:
    return ",".join(repr(number).removesuffix(".0") for number in numbers)


def _one_or_several(value: Any) -> float | str | None:
    numbers = numbers_in(value)
    return numbers[0] if len(numbers) == 1 else _as_text(numbers) or None


Numbers = Annotated[float | str | None, BeforeValidator(_one_or_several)]
"""One number, which a sweep can vary, or several as text."""


class Perturbations(Rules):
    """The rules, with what researchers perturb a flock with. All are off by default."""

    predators: int = Field(0, ge=0, le=1000, description="Number of predators.")
    chase: Literal["centre", "nearest", "straight"] = Field(
        "centre", description="Whether predators steer for the main swarm, an agent, or not at all."
    )
    predator_speed: float | None = Field(
        None, ge=0, description="Distance that a predator flies in a step; by default 1.5·speed."
    )
    predator_radius: float | None = Field(
        None, gt=0, description="Radius r of a predator, which catches within R + r; by default 3R."
    )
    predator_turn: float | None = Field(
        None, ge=0, le=180, description="A predator's sharpest turn, in degrees; by default turn."
    )
    danger_growth: float | None = Field(
        None, ge=0, description="A future dies within R + r + this·depth of a predator; else 4R."
    )
    attack_step: int = Field(100, ge=0, description="The step at which the predators appear.")
    attack_angle: float = Field(
        0, ge=-360, le=360, description="Degrees left of the flock's heading that they come from."
    )
    obstacles: str | None = Field(
        None, description="Round obstacles, as X,Y,RADIUS;... or a table; in space X,Y,Z,RADIUS."
    )
    arena: Numbers = Field(
        None, description="The radius of a round arena, or the sides X,Y or X,Y,Z of a tank."
    )
    arena_centre: Numbers = Field(None, description="Its centre, X,Y or X,Y,Z; by default 0.")
    subgroups: Numbers = Field(
        None, description="The part of the agents in a subgroup, or in each of several: 0.2,0.1."
    )
    subgroup_horizon: Numbers = Field(None, description="Each subgroup's horizon.")
    subgroup_speed: Numbers = Field(None, description="Each subgroup's speed.")
    leaders: float = Field(0, ge=0, le=1, description="The part of the agents that are informed.")
    leader_heading: float = Field(
        90, ge=-360, le=360, description="The direction that leaders prefer, in degrees from +x."
    )
    leader_elevation: float = Field(
        0, ge=-90, le=90, description="In space, the degrees by which that direction climbs."
    )
    leader_bias: float = Field(
        0.05,
        ge=0,
        le=1e6,
        description="A leader adds this times a move's cosine with that direction to its score, "
        "which it takes as a part of its best.",
    )
    noise: float = Field(
        0, ge=0, le=360, description="Deviation of a random turn after each move, in degrees."
    )
    prediction_error: float = Field(
        0, ge=0, le=360, description="Deviation of the headings that agents read, in degrees."
    )

    @field_validator("obstacles", mode="before")
    @classmethod
    def _file_or_rows(cls, value: Any) -> Any:
        if value is None:
            return None
        if isinstance(value, Path) or _is_file(value):
            return str(value)
        rows = value.strip("; ").split(";") if isinstance(value, str) else value
        if not isinstance(rows, Iterable):
            raise ValueError("must be rows of X,Y,RADIUS, or the name of a table")
        return ";".join(_as_text(numbers_in(row)) for row in rows) or None

    @model_validator(mode="after")
    def _check_perturbations(self) -> Self:
        for needed, names in _NEEDS.items():
            self.refuse_unless(needed in self.model_fields_set, f"{needed} is given", *names)
        self.refuse_unless(self.dim == 3, "dim is 3", "leader_elevation")
        self.refuse_unless(self.chase != "straight", "they chase", "predator_turn")
        for name in ("predator_speed", "predator_radius", "danger_growth"):
            if (getattr(self, name) or 0) > 2e6 * self.radius:
                raise InputError(f"{name} = {getattr(self, name):g}: must be at most 2e6 radii")
        if self.elongation > 1 and self.has_hazards:
            raise InputError("elongation: predators, obstacles and arenas need round agents")
        return self

    @model_validator(mode="after")
    def _check_arena(self) -> Self:
        sizes, centre = numbers_in(self.arena), numbers_in(self.arena_centre)
        axes, longest = ",".join("XYZ"[: self.dim]), LONGEST * self.radius
        if len(sizes) not in (0, 1, self.dim):
            raise InputError(f"arena = {self.arena}: give a radius, or the sides {axes}")
        if not all(4 * self.radius <= size <= longest for size in sizes):
            raise InputError(f"arena = {self.arena}: must be from 4 to {LONGEST:g} radii")
        if centre and (len(centre) != self.dim or max(map(abs, centre)) > longest):
            raise InputError(f"arena_centre = {self.arena_centre}: give {axes}, within 1e12 radii")
        return self

    @model_validator(mode="after")
    def _check_subgroups(self) -> Self:
        parts = numbers_in(self.subgroups)
        total = math.fsum([*parts, self.leaders])
        if len(parts) > _MOST_SUBGROUPS or min(parts, default=0) < 0 or total > 1 + 1e-9:
            raise InputError(
                f"subgroups = {self.subgroups}: give up to {_MOST_SUBGROUPS} parts, which with "
                "the leaders' add up to at most 1"
            )
        for name in ("horizon", "speed"):
            given = getattr(self, f"subgroup_{name}")
            values = numbers_in(given)
            if values and len(values) != len(parts):
                raise InputError(f"subgroup_{name} = {given}: give one for each of the subgroups")
            try:
                for value in values:
                    Rules(**self.model_dump(include=set(Rules.model_fields)) | {name: value})
            except InputError as error:
                raise InputError(f"subgroup_{name} = {given}: then {error}") from None
        return self

    def input_files(self) -> tuple[str, ...]:
        return super().input_files() + ((str(self.obstacles),) if self.obstacles_are_a_file else ())

    @property
    def obstacles_are_a_file(self) -> bool:
        """Whether `obstacles` names a table."""
        return _is_file(self.obstacles)

    @property
    def has_solids(self) -> bool:
        """Whether there is anything to bump into."""
        return bool(self.obstacles or self.arena)

    @property
    def has_hazards(self) -> bool:
        """Whether anything but the other agents ends futures."""
        return bool(self.predators) or self.has_solids

    @property
    def has_species(self) -> bool:
        """Whether some agents decide differently from the rest."""
        return self.subgroups is not None or bool(self.leaders)

    @property
    def is_perturbed(self) -> bool:
        """Whether any decision differs from that by the rules alone."""
        return self.has_hazards or self.has_species or bool(self.prediction_error)

    @property
    def longest_horizon(self) -> int:
        """As far as anybody looks."""
        return max(rules.horizon for rules in self.rules_by_species)

    @property
    def rules_by_species(self) -> list[Self]:
        """The rules of the ordinary agents, of each subgroup, and last of any leaders."""
        if not self.has_species:
            return [self]
        rows = itertools.zip_longest(
            *map(numbers_in, (self.subgroups, self.subgroup_horizon, self.subgroup_speed))
        )
        subgroups = [
            self.model_copy(
                update={"horizon": int(horizon or self.horizon), "speed": speed or self.speed}
            )
            for _, horizon, speed in rows
        ]
        return [self, *subgroups, *[self] * bool(self.leaders)]


def _is_file(value: Any) -> bool:
    return isinstance(value, str) and not re.fullmatch(r"[-+\d.eE\s,;()\[\]]*", value)
