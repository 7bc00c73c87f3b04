"""A user's function and its bounds, checked."""

import dataclasses
import functools
import numbers
from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from hpcswarm.errors import InputError
from hpcswarm.numerics.arrays import Floats
from hpcswarm.usercode import name_of

# Within these, the squares of distances and speeds neither overflow nor vanish.
_LARGEST_BOUND, _NARROWEST = 1e100, 1e-100

_numba: Any = numba


def checked_bounds(bounds: Any) -> Floats:
    """A row (low, high) for each axis, from pairs or scipy's `Bounds`."""
    try:
        pairs = np.broadcast(bounds.lb, bounds.ub) if hasattr(bounds, "lb") else bounds
        box = np.array(list(pairs), np.float64)
    except (TypeError, ValueError):
        box = np.empty(0)
    if box.shape[1:] != (2,):
        raise InputError(f"bounds = {bounds!r:.60}: give a pair (low, high) for each coordinate")
    for axis, (low, high) in enumerate(box.tolist()):
        culprit = f"bounds[{axis}] = ({low:g}, {high:g})"
        if not (abs(low) <= _LARGEST_BOUND and abs(high) <= _LARGEST_BOUND):
            raise InputError(f"{culprit}: give finite numbers within ±{_LARGEST_BOUND:g}")
        if low > high:
            raise InputError(f"{culprit}: give the lower bound first")
        if 0 < high - low < _NARROWEST:
            raise InputError(f"{culprit}: rescale this coordinate, or give it equal bounds")
    return box


@dataclasses.dataclass
class Objective:
    """A user's function as one from points (n, dim) to costs (n,).

    Attributes:
        takes: One "point" (dim,), or many as "rows" (n, dim) or "columns" (dim, n).
    """

    function: Callable[..., Any]
    takes: str
    args: tuple[Any, ...] = ()

    def __post_init__(self) -> None:
        self._is_compiled = _numba.extending.is_jitted(self.function)

    def __call__(self, points: Floats) -> Floats:
        if self.takes != "point":
            return self._together(points)
        if self._is_compiled:
            try:
                return _compiled_loop(self.function)(points, self.args)  # type: ignore[no-any-return]
            except _numba.TypingError:
                # A plain call either works, or says more clearly what is wrong.
                self._is_compiled = False
        function, args, costs = self.function, self.args, []
        try:
            for point in points:
                cost = function(point, *args)
                costs.append(cost if isinstance(cost, float) else self._one(cost))
        except Exception as error:
            error.add_note(f"{name_of(function)} was called at {point.tolist()!r:.500}")
            raise
        return np.array(costs, np.float64)

    def _one(self, cost: Any) -> Any:
        if isinstance(cost, numbers.Real):
            return cost
        return self._checked(cost, 1, "one real number for a point")[0]

    def _together(self, points: Floats) -> Floats:
        count, dim = points.shape
        if count == dim > 1:
            # A square array would hide a mix-up of rows and columns.
            return np.concatenate([self._together(points[:1]), self._together(points[1:])])
        costs = self.function(points if self.takes == "rows" else points.T, *self.args)
        if type(costs) is np.ndarray and costs.shape == (count,) and costs.dtype.kind == "f":
            return costs.astype(np.float64)
        return self._checked(costs, count, f"a real number for each of its {self.takes}")

    def _checked(self, returned: Any, count: int, demand: str) -> Floats:
        try:
            costs = np.asarray(returned)
            if np.ma.is_masked(returned):
                costs = np.where(returned.mask, np.nan, costs)
        except ValueError:
            costs = np.asarray(None)
        if costs.size == count and costs.dtype.kind in "biuf" and costs.squeeze().ndim <= 1:
            return costs.astype(np.float64).reshape(count)
        found = f"{costs.dtype} of shape {costs.shape}" if costs.ndim else f"{returned!r:.40}"
        raise InputError(
            f"{name_of(self.function)} returned {found} for {count} point{'s' * (count > 1)}: "
            f"return {demand}, or change vectorized"
        )


@functools.lru_cache(16)
def _compiled_loop(function: Any) -> Any:
    def loop(points: Floats, args: tuple[Any, ...]) -> Floats:
        costs = np.empty(len(points))
        for k in range(len(points)):
            costs[k] = function(points[k], *args)
        return costs

    return _numba.njit(loop, nogil=True)
