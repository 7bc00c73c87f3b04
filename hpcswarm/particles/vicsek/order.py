"""The polar order, and its fluctuations in time."""

import dataclasses
import math
from collections.abc import Callable
from typing import Any

from hpcswarm.analysis.averages import Average, average
from hpcswarm.numerics.arrays import Floats
from hpcswarm.numerics.compiler import kernel


@kernel
def polar_order(velocities: Floats, speed: float) -> float:
    """The length of the mean direction."""
    x = y = z = 0.0
    for k in range(len(velocities)):
        x, y = x + velocities[k, 0], y + velocities[k, 1]
        z += velocities[k, 2] if velocities.shape[1] == 3 else 0.0
    return min(math.sqrt(x * x + y * y + z * z) / (speed * len(velocities)), 1.0)


def fluctuations(orders: Any, first: int, particles: int) -> dict[str, Average]:
    """The susceptibility N·var(φ) and the Binder cumulant 1 − <φ⁴>/3<φ²>², from `first` on.

    Each is the mean of a series that holds its first-order changes, which gives the error too.
    """

    def mean(function: Callable[[Floats], Floats]) -> Average:
        return average(_Mapped(orders, function), first)

    order, second = average(orders, first).mean, mean(lambda x: x * x).mean or math.nan
    ratio = mean(lambda x: (x * x / second) ** 2).mean
    return {
        "susceptibility": mean(lambda x: particles * (x - order) ** 2),
        "binder": mean(
            lambda x: 1 - ((x * x / second) ** 2 - 2 * ratio * (x * x / second - 1)) / 3
        ),
    }


@dataclasses.dataclass
class _Mapped:
    """A function of a series that may be too long to read at once."""

    series: Any
    function: Callable[[Floats], Floats]

    def __len__(self) -> int:
        return len(self.series)

    def __getitem__(self, span: slice) -> Floats:
        return self.function(self.series[span])
