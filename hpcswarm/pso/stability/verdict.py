"""Whether a particle is stable, and how far from the edge."""

from typing import Any, Literal, NamedTuple

from hpcswarm.parallel.team import Comm, team_of
from hpcswarm.pso.stability import curves
from hpcswarm.pso.stability.measure import invariant_measure
from hpcswarm.pso.stability.moments import mean_square_exponent
from hpcswarm.pso.stability.parameters import Estimator, Particle
from hpcswarm.pso.stability.products import run_to_tolerance
from hpcswarm.pso.stability.recursion import RESOLUTION, Recursion

_MEANINGS = {
    "stable": "Stable: a particle settles with probability 1.",
    "critical": "Critical: too near the edge to tell whether a particle settles or flies off.",
    "unstable": "Unstable: a particle flies off with probability 1.",
}


class Stability(NamedTuple):
    """The Lyapunov exponent of a particle. Printed, it says in words what that means.

    Attributes:
        exponent: λ, the growth per step of log|z|.
        error: Its standard error, or for the method "measure" its change on halving the cells.
        steps, seed: Those of the Monte Carlo, or else 0 and None.
    """

    particle: Particle
    method: str
    exponent: float
    error: float
    steps: int = 0
    seed: int | None = None

    @property
    def verdict(self) -> Literal["stable", "critical", "unstable"]:
        """It is "critical" if the exponent lies within three errors of 0."""
        if abs(self.exponent) <= 3 * self.error + RESOLUTION:
            return "critical"
        return "stable" if self.exponent < 0 else "unstable"

    @property
    def mean_square_exponent(self) -> float:
        """L(2). The variance of the position settles if this is negative."""
        return mean_square_exponent(*self.particle.values)

    @property
    def critical_alpha(self) -> float:
        """The α at which λ = 0, for the same ω and split. It is 0 if no α is stable."""
        return curves.critical_alpha(self.particle.omega, self.particle.split)

    @property
    def mean_square_alpha(self) -> float:
        """The α at which L(2) = 0, for the same ω and split."""
        return curves.mean_square_alpha(self.particle.omega, self.particle.split)

    @property
    def margin(self) -> float:
        """By how much α may rise before it reaches the edge. It is negative beyond the edge."""
        return self.critical_alpha - self.particle.alpha

    def numbers(self) -> dict[str, Any]:
        """Everything, as plain values."""
        names = (
            *("exponent", "error", "verdict", "critical_alpha", "margin"),
            *("mean_square_exponent", "mean_square_alpha", "method", "steps", "seed"),
        )
        return {name: getattr(self, name) for name in names} | self.particle.model_dump()

    def __str__(self) -> str:
        sentences = [_MEANINGS[self.verdict], self._distance()]
        if self.verdict == "stable" and self.particle.alpha > self.mean_square_alpha:
            sentences.append(
                "Rare long excursions make its variance grow: "
                f"that settles only below alpha = {self.mean_square_alpha:.4g}."
            )
        return "\n".join(sentences)

    def _distance(self) -> str:
        alpha, edge = self.particle.alpha, self.critical_alpha
        if not edge:
            return "No alpha is stable at this omega, which must lie between -1 and 1."
        if alpha <= 0:
            return (
                f"At this omega, equal pulls are stable for alpha1 + alpha2 from 0 to {edge:.4g}."
            )
        side = "inside" if self.margin > 0 else "beyond"
        return (
            f"alpha = alpha1 + alpha2 = {alpha:.4g} is {abs(self.margin):.3g} {side} the edge, "
            f"which at this omega and split is at {edge:.4g}."
        )


def lyapunov(
    omega: float,
    alpha1: float,
    alpha2: float,
    *,
    comm: Comm = None,
    threads: int | None = None,
    **estimator: Any,
) -> Stability:
    """The Lyapunov exponent of a particle whose bests coincide (Erskine 2016, §3.2.3).

    Args:
        omega, alpha1, alpha2: Any finite numbers: see `Particle`.
        comm: An MPI communicator, all of whose ranks must make the call. Rank 0's arguments count.
        threads: Per rank. By default, the rank's share of the cores.
        **estimator: Any field of `Estimator`: `method`, `tolerance` and `seed`.
    """
    with team_of(comm, threads) as team:

        def plan() -> Stability:
            particle = Particle(omega=omega, alpha1=alpha1, alpha2=alpha2)
            asked = Estimator(**estimator)
            if asked.method == "measure":
                measure = invariant_measure(*particle.values)
                return Stability(particle, asked.method, measure.exponent, measure.error)
            seed = asked.chosen_seed()
            found = run_to_tolerance(team, Recursion.of(particle), asked.tolerance, seed)
            return Stability(particle, asked.method, *found, seed)

        return team.lead(plan)
