"""What a user sets about a run, beside the model's own parameters."""

import re
from typing import Annotated, Any, Self, TypeAlias

from pydantic import BeforeValidator, Field, model_validator

from hpcswarm.parameters import Parameters, Seeded

_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_NUMBER = r"\d+(?:\.\d+)?"


def _seconds(text: Any) -> Any:
    """Seconds from `90`, `1h30m`, `1:30:00` or `2-12:00:00`."""
    if not isinstance(text, str) or re.fullmatch(r"[-+\d.eE]+", text):
        return text
    text = text.lower().replace(" ", "").replace("min", "m")
    if clock := re.fullmatch(r"(?:(\d+)-)?(\d+):(\d\d):(\d\d)", text):
        return sum(int(n or 0) * s for n, s in zip(clock.groups(), _UNITS.values(), strict=True))
    if re.fullmatch(rf"({_NUMBER}[dhms])+", text):
        return sum(float(n) * _UNITS[unit] for n, unit in re.findall(rf"({_NUMBER})(.)", text))
    raise ValueError("must be seconds, or a time such as 1h30m or 1:30:00")


Seconds: TypeAlias = Annotated[float, BeforeValidator(_seconds)]


class Schedule(Seeded):
    """With the model and its start, this decides every number of a run."""

    steps: int = Field(1000, ge=0, le=10**12, description="Steps in all.")
    every: int = Field(1, ge=1, le=10**12, description="Record every n-th step.")
    settle: int | None = Field(
        None, ge=0, description="Steps that the averages skip; by default the first half."
    )

    @model_validator(mode="after")
    def _check_settle(self) -> Self:
        if self.settle and self.settle > self.steps:
            raise ValueError(f"settle = {self.settle}: must be at most the {self.steps} steps")
        return self

    @property
    def first_averaged(self) -> int:
        """The first step that counts towards the averages."""
        return self.steps // 2 if self.settle is None else self.settle

    @classmethod
    def of(cls, **given: int | None) -> Self:
        """A schedule that remembers which of its settings were left out, as None."""
        return cls(**{name: value for name, value in given.items() if value is not None})

    def completed(self, earlier: Self | None = None) -> Self:
        """With what was left out taken from the run that this one continues, and with a seed."""
        whole = earlier.replace(**self.model_dump(exclude_unset=True)) if earlier else self
        return whole.replace(seed=whole.chosen_seed())


class Pace(Parameters):
    """When to save and when to stop. No result depends on these."""

    checkpoint: Seconds = Field(60, ge=0, description="Time between checkpoints.")
    walltime: Seconds | None = Field(
        None, gt=0, description="Stop at a checkpoint within this time, such as 3h50m."
    )
