"""Where a flock is steered, and how (Charlesworth 2019, §4.9)."""

from __future__ import annotations

import math
import re
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from hpcswarm.flock.rules import Rules
from hpcswarm.model import State

SHIPPED_WALLS = ("boxes", "maze")


class Steering(Rules):
    """The rules, with a constant turn, a path, a goal or walls to steer by."""

    steer: float = Field(
        0, ge=-180, le=180, description="Degrees that the flock turns left in each step."
    )
    path: str | None = Field(
        None,
        description="A table of waypoints x, y to follow. With a path, a goal or walls, the "
        "horizon is 5 by default.",
    )
    goal: str | None = Field(
        None, description="A pose X,Y,DEGREES that the flock reaches along a Bézier path."
    )
    walls: str | None = Field(
        None,
        description=f"{', '.join(SHIPPED_WALLS)} or a table of x1, y1, x2, y2. Without a path or "
        "a goal, the flock plans its own route among them.",
    )
    origin: str | None = Field(
        None, description="The pose X,Y,DEGREES to set out from, for a goal or walls; else 0,0,0."
    )
    steering: Literal["expectation", "naive"] = Field(
        "expectation", description="Whether agents expect the others to turn, or are turned."
    )
    steer_limit: float | None = Field(
        None,
        ge=0.01,
        le=90,
        description="The tightest turn along a path, in degrees per step; by default turn/4.",
    )
    meta_horizon: int = Field(
        20, ge=1, le=100, description="Meta-steps that the route among walls looks ahead."
    )
    meta_step: int = Field(10, ge=1, le=100, description="Steps in a meta-step.")
    margin: float | None = Field(
        None,
        gt=0,
        description="What the route keeps clear of walls; by default 100·R·√(agents/50).",
    )

    @model_validator(mode="before")
    @classmethod
    def _look_further_on_a_course(cls, values: dict[str, Any]) -> dict[str, Any]:
        """At the usual horizon of 4, a flock that turns at its limit may split."""
        has_course = any(values.get(name) for name in ("path", "goal", "walls"))
        return {"horizon": 5} | values if has_course else values

    @field_validator("path", "walls", mode="before")
    @classmethod
    def _file_name(cls, value: Any) -> Any:
        return str(value) if isinstance(value, Path) else value

    @field_validator("goal", "origin", mode="before")
    @classmethod
    def _pose_as_text(cls, value: Any) -> Any:
        if value is None:
            return None
        try:
            parts = re.split(r"[\s,;]+", value.strip("()[] ")) if isinstance(value, str) else value
            x, y, degrees = map(float, parts)
        except (TypeError, ValueError):
            raise ValueError("must be three numbers: X,Y,DEGREES") from None
        if not (abs(x) <= 1e12 and abs(y) <= 1e12 and abs(degrees) <= 1e6):
            raise ValueError("must be finite, within 1e12 and 1e6 degrees")
        return ",".join(repr(number).removesuffix(".0") for number in (x, y, degrees))

    @model_validator(mode="after")
    def _check_steering(self) -> Self:
        aims = [name for name in ("steer", "path", "goal") if getattr(self, name)]
        if len(aims) > 1 or (self.steer and self.walls):
            raise ValueError(f"{' and '.join([*aims, 'walls'][:2])} both set the course: give one")
        sets_out = self.has_course and not self.path
        self.refuse_unless(sets_out, "there is a goal, or walls and no path", "origin")
        self.refuse_unless(self.has_course, "there is a path, a goal or walls", "steer_limit")
        planning = "meta_horizon", "meta_step", "margin"
        self.refuse_unless(self.plans_route, "there are walls, and no path or goal", *planning)
        if self.has_course and self.tightest_turn < math.radians(0.01):
            raise ValueError(f"turn = {self.turn:g}: too small to follow a path")
        return self

    def input_files(self) -> tuple[str, ...]:
        walls = None if (self.walls or "").lower() in SHIPPED_WALLS else self.walls
        return tuple(name for name in (self.path, walls, self.network) if name)

    def is_over(self, state: State) -> bool:
        """Whether the route ahead has met a dead end."""
        return bool(state.get("dead_end", False))

    @property
    def has_course(self) -> bool:
        """Whether there is a line for the flock's centre to follow."""
        return bool(self.path or self.goal or self.walls)

    @property
    def plans_route(self) -> bool:
        """Whether that line comes from counting futures among walls."""
        return bool(self.walls and not self.path and not self.goal)

    @property
    def is_steered(self) -> bool:
        """Whether the flock is turned at all."""
        return bool(self.steer) or self.has_course

    @property
    def tightest_turn(self) -> float:
        """In radians per step."""
        return math.radians(self.steer_limit or self.turn / 4)
