"""The test functions by name."""

import dataclasses
import numbers
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hpcswarm.errors import InputError, unknown
from hpcswarm.numerics.arrays import Floats
from hpcswarm.numerics.lanes import WIDTH
from hpcswarm.parameters import PathLike
from hpcswarm.pso.functions import cec, cec_data
from hpcswarm.pso.functions.evaluation import evaluate
from hpcswarm.pso.functions.landscapes import SCHWEFEL_DEPTH
from hpcswarm.pso.functions.parts import Landscape, Part, Problem, problem_of


@dataclasses.dataclass(frozen=True, eq=False)
class TestFunction:
    """A function to be minimised, which is called on points (n, dim) or on one point (dim,).

    Attributes:
        bounds: (dim, 2), the domain. Points outside it are evaluated too.
        start_bounds: (dim, 2), where a swarm starts.
        minimum: The least value, which CEC2013 calls the bias.
        problem: The function as `evaluate` takes it.
    """

    __test__ = False  # for pytest, which collects classes by name

    name: str
    dim: int
    bounds: Floats = dataclasses.field(repr=False)
    start_bounds: Floats = dataclasses.field(repr=False)
    minimum: float
    problem: Problem = dataclasses.field(repr=False)

    def __call__(self, points: ArrayLike) -> Floats:
        """The values (n,), with the bias."""
        remedy = f"{self.name} takes real numbers of shape (n, {self.dim})"
        try:
            given = np.asarray(points)
        except ValueError:
            raise InputError(f"points of unequal lengths: {remedy}") from None
        if given.dtype.kind not in "biuf" or given.shape[-1:] != (self.dim,):
            raise InputError(f"points of shape {given.shape} and type {given.dtype}: {remedy}")
        count = given.size // self.dim
        columns = np.zeros((self.dim, count + -count % WIDTH))
        columns[:, :count] = given.reshape(count, self.dim).T
        errors = np.empty(columns.shape[1])
        evaluate(self.problem, columns, errors)
        return errors[:count].reshape(given.shape[:-1]) + self.minimum


class _Classic(NamedTuple):
    landscape: Landscape
    bound: float
    start: tuple[float, float]


# Starts lie away from the optimum, which denies a swarm any gain from a pull to the centre.
CLASSICS = {
    "sphere": _Classic(Landscape.SQUARES, 100, (50, 100)),
    "schwefel": _Classic(Landscape.SCHWEFEL, 500, (-500, -250)),
    "rastrigin": _Classic(Landscape.RASTRIGIN, 5.12, (2.56, 5.12)),
    "ackley": _Classic(Landscape.ACKLEY, 32, (16, 32)),
    "griewank": _Classic(Landscape.GRIEWANK, 600, (300, 600)),
    "rosenbrock": _Classic(Landscape.ROSENBROCK, 30, (15, 30)),
    "schaffer": _Classic(Landscape.SCHAFFER_F6, 100, (15, 30)),
}


def by_name(name: str, dim: int, data: PathLike | None = None) -> TestFunction:
    """A test function, such as "rastrigin" or "cec2013:12". `data` is as in `cec2013`."""
    family, _, number = name.lower().partition(":")
    if family == "cec2013":
        if not number.isdecimal():
            raise InputError(f"function {name!r} needs a number from 1 to 28, as in cec2013:12")
        return cec2013(int(number), dim, data)
    if name.lower() not in CLASSICS:
        raise unknown("function", name, [*CLASSICS, f"cec2013:{number or 'N'}"])
    return _classic(family, dim)


def cec2013(number: int, dim: int = 10, data: PathLike | None = None) -> TestFunction:
    """A function of the CEC2013 suite.

    Args:
        number: From 1 to 28.
        dim: 2, 5, or a multiple of 10 up to 100.
        data: A folder with the organisers' shift_data.txt and M_D*.txt. By default the data
            come with the extra `cec`.
    """
    if not isinstance(number, numbers.Integral) or number not in cec.NUMBERS:
        raise InputError(f"CEC2013 has no function {number!r}: choose an integer from 1 to 28")
    if not isinstance(dim, numbers.Integral) or dim not in cec_data.DIMENSIONS:
        choices = ", ".join(map(str, cec_data.DIMENSIONS))
        raise InputError(f"CEC2013 has no data for dim = {dim!r}: choose from {choices}")
    shifts, rotations = cec_data.load(dim, None if data is None else Path(data).expanduser())
    problem = problem_of(cec.parts(number, shifts, rotations), dim)
    bounds, start = (_box(-cec.BOUND, cec.BOUND, dim) for _ in range(2))
    return TestFunction(f"cec2013:{number}", int(dim), bounds, start, cec.bias(number), problem)


def _classic(name: str, dim: int) -> TestFunction:
    least = 2 if name == "rosenbrock" else 1
    if not isinstance(dim, numbers.Integral) or dim < least:
        raise InputError(f"dim = {dim!r}: {name} needs an integer of at least {least}")
    if name == "schaffer" and dim != 2:
        raise InputError(f"dim = {dim}: schaffer is defined in the plane, so use dim = 2")
    landscape, bound, start = CLASSICS[name]
    part = Part(
        landscape,
        # The landscape sums over pairs in a cycle, which in the plane has one pair twice.
        factor=0.5 if name == "schaffer" else 1.0,
        # Equation 4.8 of Erskine 2016 rounds the depth.
        level=(418.9829 - SCHWEFEL_DEPTH) * dim if name == "schwefel" else 0.0,
    )
    bounds, problem = _box(-bound, bound, dim), problem_of([part], dim)
    return TestFunction(name, int(dim), bounds, _box(*start, dim), 0.0, problem)


def _box(low: float, high: float, dim: int) -> Floats:
    return np.full((dim, 2), (low, high), np.float64)
