"""A particle swarm's parameters (Erskine 2016, §3.1.1 and §4.3.1)."""

import os
from typing import Any, Literal, NamedTuple, Self

from pydantic import Field, field_validator, model_validator

from hpcswarm.parameters import Parameters
from hpcswarm.usercode import located

Boundary = Literal["none", "penalty", "bounce", None]
Metric = Literal["speed", "centroid", "pairs"]
Squash = Literal["tanh", "linear", "step"]

HISTORIES = (
    "best",
    "omega",
    "alpha1",
    "alpha2",
    "metric",
    "size",
    "gap",
    "improvements",
    "evaluations",
)
"""What can be followed from one iteration to the next."""

_MOST = 1e6


class Preset(NamedTuple):
    """Values for the parameters that a user leaves open. σ is the box's side or its `diagonal`."""

    particles: int
    boundary: Boundary
    omega: float
    alpha1: float
    alpha2: float
    diagonal: bool


# Plain PSO stagnates from where CriPS starts, so it has Clerc's constriction coefficients.
# The tuned CriPS rises to just inside the stable region as it shrinks, and so it converges.
PRESETS = {
    ("thesis", "crips"): Preset(25, "penalty", 0.815, 1.0, 1.0, diagonal=False),
    ("thesis", "pso"): Preset(25, "penalty", 0.7298, 1.49618, 1.49618, diagonal=False),
    ("tuned", "crips"): Preset(32, "bounce", 0.6, 1.8, 1.0, diagonal=True),
    ("tuned", "pso"): Preset(32, "bounce", 0.7298, 1.49618, 1.49618, diagonal=True),
}


class Rules(Parameters):
    """v ← ω·v + α1·r1·(p − x) + α2·r2·(g − x), then x ← x + v.

    CriPS then takes ε·squash(ΔS / 2σ) from each of ω, α1 and α2, where ΔS is the change in the
    swarm's metric. Plain PSO is the same swarm with ε = 0.
    """

    method: Literal["crips", "pso"] = Field(
        "crips", description="CriPS tunes ω, α1 and α2 as it goes; PSO keeps them."
    )
    preset: Literal["thesis", "tuned", None] = Field(
        None,
        description="Defaults for the next six: as published, or tuned to optimise. By default, "
        "thesis for a test function and tuned for your own.",
    )
    particles: int | None = Field(None, ge=1, le=1_000_000, description="Number of particles.")
    omega: float | None = Field(None, ge=-_MOST, le=_MOST, description="Inertia ω.")
    alpha1: float | None = Field(
        None, ge=-_MOST, le=_MOST, description="Pull α1 towards a particle's own best."
    )
    alpha2: float | None = Field(
        None, ge=-_MOST, le=_MOST, description="Pull α2 towards the swarm's best."
    )
    boundary: Boundary = Field(
        None,
        description="Outside the box a particle is evaluated as usual (none), is not evaluated "
        "and flies on (penalty), or stops at the wall and turns back at half speed (bounce).",
    )
    sigma: float | None = Field(None, gt=0, description="CriPS's scale σ of the metric.")
    epsilon: float = Field(1, ge=0, le=_MOST, description="CriPS's largest step ε in a parameter.")
    metric: Metric = Field(
        "speed",
        description="What CriPS watches: the mean speed, distance from the centroid, or "
        "distance between pairs.",
    )
    squash: Squash = Field("tanh", description="How CriPS maps a change in the metric to ±1.")
    velocity_span: float = Field(
        1, ge=0, le=_MOST, description="Range of the first velocities round 0, in box widths."
    )
    limit: float | None = Field(
        None,
        gt=0,
        le=1e140,
        description="A swarm has diverged once a coordinate or velocity exceeds this; by default "
        "1e10 times the largest bound.",
    )

    @property
    def preset_name(self) -> str:
        """The preset that applies."""
        return self.preset or "thesis"

    @property
    def settled(self) -> Preset:
        """The preset, with the user's own values in place."""
        own = {name: getattr(self, name, None) for name in Preset._fields}
        preset = PRESETS[self.preset_name, self.method]
        return preset._replace(**{name: value for name, value in own.items() if value is not None})

    @property
    def weights(self) -> tuple[float, float, float]:
        """ω, α1 and α2 at the start."""
        own = self.settled
        return own.omega, own.alpha1, own.alpha2

    def memory_in(self, dim: int) -> float:
        """An upper estimate of the bytes that a run needs in so many dimensions."""
        return 100.0 * self.settled.particles * (dim + 1)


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
        return located(text) if is_users(text) else text.lower()

    @field_validator("data", mode="before")
    @classmethod
    def _locate_data(cls, folder: Any) -> Any:
        is_path = isinstance(folder, str | os.PathLike)
        return os.path.abspath(os.path.expanduser(folder)) if is_path else folder

    @model_validator(mode="after")
    def _check_task(self) -> Self:
        count = len(self.pairs)
        if is_users(self.function) and not count:
            raise ValueError(
                f"function = {self.function}: one of your own needs bounds, as in --bounds=-5:5"
            )
        if count == 1 and self.dim is None:
            raise ValueError(f"bounds = {self.bounds}: give dim too, or a pair for each coordinate")
        if count > 1 and self.dim not in (None, count):
            raise ValueError(f"dim = {self.dim}: there are {count} bounds; leave dim out")
        if self.data and not self.function.startswith("cec2013:"):
            raise ValueError(f"data = {self.data}: only a CEC2013 function has any; leave it out")
        if self.vectorized != "no" and not is_users(self.function):
            raise ValueError(f"vectorized = {self.vectorized}: only for a function of your own")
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


def is_users(function: str) -> bool:
    """Whether a text names a user's function, and not a test function."""
    return ":" in function and not function.lower().startswith("cec2013:")


class Goals(Parameters):
    """What ends a search before its last iteration."""

    maxfev: int | None = Field(
        None, ge=1, le=10**15, description="Stop after so many evaluations of the function."
    )
    patience: int | None = Field(
        None, ge=1, description="Stop after so many iterations without an improvement."
    )
    target: float | None = Field(None, description="Stop once the function is this low.")
