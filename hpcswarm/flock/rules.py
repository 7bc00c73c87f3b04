"""How an agent decides. The defaults are those of Charlesworth (2019), §4.1."""

from __future__ import annotations

import math
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from hpcswarm import usercode
from hpcswarm.errors import InputError, unknown
from hpcswarm.flock.optics import Optics
from hpcswarm.parameters import Parameters

MOVES = ("right", "left", "slow", "steady", "fast")
"""The columns of the scores, and the meaning of a recorded move. Space adds down and up."""

STEEPEST = 75
"""The degrees beyond which a move may not pitch."""

LONGEST = 1e12
"""The limit on lengths and coordinates, in radii. There, float64 resolves 1e-4 of a radius."""

MOST_ACTIONS = 127
"""A recorded move is one signed byte."""

_USUAL_ORDER = 0.98

# A sphere's view is emptier than a circle's, and with the plane's sensors a flock loses agents.
_IN_SPACE = {"sensors": 24, "threshold": 0.15}

# The choices that may also be a user's function.
_BUILT_IN = {
    "score": ("count", "continuous", "entropy"),
    "predictor": ("ballistic", "order", "topological", "turning", "network"),
    "actions": ("five", "sampled"),
}

# Parameters that count only with some values of a choice.
_ONLY_WITH = {
    "target_order": ("predictor", "order", "topological"),
    "predictor_noise": ("predictor", "topological"),
    "expected_turn": ("predictor", "turning"),
    "samples": ("actions", "sampled"),
    "roll_outs": ("actions", "sampled"),
}


def _choice(name: str, text: str) -> Any:
    words = _BUILT_IN[name]
    return Field(words[0], description=f"{text}: {', '.join(words)} or FILE.py:NAME.")


