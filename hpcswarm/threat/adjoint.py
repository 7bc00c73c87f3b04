"""The capture probability on a fixed mesh, and its exact gradient from one reverse sweep.

The equation is that of `march`. Its integral is the trapezium rule in the mesh's own variable,
with weights that Navot's expansion corrects for the kernel's square root.
"""

import numpy as np

from hpcswarm.numerics import lanes
from hpcswarm.numerics.arrays import Floats
from hpcswarm.numerics.compiler import inlined, kernel
from hpcswarm.numerics.lanes import WIDTH, Lanes, fill, fma, load, padded, store, total, where
from hpcswarm.threat.history import propagator

CORRECTIONS = (
    0.9906602600290011,
    -1.5817570314234666,
    1.6535434343210844,
    -1.0515732727012066,
    0.37142395024005265,
    -0.05602623395741849,
)
"""The c(l) with Σ c(l)·l^(q + ½) = −ζ(−q − ½), for q from 0 to 5."""

# Gregory's weights for the last nodes, from the end inwards.
_GREGORY = tuple(n / 60480 for n in (19087, 84199, 37738, 75242, 55031, 61343))
_TIME, _GAP, _STEP, _MASS, _WEIGHT, _BY_DENSITY, _BY_GAP = range(7)


@inlined
def _sources(nodes: Floats, size: int, i: int, k: int, last: int) -> tuple[Lanes, Lanes, Lanes]:
    """Δ, 1/u and weight·φ from the nodes that begin at k to node i."""
    times = load(nodes, _TIME * size + k)
    climb = nodes[_GAP * size + i] - load(nodes, _GAP * size + k)
    elapsed = nodes[_TIME * size + i] - times
    by_root = 1.0 / lanes.sqrt(where(elapsed > 0.0, elapsed, 1.0))
    weights = where(times == 0.0, 1.0, load(nodes, _WEIGHT * size + last - i + k))
    weights = where(elapsed > 0.0, weights, 0.0)
    return climb, by_root * by_root, weights * propagator(climb, by_root)[0]


@kernel
def capture_with_gradient(
    times: Floats, steps: Floats, gaps: Floats, speeds: Floats
) -> tuple[float, Floats, Floats]:
    """The capture probability, and its derivatives by the gap and the speed at each node.

    Args:
        times: The nodes, from 0.
        steps: The derivative of time by the node's number.
        gaps, speeds: m and v.
    """
    last, size = len(times) - 1, padded(len(times)) + WIDTH
    nodes = np.zeros(7 * size)
    for i in range(1, last + 1):
        nodes[_TIME * size + i], nodes[_GAP * size + i] = times[i], gaps[i]
        nodes[_STEP * size + i] = steps[i]
        nodes[_BY_DENSITY * size + i] = steps[i] * (_GREGORY[last - i] if last - i < 6 else 1.0)
        nodes[_WEIGHT * size + last - i] = 1 + (CORRECTIONS[i - 1] if i <= 6 else 0.0)
    # The free particle's term is that of a negative capture at time 0 and gap 0.
    nodes[_MASS * size] = -1.0

    captured = 0.0
    for i in range(1, last + 1):
        flux = fill(0.0)
        for k in range(0, i, WIDTH):
            climb, rate, spread = _sources(nodes, size, i, k, last)
            flux = fma(spread * load(nodes, _MASS * size + k), speeds[i] - climb * rate, flux)
        nodes[_MASS * size + i] = total(flux) * steps[i]
        captured += total(flux) * nodes[_BY_DENSITY * size + i]

    by_gap, by_speed = np.zeros(last + 1), np.zeros(last + 1)
    for i in range(last, 0, -1):
        worth, gap_sum, speed_sum = nodes[_BY_DENSITY * size + i], fill(0.0), fill(0.0)
        for k in range(0, i, WIDTH):
            climb, rate, spread = _sources(nodes, size, i, k, last)
            spread, lag = worth * spread, speeds[i] - climb * rate
            at = _BY_DENSITY * size + k
            store(nodes, at, fma(spread * lag, load(nodes, _STEP * size + k), load(nodes, at)))
            spread *= load(nodes, _MASS * size + k)
            pull = spread * rate * fma(0.5 * climb, lag, 1.0)
            store(nodes, _BY_GAP * size + k, load(nodes, _BY_GAP * size + k) + pull)
            gap_sum, speed_sum = gap_sum + pull, speed_sum + spread
        by_gap[i], by_speed[i] = nodes[_BY_GAP * size + i] - total(gap_sum), total(speed_sum)
    return captured, by_gap, by_speed
