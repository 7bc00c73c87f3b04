"""The drift that maximises J = ln S − α ∫v² dt, for the survival probability S (§5.5).

S is a Gaussian measure of a convex set that the drift shifts, so ln S is concave (Prékopa), and J
has one maximum.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hpcswarm.errors import InputError
from hpcswarm.numerics.arrays import Floats
from hpcswarm.numerics.elementary import logs
from hpcswarm.threat.adjoint import capture_with_gradient
from hpcswarm.threat.courses import Smooth
from hpcswarm.threat.expansion import Expansion, Mesh
from hpcswarm.threat.march import SMALLEST
from hpcswarm.threat.parameters import TOLERANCE, Choice, only_within
from hpcswarm.threat.passage import Passage, first_passage

_LEVELS, _MOST_STEPS = 10, 200


class Escape(NamedTuple):
    """A drift, and what it achieves.

    Attributes:
        initial_speed: v(0), which is the decision that the particle takes now.
        energy: ∫v² dt.
        fitness: J.
        relative_error: An estimate from above, for the worst of these and the probability.
        passage: The densities under this drift.
    """

    capture_probability: float
    initial_speed: float
    energy: float
    fitness: float
    relative_error: float
    passage: Passage

    def drift(self, times: ArrayLike) -> Any:
        """v(t), for a number or an array."""
        return self.passage.drift(times)


def log_survival(captured: float) -> float:
    """ln(1 − P), which is accurate for a tiny P too."""
    survival = 1 - captured
    if survival in (0, 1):
        return -captured if survival else -math.inf
    return float(logs(np.array([survival]))[0]) * captured / (1 - survival)


def scored(
    choice: Choice, drift: Callable[[Floats], Floats], speed: float, energy: float, at_most: float
) -> Escape:
    """What a drift achieves. A bound on its capture probability says how closely to solve."""
    tolerance = max(choice.tolerance * (1 - at_most) / 2, 1e-12)
    units = {"diffusivity": choice.diffusivity, "duration": choice.duration}
    passage = first_passage(choice.x0, Smooth(drift), **units, tolerance=tolerance)
    captured = passage.capture_probability
    if not (error := _relative(passage.error, captured)) <= choice.tolerance:
        raise only_within(choice.tolerance, error)
    fitness = log_survival(captured) - choice.alpha * energy
    return Escape(captured, speed, energy, fitness + 0.0, error, passage)


def _relative(error: float, captured: float) -> float:
    """What an error in the probability is to its size and to that of ln S, whichever is worse."""
    scale = -(1 - captured) * log_survival(captured) if captured < 1 else 0.0
    return error / max(scale, SMALLEST)


class _Trial(NamedTuple):
    """A drift, its cost −J/α, and the gradient of that. The speed is right only at the optimum."""

    coefficients: Floats
    cost: float
    gradient: Floats
    captured: float
    speed: float


def optimal_escape(
    x0: float,
    alpha: float,
    *,
    diffusivity: float = 1.0,
    duration: float = 1.0,
    tolerance: float = TOLERANCE,
) -> Escape:
    """Find the best drift v(t) away from a threat at 0, fixed in advance.

    Args:
        x0: Where the particle starts.
        alpha: The price of energy.
        diffusivity, duration: D and T.
        tolerance: The greatest relative error of the result's numbers.

    Raises:
        ToleranceError: If that cannot be reached.
    """
    choice = Choice(
        x0=x0, alpha=alpha, diffusivity=diffusivity, duration=duration, tolerance=tolerance
    )
    distance, price = choice.scaled
    if distance < 1e-12 or price < 1e-30:
        raise InputError("the optimum needs x0 of at least 1e-12·√(DT), and alpha·D of 1e-30")
    # Cheap energy buys a drift that ends the danger early.
    cheapness = max(-float(logs(np.array([price]))[0]), 0.0)
    expansion = Expansion(min(distance * distance, 1.0) / (100 + 10 * cheapness))
    unit, error = math.sqrt(choice.diffusivity / choice.duration), math.inf
    for best, error in _refinements(expansion, distance, price, cheapness, choice.tolerance):
        if not error <= choice.tolerance:
            continue

        def drift(times: Floats, series: Floats = best.coefficients) -> Floats:
            return unit * expansion.drift(series, times / choice.duration)

        energy = choice.diffusivity * _square(best.coefficients)
        escape = scored(choice, drift, unit * best.speed, energy, best.captured)
        # The adaptive solver has another mesh and another rule, so it is an independent check.
        captured = escape.capture_probability
        apart = _relative(abs(captured - best.captured), captured) + escape.relative_error
        if (error := max(error, apart)) <= choice.tolerance:
            return escape._replace(relative_error=error)
    raise only_within(choice.tolerance, error)


def _refinements(
    expansion: Expansion, x0: float, alpha: float, cheapness: float, tolerance: float
) -> Iterator[tuple[_Trial, float]]:
    """The optimum on ever finer meshes, with twice its relative change from the one before."""
    start, inverse, earlier = np.empty(0), np.empty((0, 0)), np.full(3, math.nan)
    for k in range(_LEVELS):
        # With cheap energy the series limits the accuracy, and with dear energy the mesh does.
        intervals = 96 * 3**k // 2**k
        terms = min(intervals // 6, 40 + 20 * k) if cheapness > 3 else 16 * 5**k // 4**k
        mesh, known = expansion.mesh(intervals, terms), len(start)
        start = np.pad(start, (0, terms - known)) if known else _guess(mesh, x0, alpha, cheapness)
        # The energy alone has the Hessian 2, and it rules the higher terms.
        widened = np.eye(terms) / 2
        widened[:known, :known] = inverse[:known, :known]
        best, inverse, left = _descend(_objective(mesh, x0, alpha), start, widened, tolerance / 20)
        found = np.array([best.captured, best.speed, _square(best.coefficients)])
        change = (abs(found - earlier) / np.maximum(found, SMALLEST)).max()
        yield _pinned(best, mesh), float(2 * (change + left))
        # A mesh that is too coarse to have an optimum is no guide to the next.
        start, earlier = best.coefficients if left < 0.1 else np.empty(0), found


def _pinned(best: _Trial, mesh: Mesh) -> _Trial:
    """The series made to start at the initial speed, by a change that stays near time 0."""
    starts = mesh.speeds[:, 0]
    order = np.arange(len(starts)) / len(starts)
    window = ((order - 0.4) * (1 - order)).clip(0)
    change, miss = starts * window * window, best.speed - _dot(starts, best.coefficients)
    return best._replace(coefficients=best.coefficients + miss / _dot(starts, change) * change)


def _guess(mesh: Mesh, x0: float, alpha: float, cheapness: float) -> Floats:
    """A drift that falls like 1/√t, at the lesser of its sizes for dear and for cheap energy."""
    shape = np.sqrt((1 - mesh.times).clip(0) / (1 + (3 + cheapness) * mesh.times / (x0 * x0)))
    # This speed makes the risk about as small as α.
    safe = math.sqrt(1 + cheapness)
    speed = min(1 / (2 * alpha * x0), safe * safe / x0 if x0 < safe else max(2 * safe - x0, 0))
    return _product(mesh.speeds, speed * shape * mesh.steps)


def _objective(mesh: Mesh, x0: float, alpha: float) -> Callable[[Floats], _Trial]:
    def trial(coefficients: Floats) -> _Trial:
        gaps = x0 + _product(mesh.climbs.T, coefficients)
        speeds = _product(mesh.speeds.T, coefficients)
        captured, by_gap, by_speed = capture_with_gradient(mesh.times, mesh.steps, gaps, speeds)
        if not 0 <= captured < 1:
            return _Trial(coefficients, math.nan, coefficients * math.nan, math.nan, math.nan)
        price = alpha * (1 - captured)
        cost = _square(coefficients) - log_survival(captured) / alpha
        risk = (_product(mesh.climbs, by_gap) + _product(mesh.speeds, by_speed)) / price
        # At the optimum 2α·v(0) = ∂ ln S/∂x0, which converges faster than the series at 0.
        speed = abs(float(by_gap.sum())) / (2 * price)
        return _Trial(coefficients, cost, risk + 2 * coefficients, captured, speed)

    return trial


def _descend(
    trial: Callable[[Floats], _Trial], start: Floats, inverse: Floats, tolerance: float
) -> tuple[_Trial, Floats, float]:
    """BFGS. Near the minimum a step is judged by its slope, which has more digits left.

    Returns:
        The last trial, the inverse Hessian, and a bound on the relative distance to the minimum.
    """
    here, left = trial(start), math.inf
    for _ in range(_MOST_STEPS):
        size = math.sqrt(_square(here.coefficients))
        left = math.sqrt(_square(here.gradient)) / (2 * max(size, math.sqrt(SMALLEST)))
        if not left > tolerance:
            break
        step = -_product(inverse, here.gradient)
        # Far from the optimum the risk is exponential in the drift, and steps would overshoot.
        step *= min(1.0, max(size, 0.1) / (3 * math.sqrt(_square(step))))
        for _ in range(12):
            there = trial(here.coefficients + step)
            is_gentle = _dot(there.gradient, step) <= -0.9 * _dot(here.gradient, step)
            if is_gentle and there.cost <= here.cost * (1 + 1e-7):
                break
            step /= 3
        else:
            break
        turn, here = there.gradient - here.gradient, there
        if (bend := _dot(step, turn)) > 0:
            pull = _product(inverse, turn) / bend
            cross = np.outer(step, (1 + _dot(pull, turn)) / (2 * bend) * step - pull)
            inverse = inverse + cross + cross.T
    return here, inverse, left


def _product(matrix: Floats, vector: Floats) -> Floats:
    """BLAS would round differently on each CPU."""
    return np.asarray((matrix * vector).sum(axis=-1))


def _dot(first: Floats, second: Floats) -> float:
    return float(_product(first, second))


def _square(vector: Floats) -> float:
    return _dot(vector, vector)
