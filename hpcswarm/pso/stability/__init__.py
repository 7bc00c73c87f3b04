"""The stability of a particle, as a product of random matrices (Erskine 2016, chapter 3)."""

from typing import TYPE_CHECKING

from hpcswarm import lazy
from hpcswarm.pso.stability.parameters import Estimator, Particle

if TYPE_CHECKING:
    from hpcswarm.pso.stability.curves import critical_alpha, critical_curves, mean_square_alpha
    from hpcswarm.pso.stability.fates import convergence_probability, escape_probability
    from hpcswarm.pso.stability.measure import invariant_measure
    from hpcswarm.pso.stability.moments import (
        finite_time_exponents,
        generalised_exponent,
        mean_square_exponent,
    )
    from hpcswarm.pso.stability.neutral import neutral_alpha
    from hpcswarm.pso.stability.verdict import Stability, lyapunov
else:
    __getattr__ = lazy.exports(
        __name__,
        {
            "critical_alpha": "curves",
            "critical_curves": "curves",
            "mean_square_alpha": "curves",
            "convergence_probability": "fates",
            "escape_probability": "fates",
            "invariant_measure": "measure",
            "finite_time_exponents": "moments",
            "generalised_exponent": "moments",
            "mean_square_exponent": "moments",
            "neutral_alpha": "neutral",
            "Stability": "verdict",
            "lyapunov": "verdict",
        },
    )

__all__ = [
    "Estimator",
    "Particle",
    "Stability",
    "convergence_probability",
    "critical_alpha",
    "critical_curves",
    "escape_probability",
    "finite_time_exponents",
    "generalised_exponent",
    "invariant_measure",
    "lyapunov",
    "mean_square_alpha",
    "mean_square_exponent",
    "neutral_alpha",
]
