"""A particle swarm's parameters. The defaults are those of CriPS (Erskine 2016, §4.3.1)."""

from typing import Literal

from pydantic import Field

from hpcswarm.parameters import Parameters

Boundary = Literal["none", "penalty", "bounce"]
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

# Plain PSO stagnates from where CriPS starts, so it has Clerc's constriction coefficients.
_WEIGHTS = {"crips": (0.815, 1.0), "pso": (0.7298, 1.49618)}
_MOST = 1e6


class Rules(Parameters):
    """v ← ω·v + α1·r1·(p − x) + α2·r2·(g − x), then x ← x + v.

    CriPS then takes ε·squash(ΔS / 2σ) from each of ω, α1 and α2, where ΔS is the change in the
    swarm's metric. Plain PSO is the same swarm with ε = 0.
    """

    method: Literal["crips", "pso"] = Field(
        "crips", description="CriPS tunes ω, α1 and α2 as it goes; PSO keeps them."
    )
    particles: int = Field(25, ge=1, le=1_000_000, description="Number of particles.")
    omega: float | None = Field(
        None, ge=-_MOST, le=_MOST, description="Inertia ω; by default 0.815, or 0.7298 for PSO."
    )
    alpha1: float | None = Field(
        None,
        ge=-_MOST,
        le=_MOST,
        description="Pull α1 to a particle's own best; by default 1, or 1.49618 for PSO.",
    )
    alpha2: float | None = Field(
        None, ge=-_MOST, le=_MOST, description="Pull α2 to the swarm's best; defaults as for α1."
    )
    boundary: Boundary = Field(
        "penalty",
        description="Outside the box a particle is evaluated as usual (none), is not evaluated "
        "and flies on (penalty), or stops at the wall and turns back at half speed (bounce).",
    )
    velocity_span: float = Field(
        1, ge=0, le=_MOST, description="Range of the first velocities round 0, in box widths."
    )
    metric: Metric = Field(
        "speed",
        description="What CriPS watches: the mean speed, distance from the centroid, or "
        "distance between pairs.",
    )
    squash: Squash = Field("tanh", description="How CriPS maps a change in the metric to ±1.")
    epsilon: float = Field(1, ge=0, le=_MOST, description="CriPS's largest step ε in a parameter.")
    sigma: float | None = Field(
        None, gt=0, description="CriPS's scale σ of the metric; by default the box's widest side."
    )
    limit: float | None = Field(
        None,
        gt=0,
        le=1e150,
        description="A swarm has diverged once a coordinate or velocity exceeds this; by default "
        "1e10 times the largest bound.",
    )

    @property
    def weights(self) -> tuple[float, float, float]:
        """ω, α1 and α2 at the start."""
        omega, alpha = _WEIGHTS[self.method]
        return (
            omega if self.omega is None else self.omega,
            alpha if self.alpha1 is None else self.alpha1,
            alpha if self.alpha2 is None else self.alpha2,
        )
