"""The best drift if diffusion dominates it (equations 5.43 and 5.44)."""

import math

import numpy as np
from scipy import special

from hpcswarm.numerics.arrays import Floats
from hpcswarm.threat.optimum import Escape, scored
from hpcswarm.threat.parameters import TOLERANCE, Choice
from hpcswarm.threat.pieces import fit


def approximate_escape(
    x0: float,
    alpha: float,
    *,
    diffusivity: float = 1.0,
    duration: float = 1.0,
    tolerance: float = TOLERANCE,
) -> Escape:
    """The drift β·erf(x0·√((T − t)/4DTt)), and what it truly achieves. See `optimal_escape`.

    The initial speed is β. The linearised capture probability, which can be negative, is not used.
    """
    choice = Choice(
        x0=x0, alpha=alpha, diffusivity=diffusivity, duration=duration, tolerance=tolerance
    )
    distance, price = choice.scaled

    def shape(times: Floats) -> Floats:
        return np.asarray(special.erf(distance * np.sqrt((1 - times).clip(0) / (4 * times))))

    allowed = 1e-13 * min(distance * distance, 1)
    squared = fit(lambda times: shape(times) ** 2, np.array([0.0, 1.0]), allowed, integrand=True)
    area = float(squared.integral().at(np.array(1.0)))
    passive = price * math.erf(distance / 2)
    gain = math.exp(-distance * distance / 4) / math.sqrt(math.pi)
    # This form of equation 5.44 keeps its digits where α is large.
    beta = gain / (math.sqrt(passive * passive + 2 * price * area * gain * gain) + passive)
    speed = beta * math.sqrt(choice.diffusivity / choice.duration)

    return scored(
        choice,
        lambda times: speed * shape(times / choice.duration),
        speed,
        energy=speed * speed * area * choice.duration,
        at_most=math.erfc(distance / 2),
    )
