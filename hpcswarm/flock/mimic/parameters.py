"""The settings of the mimic's stages. Importing this loads neither numpy nor numba."""

import re
from collections.abc import Iterable
from typing import Any

from pydantic import Field, field_validator

from hpcswarm.parameters import Parameters

MOST_UNITS = 2048


class Gathering(Parameters):
    """Which runs are flown and labelled."""

    runs: int = Field(100, ge=2, le=1_000_000, description="Runs to label; the thesis had 800.")
    steps: int = Field(250, ge=1, le=1_000_000, description="Steps in each run.")


class Training(Parameters):
    """How a network learns from samples."""

    hidden: str | None = Field(
        None,
        description="Units in each hidden layer; by default the start's, or else 200,100,50,25.",
    )
    epochs: int = Field(5, ge=1, le=100_000, description="Passes over the samples.")
    rate: float = Field(0.002, gt=0, le=1, description="Adam's learning rate.")
    batch: int = Field(512, ge=1, le=32768, description="Samples behind each of Adam's steps.")

    @field_validator("hidden", mode="before")
    @classmethod
    def _as_text(cls, value: Any) -> str | None:
        if value is None:
            return None
        is_list = isinstance(value, Iterable) and not isinstance(value, str)
        words = list(map(str, value)) if is_list else re.split(r"[\s,]+", str(value).strip("()[] "))
        if not 0 < len(words) <= 16 or not all(
            word.isdecimal() and 0 < int(word) <= MOST_UNITS for word in words
        ):
            raise ValueError(f"must be up to 16 numbers from 1 to {MOST_UNITS}, such as 100,50")
        return ",".join(words)


class Testing(Parameters):
    """How a network's flocks are compared with FSM's."""

    flocks: int = Field(10, ge=2, le=100_000, description="Flocks to fly, each with its own seed.")
    flight: int = Field(1000, ge=1, le=10**9, description="Steps that each flock flies.")
    whole: float = Field(
        0.8, ge=0, le=1, description="The part of the flocks that must keep 90% of their agents."
    )


class Refining(Testing, Training, Gathering):
    """Rounds of gathering on the network's own flights, training and testing."""

    rounds: int = Field(5, ge=1, le=1000, description="Rounds at most.")
    runs: int = Field(100, ge=2, le=1_000_000, description="Runs to label in each round.")
    epochs: int = Field(2, ge=1, le=100_000, description="Passes over all samples in each round.")
    rate: float = Field(0.001, gt=0, le=1, description="Adam's learning rate.")
