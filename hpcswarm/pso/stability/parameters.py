"""What a user sets when asking about stability."""

from typing import Literal, Self

from pydantic import Field, model_validator

from hpcswarm.parameters import Parameters, Seeded

MOST_STEPS = 1e11
"""A call has no checkpoints, so its products may take only about as long as lies between two."""

_MOST_WORK, _HIGHEST_ORDER = 1e12, 20


def _refuse_hours(name: str, count: int, steps: int, most: float) -> None:
    if count * steps > most:
        raise ValueError(
            f"{name} = {count} for {steps} steps would take hours: keep the product within {most:g}"
        )


class Particle(Parameters):
    """One coordinate of a particle: v ← ω·v + α1·r1·(p − x) + α2·r2·(g − x), then x ← x + v."""

    omega: float = Field(0.7298, description="Inertia: the part of its velocity that it keeps.")
    alpha1: float = Field(1.49618, description="Greatest pull towards its own best position, p.")
    alpha2: float = Field(1.49618, description="Greatest pull towards the swarm's best, g.")

    @property
    def values(self) -> tuple[float, float, float]:
        """ω, α1 and α2."""
        return self.omega, self.alpha1, self.alpha2

    @property
    def alpha(self) -> float:
        """α1 + α2."""
        return self.alpha1 + self.alpha2

    @property
    def split(self) -> float:
        """The part of α that is α1. Where α is not positive, an even split stands in."""
        # Halves cannot overflow.
        half = self.alpha1 / 2 + self.alpha2 / 2
        return self.alpha1 / 2 / half if half > 0 else 0.5


class Ray(Parameters):
    """The particles that differ in α alone."""

    omega: float
    split: float = Field(0.5, ge=-1e17, le=1e17)

    def at(self, alpha: float) -> Particle:
        """The one with this α."""
        alpha1 = self.split * alpha
        return Particle(omega=self.omega, alpha1=alpha1, alpha2=alpha - alpha1)


class Estimator(Seeded):
    """How the Lyapunov exponent is found."""

    method: Literal["monte-carlo", "measure"] = Field(
        "monte-carlo", description="Multiply random matrices, or solve for the invariant measure."
    )
    tolerance: float = Field(2e-5, gt=0, description="Monte Carlo runs to this standard error.")


class Sampling(Seeded):
    """How many particles are followed, and for how long."""

    samples: int = Field(10_000, ge=2, le=10**7)
    steps: int = Field(200, ge=1, le=10**9)

    @model_validator(mode="after")
    def _check_work(self) -> Self:
        _refuse_hours("samples", self.samples, self.steps, _MOST_WORK)
        return self


class Population(Seeded):
    """The walkers of the resampled Monte Carlo, and the order of the moment that they follow."""

    order: float = Field(ge=-_HIGHEST_ORDER, le=_HIGHEST_ORDER)
    walkers: int = Field(ge=16, le=10**6)
    steps: int = Field(ge=10, le=10**6)

    @model_validator(mode="after")
    def _check_work(self) -> Self:
        # A walker's step costs as much as ten of a particle, in each of 16 populations.
        _refuse_hours("walkers", self.walkers, self.steps, _MOST_WORK / 100)
        return self


class Question(Estimator, Particle):
    """All that the command, or a cell of a sweep, can be asked."""

    order: float | None = Field(
        None,
        ge=-_HIGHEST_ORDER,
        le=_HIGHEST_ORDER,
        description="Also find the generalised exponent L(q) of this order.",
    )
    finite_time: int | None = Field(
        None, ge=1, le=10**9, description="Also find the exponents over this many steps."
    )
    gap: float | None = Field(
        None, ge=0, le=1e100, description="Also find neutral stability with p and g so far apart."
    )
    escape: bool = Field(
        False,
        description="Also find how often a particle gets 1e6 times farther out before 1e6 times "
        "nearer.",
    )
    samples: int = Field(10_000, ge=2, le=10**7, description="Particles to follow for those.")

    @model_validator(mode="after")
    def _check_work(self) -> Self:
        # A step that is measured costs as much as four of a product.
        if self.samples * (self.finite_time or 0) > MOST_STEPS / 4:
            raise ValueError(
                f"samples = {self.samples} for {self.finite_time} steps: keep the product within "
                f"{MOST_STEPS / 4:g}, and get more from `hpcswarm sweep lyapunov --repeats N`"
            )
        return self


class Bounds(Parameters):
    """The distances at which a particle that began at 1 counts as captured, or as escaped."""

    near: float = Field(1e-6, ge=1e-100, lt=1)
    far: float = Field(1e6, gt=1, le=1e100)
