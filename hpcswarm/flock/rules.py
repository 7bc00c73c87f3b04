"""How an agent decides. The defaults are those of Charlesworth (2019), §4.1."""

from __future__ import annotations

import math
from typing import Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from hpcswarm import usercode
from hpcswarm.errors import InputError, unknown
from hpcswarm.parameters import Parameters

MOVES = ("right", "left", "slow", "steady", "fast")
"""The columns of the scores, and the meaning of a recorded move."""

LONGEST = 1e12
"""The limit on lengths and coordinates, in radii. There, float64 resolves 1e-4 of a radius."""

# The choices that may also be a user's function.
_BUILT_IN = {"predictor": ("ballistic", "order", "turning")}

# Parameters that count only with some values of a choice.
_ONLY_WITH = {
    "target_order": ("predictor", "order"),
    "expected_turn": ("predictor", "turning"),
}


class Rules(Parameters):
    """How an agent scores its moves."""

    horizon: int = Field(4, ge=1, le=12, description="Steps that an agent looks ahead.")
    score: Literal["count", "continuous", "entropy"] = Field(
        "count", description="How the variety of future views is scored."
    )
    speed: float = Field(10, gt=0, description="Distance of a steady or turning move.")
    speed_change: float = Field(2, ge=0, description="Added by a fast move, taken by a slow one.")
    turn: float = Field(15, ge=0, le=180, description="Angle of a turning move, in degrees.")
    radius: float = Field(1, ge=1e-30, le=1e30, description="Radius R of an agent's disc.")
    sensors: int = Field(40, ge=1, le=4096, description="Sensors round an agent.")
    threshold: float = Field(
        0.5, ge=0, lt=1, description="A sensor is on when more than this part is covered."
    )
    half_width: Literal["atan", "tangent"] = Field(
        "atan", description="A disc at distance d covers atan(R/d) each side, or asin(R/d)."
    )
    collisions: Literal["swept", "endpoint", "none"] = Field(
        "swept", description="Where along a move a collision ends a future."
    )
    predictor: str = Field(
        "ballistic",
        description="How the others are expected to fly: "
        f"{', '.join(_BUILT_IN['predictor'])} or FILE.py:NAME.",
    )
    target_order: float = Field(
        0.98, gt=0, le=1, description="The order that the others are expected to keep."
    )
    expected_turn: float = Field(
        3.75,
        ge=-180,
        le=180,
        description="Degrees by which the others are expected to turn left after each step.",
    )

    @field_validator(*_BUILT_IN)
    @classmethod
    def _name_or_function(cls, value: str, field: ValidationInfo) -> str:
        name = field.field_name or ""
        if ":" in value:
            return usercode.located(value)
        if value.lower() not in _BUILT_IN[name]:
            raise unknown(name, value, [*_BUILT_IN[name], "FILE.py:NAME"])
        return value.lower()

    @model_validator(mode="after")
    def _check_effects(self) -> Self:
        for name, (choice, *values) in _ONLY_WITH.items():
            value, default = getattr(self, name), type(self).model_fields[name].default
            if value != default and getattr(self, choice) not in values:
                raise InputError(
                    f"{name} = {value}: this has no effect unless {choice} is {' or '.join(values)}"
                )
        return self

    @model_validator(mode="after")
    def _check_speeds(self) -> Self:
        if self.speed_change > self.speed:
            raise ValueError(
                f"speed_change = {self.speed_change:g}: must be at most the speed, {self.speed:g}"
            )
        if not 1e-6 <= self.speed / self.radius <= 1e6:
            raise ValueError(f"speed = {self.speed:g}: must be between 1e-6 and 1e6 radii")
        return self

    @property
    def moves(self) -> tuple[tuple[float, float], ...]:
        """The turn in radians and the distance of each of `MOVES`."""
        turn, speed, change = math.radians(self.turn), self.speed, self.speed_change
        return (-turn, speed), (turn, speed), (0, speed - change), (0, speed), (0, speed + change)

    def user_code(self) -> tuple[str, ...]:
        """The choices that name a user's function."""
        return tuple(getattr(self, name) for name in _BUILT_IN if ":" in getattr(self, name))
