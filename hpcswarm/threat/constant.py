"""The closed forms for a constant drift, by the method of images (equations 5.16 and 5.17)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field
from scipy import special

from hpcswarm.errors import InputError
from hpcswarm.numerics.arrays import Floats
from hpcswarm.parameters import Parameters


class ConstantDrift(Parameters):
    """A particle with a constant v and D, and a threat at 0. The methods are those of `Passage`."""

    x0: float = Field(gt=0)
    drift: float = 0.0
    diffusivity: float = Field(1.0, gt=0)
    duration: float = Field(1.0, gt=0)

    @property
    def capture_probability(self) -> float:
        """That of meeting the threat within the duration."""
        return float(self.captured(self.duration))

    def captured(self, times: ArrayLike) -> Any:
        """The probability of capture up to each time."""
        times, width, z = self._scaled(times)
        image = (self.x0 - self.drift * times) / width
        # Each form of the image's term is used where it cannot overflow.
        with np.errstate(over="ignore"):
            early = np.exp(-z * z) * special.erfcx(abs(image))
        late = np.exp(-max(self.drift, 0) * self.x0 / self.diffusivity) * special.erfc(image)
        return (special.erfc(z) + np.where(image > 0, early, late)) / 2

    def density(self, times: ArrayLike) -> Any:
        """j(t), the probability of capture per unit time."""
        times, width, z = self._scaled(times)
        with np.errstate(over="ignore"):
            return np.exp(-z * z) * self.x0 / width / times / np.sqrt(np.pi)

    def surviving_density(self, positions: ArrayLike, time: float | None = None) -> Any:
        """P(x, t) of the particles that are still free, by default at the end."""
        _, width, z = self._scaled(self.duration if time is None else time)
        places = np.maximum(positions, 0) / width
        free = np.exp(-((places - z) ** 2)) / (width * np.sqrt(np.pi))
        return -free * np.expm1(-4 * places * self.x0 / width)

    def _scaled(self, times: ArrayLike) -> tuple[Floats, Floats, Floats]:
        """The times, √(4Dt), and the mean gap in that unit."""
        times = np.asarray(times, np.float64)
        if not (times >= 0).all():
            raise InputError("times must not be negative")
        times = np.maximum(times, 1e-200)
        width = np.sqrt(4 * self.diffusivity * times)
        return times, width, (self.x0 + self.drift * times) / width
