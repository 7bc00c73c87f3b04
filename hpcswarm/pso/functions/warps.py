"""The stages before a landscape, each of a block (dim, WIDTH) with a point in every lane."""

from hpcswarm.numerics import lanes
from hpcswarm.numerics.arrays import Floats
from hpcswarm.numerics.compiler import borrowing
from hpcswarm.numerics.lanes import fill, load, store, where
from hpcswarm.numerics.transcendental import exp, log, power, sin


@borrowing
def rotate(matrix: Floats, block: Floats, result: Floats) -> None:
    """matrix @ block, two rows at a time to keep the processor busy.

    It rounds as the organisers' code does, without fma, since F7 magnifies every last bit.
    """
    for upper in range(0, len(block), 2):
        lower = min(upper + 1, len(block) - 1)
        above = below = fill(0.0)
        for j in range(len(block)):
            above += matrix[upper, j] * load(block, j)
            below += matrix[lower, j] * load(block, j)
        store(result, upper, above)
        store(result, lower, below)


@borrowing
def stretch(diagonal: Floats, block: Floats, result: Floats) -> None:
    for i in range(len(block)):
        store(result, i, diagonal[i] * load(block, i))


@borrowing
def round_to_halves(block: Floats) -> None:
    """Coordinates within ½ of zero are left as they are."""
    for i in range(len(block)):
        x = load(block, i)
        store(block, i, where(abs(x) > 0.5, 0.5 * lanes.floor(2.0 * x + 0.5), x))


@borrowing
def oscillate(block: Floats, negative_too: bool) -> None:
    """Ripple the first and last coordinates, on a logarithmic scale."""
    for i in (0, len(block) - 1):
        x = load(block, i)
        positive, size = x > 0.0, log(abs(x))
        fast = sin(where(positive, 10.0 * size, 5.5 * size))
        slow = sin(where(positive, 7.9 * size, 3.1 * size))
        rippled = x * exp(0.049 * (fast + slow))
        store(block, i, where((abs(x) if negative_too else x) > 0.0, rippled, x))


@borrowing
def skew(strengths: Floats, block: Floats, otherwise: Floats) -> None:
    """Raise positive coordinates to a power that grows with them, and replace the others."""
    for i in range(len(block)):
        positive = load(block, i) > 0.0
        base = where(positive, load(block, i), 1.0)
        raised = power(base, 1.0 + strengths[i] * lanes.sqrt(base))
        store(block, i, where(positive, raised, load(otherwise, i)))