class Rules(Parameters):
    """How an agent scores its moves."""

    dim: int = Field(2, ge=2, le=3, description="Dimensions: 2 for the plane, or 3 for space.")
    horizon: int = Field(4, ge=1, le=12, description="Steps that an agent looks ahead.")
    score: str = _choice("score", "How the variety of future views is scored")
    speed: float = Field(10, gt=0, description="Distance of a steady or turning move.")
    speed_change: float = Field(2, ge=0, description="Added by a fast move, taken by a slow one.")
    turn: float = Field(15, ge=0, le=180, description="Angle of a turning move, in degrees.")
    radius: float = Field(1, ge=1e-30, le=1e30, description="Radius R of an agent's body.")
    sensors: int = Field(
        40, ge=1, le=4096, description="Sensors round an agent; in space 24 by default."
    )
    resolution: int = Field(
        48, ge=16, le=512, multiple_of=16, description="In space, rows of the grid of a view."
    )
    threshold: float = Field(
        0.5,
        ge=0,
        lt=1,
        description="A sensor is on when more than this part is covered; in space 0.15 by default.",
    )
    half_width: Literal["atan", "tangent"] = Field(
        "atan", description="A disc at distance d covers atan(R/d) each side, or asin(R/d)."
    )
    collisions: Literal["swept", "endpoint", "none"] = Field(
        "swept", description="Where along a move a collision ends a future."
    )
    predictor: str = _choice("predictor", "How the others are expected to fly")
    target_order: float = Field(
        _USUAL_ORDER, gt=0, le=1, description="The order that the others are expected to keep."
    )
    predictor_noise: float | None = Field(
        None,
        ge=0,
        le=360,
        description="Full width in degrees of the topological predictor's noise; by default that "
        "which gives target_order.",
    )
    expected_turn: float = Field(
        3.75,
        ge=-180,
        le=180,
        description="Degrees by which the others are expected to turn left after each step.",
    )
    network: Annotated[str, BeforeValidator(str)] | None = Field(
        None, description="Weights from `hpcswarm mimic`, in place of the shipped ones."
    )
    elongation: float = Field(
        1, ge=1, le=20, description="Long semi-axis of an elliptical body, in radii."
    )
    long_axis: Literal["along", "across"] = Field(
        "along", description="How an elliptical body lies to its heading."
    )
    blind_spot: float = Field(
        0, ge=0, le=359, description="Full angle behind an agent that it cannot see, in degrees."
    )
    blind_sensors: Literal["masked", "rescaled"] = Field(
        "masked", description="Whether sensors in the blind spot read 0, or all share the rest."
    )
    actions: str = _choice("actions", "The moves to choose from")
    samples: int = Field(8, ge=2, le=MOST_ACTIONS, description="Sampled first moves per decision.")
    roll_outs: int = Field(
        64, ge=1, le=100_000, description="Random futures after each sampled move."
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

    def refuse_unless(self, applies: bool, condition: str, *names: str) -> None:
        """Refuse parameters that have been changed to no effect."""
        for name in () if applies else names:
            if (value := getattr(self, name)) != type(self).model_fields[name].default:
                raise InputError(f"{name} = {value}: this has no effect unless {condition}")

    @model_validator(mode="after")
    def _check_space(self) -> Self:
        self.refuse_unless(self.dim == 3, "dim is 3", "resolution")
        if self.dim == 2:
            return self
        # Not as if the user had set them, so that a copy for the plane has the plane's.
        self.__dict__.update({n: v for n, v in _IN_SPACE.items() if n not in self.model_fields_set})
        self.refuse_unless(self.dim == 2, "dim is 2", "elongation", "blind_spot", "actions")
        if self.predictor in ("topological", "network"):
            raise InputError(f"predictor = {self.predictor}: this needs dim = 2; try order")
        if self.speed > 1000 * self.radius:
            raise InputError(f"speed = {self.speed:g}: in space the limit is 1,000 radii")
        if self.horizon > 9:
            raise InputError(f"horizon = {self.horizon}: in space the limit is 9")
        if self.sensors % 2 or (
            self.score != "continuous" and self.sensors > self.resolution**2 / 8
        ):
            raise InputError(
                f"sensors = {self.sensors}: in space give an even number, of at most "
                f"{self.resolution**2 // 8} at a resolution of {self.resolution}"
            )
        return self

    @model_validator(mode="after")
    def _check_effects(self) -> Self:
        for name, (choice, *values) in _ONLY_WITH.items():
            condition = f"{choice} is {' or '.join(values)}"
            self.refuse_unless(getattr(self, choice) in values, condition, name)
        if self.predictor_noise is not None and self.target_order != _USUAL_ORDER:
            raise InputError("give target_order or predictor_noise, not both")
        return self

    @model_validator(mode="after")
    def _check_speeds(self) -> Self:
        if self.speed_change > self.speed:
            raise ValueError(
                f"speed_change = {self.speed_change:g}: must be at most the speed, {self.speed:g}; "
                "give a speed_change too"
            )
        if not 1e-6 <= self.speed / self.radius <= 1e6:
            raise ValueError(f"speed = {self.speed:g}: must be between 1e-6 and 1e6 radii")
        return self

    @property
    def moves(self) -> tuple[tuple[float, float], ...]:
        """The turn in radians and the distance of each move. Sampled actions have none."""
        if self.actions == "sampled":
            raise InputError("actions = sampled: this needs a fixed set of moves")
        if self.actions != "five":
            from hpcswarm.flock import custom

            return custom.moves(self)
        return self.five_moves + ((0, self.speed),) * 2 * (self.dim == 3)

    @property
    def pitches(self) -> tuple[float, ...]:
        """The radians by which each move pitches up."""
        if self.dim == 2:
            return (0.0,) * len(self.moves)
        return 0, 0, 0, 0, 0, -math.radians(self.turn), math.radians(self.turn)

    @property
    def poses(self) -> float:
        """Roughly how many distinct poses lie within the horizon."""
        if self.actions == "sampled":
            return self.samples * self.roll_outs * self.horizon
        if self.actions != "five":
            from hpcswarm.flock.actions import estimate_poses

            return estimate_poses(self.moves, self.horizon)
        return 3.4 ** (self.horizon + 1) if self.dim == 2 else 1.9 * 5.7**self.horizon

    @property
    def five_moves(self) -> tuple[tuple[float, float], ...]:
        """The turn in radians and the distance of each of `MOVES`, whatever the actions."""
        turn, speed, change = math.radians(self.turn), self.speed, self.speed_change
        return (-turn, speed), (turn, speed), (0, speed - change), (0, speed), (0, speed + change)

    @property
    def move_names(self) -> tuple[str, ...]:
        """What to call each column of the scores."""
        if self.actions == "five":
            return MOVES + ("down", "up") * (self.dim == 3)
        if self.actions == "sampled":
            return tuple(f"sample {k}" for k in range(self.samples))
        return tuple(f"{math.degrees(turn):g}°, {distance:g}" for turn, distance in self.moves)

    @property
    def axes(self) -> tuple[float, float]:
        """A body's semi-axes along and across its heading, in radii."""
        long = float(self.elongation)
        return (long, 1.0) if self.long_axis == "along" else (1.0, long)

    @property
    def optics(self) -> Optics:
        """The body and the senses. Without sensors to mask, a blind spot narrows the field."""
        tangent, blind = self.half_width == "tangent" or self.elongation > 1, self.blind_spot / 360
        origin, span, first, end = 0.0, 1.0, 0, 0
        if blind and (self.blind_sensors == "rescaled" or self.score == "continuous"):
            origin, span = (blind - 1) / 2, 1 - blind
        elif blind:
            # Those whose middle lies within the blind spot.
            first = math.floor((1 - blind) / 2 * self.sensors + 0.5 + 1e-9)
            end = max(self.sensors - first, first)
        threshold = float(self.threshold)
        return Optics(*self.axes, tangent, origin, span, self.sensors, threshold, first, end)

    def user_code(self) -> tuple[str, ...]:
        """The choices that name a user's function."""
        return tuple(getattr(self, name) for name in _BUILT_IN if ":" in getattr(self, name))
