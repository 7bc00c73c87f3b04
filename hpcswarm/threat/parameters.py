"""What a user sets when asking about escape from a threat."""

import math
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from hpcswarm.errors import InputError
from hpcswarm.parameters import Parameters, Seeded

TOLERANCE = 1e-6
_LEAST, _MOST = 1e-30, 1e30
_FORMS = "A number, a table, or FILE.py:NAME."


class ToleranceError(InputError):
    """The tolerance is out of reach, so there is no result."""


def out_of_reach(tolerance: float, cause: str) -> ToleranceError:
    """The error, with a cause that ends in its remedy."""
    return ToleranceError(f"tolerance = {tolerance:g} cannot be reached: {cause}")


def only_within(tolerance: float, error: float) -> ToleranceError:
    """The error for a result whose relative error is known, and too large."""
    if not error < 0.01:
        return out_of_reach(tolerance, "no digit of the result is certain; give gentler input")
    possible = 10 ** math.ceil(math.log10(2 * error))
    return out_of_reach(tolerance, f"the error may be {error:.1e}; ask for {possible:g}")


class Encounter(Parameters):
    """A particle near a threat: dX = v(t) dt + √(2D) dW, until it meets the threat."""

    x0: float = Field(0.2, ge=-_MOST, le=_MOST, description="Where the particle starts.")
    duration: float = Field(1.0, ge=_LEAST, le=_MOST, description="T: how long the threat lasts.")
    tolerance: float = Field(
        TOLERANCE, ge=1e-12, le=0.1, description="The greatest relative error of a result."
    )


class Choice(Encounter):
    """An encounter in which the particle chooses its drift, with a threat at 0 and a constant D."""

    x0: float = Field(gt=0, le=_MOST)
    alpha: float = Field(ge=_LEAST, le=_MOST)
    diffusivity: float = Field(ge=_LEAST, le=_MOST)

    @property
    def scaled(self) -> tuple[float, float]:
        """x0 and α in units where D = T = 1."""
        return self.x0 / math.sqrt(self.diffusivity * self.duration), self.alpha * self.diffusivity


class Question(Seeded, Encounter):
    """All that the command, or a cell of a sweep, can be asked."""

    alpha: float | None = Field(
        None, ge=_LEAST, le=_MOST, description="Find the best drift at this price of energy."
    )
    optimum: Literal["full", "approximate"] = Field(
        "full", description="The true best drift, or the best if diffusion dominates."
    )
    drift: Any = Field(None, description=f"v(t), away from the threat; 0 by default. {_FORMS}")
    boundary: Any = Field(0, description=f"B(t), where the threat is. {_FORMS}")
    diffusivity: Any = Field(1, description=f"D(t). {_FORMS}")
    thesis_steps: int | None = Field(
        None, ge=2, le=50_000, description="Also use the thesis's scheme, with this many steps."
    )
    samples: int | None = Field(
        None, ge=100, le=10**10, description="Also simulate this many Brownian particles."
    )

    @model_validator(mode="after")
    def _check_aim(self) -> Self:
        if self.alpha is not None and self.drift is not None:
            raise ValueError("give alpha to find the best drift, or a drift to follow, not both")
        if self.alpha is None and self.optimum != "full":
            raise ValueError(f"optimum = {self.optimum}: give alpha too")
        return self
