"""A table of what cells have returned."""

from typing import Self

import numpy as np

from hpcswarm.numerics.arrays import Array, Floats, Integers


class Results:
    """One row per cell.

    Attributes:
        values: Per name, (rows, ...). NaN fills what a cell did not return, and pads an array
            that is smaller than another cell's.
        done: Whether each row has all of its values.
        errors: The rows that failed, with their messages.
    """

    def __init__(self, size: int) -> None:
        self.values: dict[str, Floats] = {}
        self.done = np.zeros(size, np.bool_)
        self.errors: dict[int, str] = {}

    def put(self, rows: Integers | list[int], values: dict[str, Array]) -> None:
        """Record successes. Each array has one element per row along its first axis."""
        values = dict(values)
        for name in values.keys() & self.values.keys():
            if self.values[name].ndim == values[name].ndim:
                continue
            # A plain NaN may stand for an array that a cell could not give.
            if values[name].ndim == 1 and np.isnan(values[name]).all():
                del values[name]
            elif self.values[name].ndim == 1 and np.isnan(self.values[name]).all():
                del self.values[name]
            else:
                raise ValueError(f"{name} has a different number of dimensions in another cell")
        for name, array in values.items():
            held = self.values.get(name)
            if held is None:
                held = np.full((len(self.done), *array.shape[1:]), np.nan)
            growth = np.maximum(np.subtract(array.shape[1:], held.shape[1:]), 0)
            if growth.any():
                held = np.pad(held, [(0, 0), *((0, n) for n in growth)], constant_values=np.nan)
            self.values[name] = held
            held[(rows, *map(slice, array.shape[1:]))] = array
        self.done[rows] = True
        for row in self.errors.keys() & np.asarray(rows).tolist() if self.errors else ():
            del self.errors[row]

    def fail(self, rows: list[int], error: BaseException) -> None:
        """Record a failure. Any values that the rows have are kept."""
        self.done[rows] = False
        message = f"{type(error).__name__}: {error}"[:1000].replace("\0", "")
        self.errors.update(dict.fromkeys(rows, message.encode(errors="replace").decode()))

    def absorb(self, rows: Integers, other: "Results") -> None:
        """Take over what `other` has, whose row k is our `rows[k]`."""
        taken = other.done | (other.tried() & ~self.done[rows])
        try:
            if taken.any():
                self.put(rows[taken], {name: array[taken] for name, array in other.values.items()})
        except ValueError as error:
            self.fail(rows[taken].tolist(), error)
        for row, message in other.errors.items():
            if taken[row]:
                self.done[rows[row]], self.errors[int(rows[row])] = False, message

    def tried(self) -> Array:
        """Whether each row has succeeded or failed."""
        tried = self.done.copy()
        tried[list(self.errors)] = True
        return tried

    def flattened(self, rows: Integers) -> dict[str, Array]:
        """Some rows that have been tried, as named arrays."""
        errors = [self.errors[row].encode() for row in rows[~self.done[rows]].tolist()]
        arrays = {"done": self.done[rows], "errors": np.frombuffer(b"\0".join(errors), np.uint8)}
        return arrays | {f"values/{name}": array[rows] for name, array in self.values.items()}

    @classmethod
    def from_flattened(cls, arrays: dict[str, Array]) -> Self:
        """The inverse of `flattened`."""
        results = cls(0)
        results.done = arrays["done"]
        results.values = {n[7:]: array for n, array in arrays.items() if n.startswith("values/")}
        failed, messages = np.flatnonzero(~results.done), arrays["errors"].tobytes().decode()
        results.errors = dict(zip(failed.tolist(), messages.split("\0"), strict=False))
        return results
