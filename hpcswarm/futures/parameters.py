"""What a user sets. The defaults are those of Charlesworth (2019), chapter 3."""

import re
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from hpcswarm.parameters import Parameters, Seeded

Measure = Literal["paths", "end-states", "path-entropy", "end-entropy", "difference"]
Distance = Literal["euclidean", "path"]


class Outlook(Seeded):
    """How the freedom of a graph's nodes is measured."""

    measure: Measure = Field("paths", description="What the walk climbs.")
    horizon: int = Field(10, ge=0, le=10**6, description="Steps into the future.")
    samples: int | None = Field(
        None, ge=2, le=10**7, description="Estimate the difference from so many walks per node."
    )
    distance: Distance | None = Field(
        None, description="What the difference averages; by default euclidean on a map."
    )

    @model_validator(mode="after")
    def _check_measure(self) -> Self:
        for name, value in (("samples", self.samples), ("distance", self.distance)):
            if value and self.measure != "difference":
                raise ValueError(f"{name} = {value}: this applies only to the measure difference")
        return self


class Maze(Seeded):
    """A square maze whose exit leads into a reservoir of freedom."""

    measure: Measure = Field("paths", description="What the walk climbs.")
    side: int = Field(20, ge=2, le=500, description="Cells along the maze's side.")
    reservoir: Literal["open", "periodic", "complete"] = Field(
        "open", description="A square lattice, a periodic one, or nodes that are all joined."
    )
    reservoir_size: int = Field(
        50, ge=3, le=2000, description="The lattice's side, or the number of joined nodes."
    )
    gate: Literal["corner", "centre"] = Field(
        "corner", description="Where the exit joins the reservoir."
    )
    max_horizon: int | None = Field(
        None,
        ge=1,
        le=10**6,
        description="Give up beyond this; by default at 100 × side, or for path-entropy at "
        "100 × side².",
    )

    @property
    def last_horizon(self) -> int:
        """The longest horizon that is tried."""
        power = 2 if self.measure == "path-entropy" else 1
        return self.max_horizon or min(int(100 * self.side**power), 10**6)


class Precision(Parameters):
    """When the Blahut-Arimoto iteration ends."""

    tolerance: float = Field(1e-9, ge=1e-13, le=1, description="The greatest error, in bits.")
    max_iterations: int = Field(
        10**6, ge=1, le=10**12, description="Refuse a tolerance that needs more than these."
    )


class Foresight(Parameters):
    """How far empowerment looks ahead."""

    horizon: int = Field(1, ge=0, le=10**6, description="Actions in a sequence.")


class Choice(Parameters):
    """How the states that actions lead to are measured."""

    measure: Literal["path-entropy", "end-entropy"] = Field(
        "path-entropy", description="The entropy of uniform actions after the first."
    )
    horizon: int = Field(10, ge=0, le=10**6, description="Actions after the first.")


class Moves(Parameters):
    """How a graph's edges become actions."""

    stay: bool = Field(False, description="Add an action that stays put.")
    failure: float = Field(0, ge=0, le=1, description="The chance that a move stays put instead.")


class Diffusion(Seeded):
    """The futures of a diffusing particle, and how its entropic force moves it."""

    horizon: float = Field(0.05, ge=1e-100, le=1e100, description="Duration τ of a future path.")
    diffusivity: float = Field(1, ge=1e-100, le=1e100, description="D of the future paths.")
    temperature: float = Field(1, gt=0, le=1e100, description="T_c, to which the force is scaled.")
    path_steps: int = Field(50, ge=1, le=10**4, description="Gaussian steps in a path.")
    samples: int = Field(20_000, ge=2, le=10**9, description="Paths per force.")


class Drift(Diffusion):
    """A particle that follows its force."""

    mobility: float = Field(0.005, gt=0, description="A move is this times the force.")
    moves: int = Field(100, ge=0, le=10**7, description="Moves in all.")


class Box(Drift):
    """A particle that drifts in a box with a corner at 0."""

    position: str = Field("0.1", description="Where it starts: a number for each axis, as X,Y.")
    sides: str = Field("1", description="The box's side, or one for each axis.")

    @field_validator("position", "sides", mode="before")
    @classmethod
    def _as_text(cls, value: Any) -> str:
        try:
            numbers = [float(word) for word in re.findall(r"[^\s,()[\]]+", str(value))]
        except ValueError:
            numbers = []
        if not numbers or not all(number > 0 for number in numbers):
            raise ValueError("must be a positive number for each axis, as in 0.1,0.2")
        return ",".join(map(str, numbers))

    @property
    def places(self) -> list[list[float]]:
        """The position and the sides."""
        return [[float(x) for x in text.split(",")] for text in (self.position, self.sides)]

    @property
    def drift(self) -> dict[str, Any]:
        """The other settings."""
        return self.model_dump(include=set(Drift.model_fields))


class Valuation(Parameters):
    """How a state of the lava game is valued."""

    horizon: int = Field(4, ge=1, le=6, description="Random steps τ behind a value.")
    rollouts: int = Field(200, ge=2, le=10**5, description="Futures behind a sampled value.")
    waiting: bool = Field(True, description="true or false: a random step may be to wait.")


class Game(Valuation, Seeded):
    """How the agent plays the lava game."""

    value: Literal["exact", "sampled", "network"] = Field(
        "exact", description="Where the values of states come from."
    )
    sequences: int = Field(20_000, ge=1, le=10**7, description="Random sequences per search.")
    length: int = Field(15, ge=1, le=1000, description="Moves in a sequence.")
    steps: int = Field(50, ge=0, le=10**4, description="Steps before the lava comes.")


class Schooling(Valuation, Seeded):
    """How the value network is trained. The thesis has 5 million states and 100 epochs."""

    states: int = Field(10**6, ge=1000, le=10**8, description="Random states to learn from.")
    epochs: int = Field(10, ge=1, le=10**4, description="Passes over them.")
