"""The topological Vicsek model as a predictor, and the order that its noise gives (figure 4.5b)."""

import functools
import math

import numpy as np

from hpcswarm.flock.rules import Rules
from hpcswarm.numerics.arrays import Floats, as_pairs
from hpcswarm.numerics.elementary import directions
from hpcswarm.numerics.keyed import Purpose
from hpcswarm.parallel.serial import alone
from hpcswarm.particles.vicsek import Vicsek
from hpcswarm.particles.vicsek.topological import voronoi_directions

# The order of a larger flock hardly differs, and would take longer to find.
_MOST_AGENTS = 200
_SETTLE = 100


def moves(rules: Rules, positions: Floats, headings: Floats, seed: int, step: int) -> Floats:
    """Each aligns with its Voronoi neighbours, with noise, and advances: (horizon, agents, 2)."""
    noise = rules.predictor_noise
    if noise is None:
        noise = noise_for(rules.target_order, len(positions))
    points, courses, found = positions - positions[0], as_pairs(directions(headings)), []
    for depth in range(rules.horizon):
        key = seed, int(Purpose.PREDICTION), step * rules.horizon + depth
        courses = voronoi_directions(points, courses, math.radians(noise), *key)
        found.append(rules.speed * courses)
        points = points + rules.speed * courses
    return np.array(found)


def order_at(noise: float, agents: int = 50, steps: int = 500, seed: int = 0) -> float:
    """The model's mean order in a periodic box, where a step is as long as the agents' spacing.

    `noise` is the full width of the uniform angle, in degrees.
    """
    model = Vicsek(
        agents=agents, density=1, speed=1, neighbours="voronoi", noise=noise, headings="aligned"
    )
    state, orders = model.first_state(seed, None), []
    for step in range(1, _SETTLE + steps + 1):
        state = model.step(state, step, seed, alone)
        orders.append(model.measure(state)[0])
    return math.fsum(orders[_SETTLE:]) / steps


@functools.lru_cache(maxsize=256)
def noise_for(order: float, agents: int = 50) -> float:
    """The noise at which `order_at` gives this order, by bisection to 0.1°."""
    if order == 1 or agents == 1:
        return 0.0
    low, high = 0.0, 360.0
    while high - low > 0.1:
        middle = (low + high) / 2
        if order_at(middle, min(agents, _MOST_AGENTS)) > order:
            low = middle
        else:
            high = middle
    return (low + high) / 2
