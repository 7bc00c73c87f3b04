"""Swarm Chemistry as a model of the engine."""

from __future__ import annotations

import functools
import logging
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from hpcswarm.errors import InputError, unknown
from hpcswarm.model import Model, Spread, State
from hpcswarm.particles import chemistry
from hpcswarm.particles.chemistry.reader import LARGEST, checked, parse_recipe, read_recipe
from hpcswarm.particles.chemistry.recipes import RECIPES, SAYAMAS_MAXIMA, SYMBOLS, Recipe, Species

if TYPE_CHECKING:
    from hpcswarm.analysis.averages import Average

MOST_PARTICLES = 10_000_000

_PER_SPECIES = (*Species._fields, "share")
_parsed = functools.lru_cache(64)(parse_recipe)


class Chemistry(Model):
    """Sayama's Swarm Chemistry: a mixture of species that cohere, align and repel.

    RECIPE is a file, a text or a name that `hpcswarm recipe` lists; by default cell-division.
    """

    model_config = ConfigDict(extra="allow")

    name = "chemistry"
    argument = "recipe"
    numbered = f"{', '.join(_PER_SPECIES)} of a species, from 1 on, as in count_1=500"
    recorded = ("position", "velocity", "species", "present")
    measures = ("population", "mean_speed", "density", "entropy", "kl_divergence")
    unprinted = ("formed", "divided", "fragmented", "reds_to_larger", "reds_to_smaller")
    quick_measures = True
    start_columns = ("x", "y")
    start_extras = ("vx", "vy", "z", "vz", "species")

    recipe: str = Field(
        str(RECIPES["cell-division"]),
        description="A name, a file or a text. The model keeps the text.",
    )
    dim: int = Field(3, ge=2, le=3, description="Dimensions of space.")
    side: float | None = Field(
        None,
        gt=0,
        le=LARGEST,
        description="Side of the starting square or cube; by default the recipe's.",
    )
    switching: float = Field(
        0, ge=0, le=1, description="Chance per step that a particle draws its species anew."
    )
    growth: float = Field(0, ge=0, le=MOST_PARTICLES, description="Mean births per step.")
    capacity: int | None = Field(
        None, ge=1, le=MOST_PARTICLES, description="The population at which growth stops."
    )
    until: Literal["end", "division", "rejoining"] = Field(
        "end", description="Stop early, once the cell has divided or its reds have chosen."
    )

    if TYPE_CHECKING:

        def __init__(self, **values: Any) -> None: ...

    @model_validator(mode="before")
    @classmethod
    def _read(cls, values: dict[str, Any]) -> dict[str, Any]:
        read = {"recipe": str(read_recipe(values["recipe"]))} if "recipe" in values else {}
        for name in values.keys() - cls.model_fields.keys():
            if not re.fullmatch(rf"({'|'.join(_PER_SPECIES)})_[1-9]\d{{0,8}}", name):
                raise _unknown(name)
            read[name] = checked(name, values[name])
        return values | read

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        kinds = len(_parsed(self.recipe).species)
        for name in self.model_extra or ():
            if int(name.rpartition("_")[2]) > kinds:
                raise ValueError(f"{name}: the recipe has {kinds} species, numbered from 1")
        if not 1 <= self.particles <= MOST_PARTICLES:
            raise ValueError(
                f"the recipe has {self.particles:,} particles: give from 1 to {MOST_PARTICLES:,}"
            )
        if self.growth and self.capacity is None:
            raise ValueError(f"growth = {self.growth:g}: give capacity too, at which growth stops")
        if self.slots < self.particles:
            raise ValueError(f"capacity = {self.capacity}: there are {self.particles} at the start")
        if abs(sum(self.shares) - 1) > 1e-9 or min(self.shares) < -1e-9:
            raise ValueError("the species' shares must add up to 1")
        return self

    @functools.cached_property
    def species(self) -> tuple[Species, ...]:
        """The recipe's, changed by any parameters such as `count_1`."""
        return tuple(
            kind._replace(**{name: value for name, value in self._changes(k) if name != "share"})
            for k, kind in enumerate(_parsed(self.recipe).species)
        )

    @functools.cached_property
    def shares(self) -> tuple[float, ...]:
        """The chance of drawing each species. Those not set divide the rest by their counts."""
        given = [dict(self._changes(k)).get("share") for k in range(len(self.species))]
        left = 1 - sum(share or 0 for share in given)
        weights = [kind.count + 1e-300 for kind in self.species]
        whole = sum(weight for weight, share in zip(weights, given, strict=True) if share is None)
        return tuple(
            left * weight / whole if share is None else share
            for weight, share in zip(weights, given, strict=True)
        )

    @property
    def particles(self) -> int:
        """The population at the start."""
        return sum(kind.count for kind in self.species)

    @property
    def slots(self) -> int:
        """The length of the agent axis."""
        return self.capacity or self.particles

    def as_recipe(self) -> Recipe:
        """The recipe with all changes to its species, and with the side in use."""
        base = _parsed(self.recipe)
        return base._replace(species=self.species).with_side(self.side or base.start_side)

    def first_state(self, seed: int, start: State | None) -> State:
        return chemistry.dynamics.first_state(self, seed, start)

    def step(self, state: State, step: int, seed: int, spread: Spread) -> State:
        return chemistry.dynamics.next_state(self, state, step, seed, spread)

    def measure(self, state: State) -> tuple[float, ...]:
        return chemistry.measures.of_state(state)

    def statistics(self, series: Mapping[str, Any], first: int) -> dict[str, Average]:
        return {"speed_spread": chemistry.measures.overall_spread(series["mean_speed"], first)}

    def outcome(self, state: State) -> dict[str, Any]:
        return chemistry.division.verdict(state)

    def is_over(self, state: State) -> bool:
        return self.until != "end" and chemistry.division.has_reached(self.until, state)

    def telling_step(self, state: State) -> int | None:
        return None if self.growth else chemistry.division.detected_at(state)

    def title(self, state: State) -> str:
        counts = " + ".join(str(kind.count) for kind in self.species[:8])
        more = " + ..." * (len(self.species) > 8)
        name = _parsed(self.recipe).name or "chemistry"
        return f"{name}: {counts}{more} particles in {self.dim}D"

    def work(self) -> float:
        # A particle takes up about 7 units along each axis.
        crowd = (min(self.slots, (2 * kind.radius / 7) ** self.dim) for kind in self.species)
        pairs = sum(kind.count * (100 + n) for kind, n in zip(self.species, crowd, strict=True))
        return 50_000 + pairs * self.slots / self.particles

    def memory(self) -> float:
        radii = {kind.radius for kind in self.species}
        return self.slots * (400 + 80 * min(len(radii), 40))

    def check(self) -> None:
        for name in self.model_extra or ():
            if name.startswith("share") and "switching" not in self.model_fields_set:
                raise InputError(f"{name} has no effect without switching; counts set the mixture")
        for number, kind in enumerate(self.species, 1):
            for name, most in SAYAMAS_MAXIMA.items():
                if getattr(kind, name) > most:
                    _warn_once(
                        f"{name}_{number} is above {most}, where Sayama's programs clamp it."
                    )

    def link_distance(self) -> float:
        return max(30.0, 1.5 * self.species[0].radius)

    def species_colours(self) -> list[tuple[float, float, float]]:
        return [kind.colour for kind in self.species]

    def starting_from(self, start: State) -> Self:
        if self.side is not None:
            raise InputError(f"side = {self.side:g}: this has no effect with a start; leave it out")
        implied = chemistry.dynamics.implied_by(self, start)
        for name, value in self.model_dump(include=set(implied), exclude_unset=True).items():
            if value != implied[name]:
                raise InputError(f"{name} = {value}: the start has {implied[name]}; leave it out")
        return self.replace(**implied)

    def _changes(self, index: int) -> list[tuple[str, Any]]:
        extra = self.model_extra or {}
        keys = {name: f"{name}_{index + 1}" for name in _PER_SPECIES}
        return [(name, extra[key]) for name, key in keys.items() if key in extra]


def _unknown(name: str) -> InputError:
    """Suggest a parameter of the species that the user has numbered, also for a symbol like c3."""
    stem, _, number = name.rpartition("_")
    number = number if number.isdigit() and number.strip("0") else "1"
    if stem in SYMBOLS:
        return InputError(f"unknown parameter {name!r}: did you mean '{SYMBOLS[stem]}_{number}'?")
    numbered = [f"{parameter}_{number}" for parameter in _PER_SPECIES]
    return unknown("parameter", name, [*Chemistry.model_fields, *numbered])


@functools.cache
def _warn_once(message: str) -> None:
    logging.getLogger("hpcswarm").warning("%s Here it is used as it is.", message)
