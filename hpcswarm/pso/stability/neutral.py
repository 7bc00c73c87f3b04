"""The edge of stability when the personal and global bests differ (§3.2.4)."""

import math

from hpcswarm.parallel.team import Comm, team_of
from hpcswarm.parameters import Seeded
from hpcswarm.pso.stability.curves import crossing, mean_square_alpha
from hpcswarm.pso.stability.fates import convergence_probability
from hpcswarm.pso.stability.parameters import Ray
from hpcswarm.pso.stability.sampling import Sampled


def neutral_alpha(
    omega: float,
    gap: float,
    split: float = 0.5,
    *,
    steps: int = 200,
    samples: int = 10_000,
    seed: int | None = None,
    comm: Comm = None,
    threads: int | None = None,
) -> Sampled:
    """The α above which `convergence_probability` falls below ½. It is NaN if none reaches ½.

    Args:
        split: α1 / α.
        gap, steps, samples, seed, comm, threads: As in `convergence_probability`.
    """
    with team_of(comm, threads) as team:

        def plan() -> Sampled:
            ray, chosen = Ray(omega=omega, split=split), Seeded(seed=seed).chosen_seed()

            def diverging(alpha: float) -> float:
                sizes = {"steps": steps, "samples": samples, "seed": chosen}
                particle = ray.at(alpha).values
                return 0.5 - convergence_probability(*particle, gap, **sizes, comm=team).value

            # At the very smallest α a particle coasts and never arrives, so the search comes down.
            trials = (mean_square_alpha(omega, split) / 2**k for k in range(12))
            if not (inside := next((alpha for alpha in trials if diverging(alpha) < 0), 0)):
                return Sampled(math.nan, math.nan, chosen)
            alpha = crossing(diverging, inside, 1e-4)
            slope = (diverging(1.03 * alpha) - diverging(0.97 * alpha)) / (0.06 * alpha)
            return Sampled(
                alpha, 0.5 / math.sqrt(samples) / slope if slope > 0 else math.nan, chosen
            )

        return team.lead(plan)
