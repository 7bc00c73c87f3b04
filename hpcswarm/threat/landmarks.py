"""The times at which a user's function may do something brief, learnt from the function itself.

No sampling can find every pulse. But a function has to say where its pulse is: it holds that time
as a number, or it compares the time with something, or subtracts something from it.
"""

import contextlib
import gc
import inspect
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from hpcswarm.numerics.arrays import Floats

_MOST_OBJECTS, _MOST_NUMBERS, _MOST_REPEATS, _MOST_BRANCHES = 2000, 2_000_000, 100_000, 16
# The slope of a result, from the operands and their slopes.
_SLOPES: dict[np.ufunc, Callable[..., Any]] = {
    np.add: lambda a, b, da, db: da + db,
    np.subtract: lambda a, b, da, db: da - db,
    np.multiply: lambda a, b, da, db: da * b + a * db,
    np.divide: lambda a, b, da, db: (da - a * db / b) / b,
    np.remainder: lambda a, b, da, db: da,
    np.negative: lambda a, da: -da,
    np.absolute: lambda a, da: np.sign(a) * da,
}
_MEETINGS = {np.less, np.less_equal, np.greater, np.greater_equal, np.minimum, np.maximum}


def landmarks(function: Callable[[Any], Any], duration: float) -> Floats:
    """Rising times within the duration. Most of them may be of no interest."""
    first = _Trace(function, 1e-30 * duration, duration)
    # Beyond a comparison, the function may take another branch.
    turns = _within(first.roots, duration)[:_MOST_BRANCHES] if first.compares else ()
    traces = [first, *(_Trace(function, time * (1 + 1e-12), duration) for time in turns)]
    return _within(
        [*(root for trace in traces for root in trace.roots), *_held(function)], duration
    )


def _within(parts: list[Any], duration: float) -> Floats:
    times: Floats = np.concatenate([(), *parts], axis=None)
    times = times[(times > 1e-30 * duration) & (times < duration * (1 - 1e-12))]
    return np.unique(times) if len(times) > 1 else times


def _held(function: object) -> list[Any]:
    """The numbers in a function's code, its variables, and the objects nearest to those."""
    things, numbers, arrays, seen = [function], [], [], set[int]()
    for thing in things:
        if isinstance(thing, float | int):
            numbers.append(min(abs(thing), 1e300))
        elif isinstance(thing, np.ndarray):
            arrays += [thing] * (thing.dtype.kind in "fi" and thing.size <= _MOST_NUMBERS)
        elif id(thing) not in seen and len(seen) < _MOST_OBJECTS:
            seen.add(id(thing))
            things += _parts_of(thing)
    return [numbers, *arrays]


def _parts_of(thing: object) -> list[object]:
    if isinstance(thing, types.FunctionType):
        named = map(thing.__globals__.get, thing.__code__.co_names)
        return [thing.__code__, thing.__closure__, thing.__defaults__, thing.__kwdefaults__, *named]
    if isinstance(thing, types.CodeType):
        return list(thing.co_consts)
    return [] if isinstance(thing, type | types.ModuleType) else gc.get_referents(thing)


class _Trace:
    """One call of a function, and the times at which its sums and comparisons change their sign."""

    def __init__(self, function: Callable[[Any], Any], now: float, duration: float) -> None:
        self.roots, self.compares, self._now, self._duration = list[Any](), False, now, duration
        # Whatever a function does with this time before it fails has been noted.
        with contextlib.suppress(Exception), np.errstate(all="ignore"):
            inspect.unwrap(function)(_Line(now, 1.0, 0.0, self))

    def note(self, value: Any, slope: Any, period: Any) -> None:
        root = self._now - np.divide(value, slope)
        if not np.ndim(period) and np.size(root) * self._duration < _MOST_REPEATS * period:
            root = np.add.outer(root % period, np.arange(0, self._duration, period))
        self.roots.append(root)


class _Line(np.lib.mixins.NDArrayOperatorsMixin):
    """A stand-in for the time, and for what arithmetic makes of it. It may repeat with a period."""

    def __init__(self, value: Any, slope: Any, period: Any, trace: _Trace) -> None:
        self.value, self.slope, self.period, self._trace = value, slope, period, trace

    def __float__(self) -> float:
        return float(self.value)

    def __array_ufunc__(self, ufunc: np.ufunc, method: Any, /, *inputs: Any, **_: Any) -> Any:
        values = [x.value if isinstance(x, _Line) else x for x in inputs]
        result = getattr(ufunc, method)(*values)
        if ufunc in _MEETINGS:
            self._trace.compares = True
            np.subtract(*inputs)
        if ufunc in (np.sin, np.cos):
            self._trace.note(self.value, self.slope, np.pi / 2 / np.abs(self.slope))
        if ufunc not in _SLOPES:
            return result
        slopes = [x.slope if isinstance(x, _Line) else 0.0 for x in inputs]
        period = abs(values[1] / self.slope) if ufunc is np.remainder else self.period
        line = _Line(result, _SLOPES[ufunc](*values, *slopes), period, self._trace)
        if ufunc in (np.add, np.subtract, np.remainder):
            self._trace.note(result, line.slope, period)
        return line

    def __array_function__(self, function: Any, _: Any, arguments: Any, options: Any) -> Any:
        """The time meets the other arguments, as it does in `interp` and `searchsorted`."""
        for argument in arguments:
            with contextlib.suppress(TypeError, ValueError):
                self.__sub__(np.asarray(argument, np.float64))
        return function(*(x.value if isinstance(x, _Line) else x for x in arguments), **options)
