"""What a finished study says about itself, in its folder's result.json."""

import math
from typing import Literal

import pydantic

Verdict = Literal["reproduces", "differs", "not comparable", "our result"]

FILE_NAME = "result.json"


class _Plain(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(ser_json_inf_nan="strings")


class Row(_Plain):
    """A claim with our value and the verdict, or else a result of our own.

    Attributes:
        agrees_if: The values that would agree, in words.
        reason: Why the two are not comparable.
    """

    claim: str
    published: float | None = None
    agrees_if: str = ""
    measured: float
    error: float
    verdict: Verdict = "our result"
    reason: str = ""

    @property
    def ours(self) -> str:
        """The value, to the second figure of its error."""
        if math.isnan(self.measured):
            return "none"
        if not 0 < self.error < math.inf or math.isinf(self.measured):
            return f"{self.measured:.4g}"
        size = max(abs(self.measured), self.error)
        figures = min(2 + math.floor(math.log10(size)) - math.floor(math.log10(self.error)), 6)
        value, error = float(f"{self.measured:.{figures}g}"), float(f"{self.error:.2g}")
        return f"{value:g} +/- {error:g}"

    @property
    def judgement(self) -> str:
        """The verdict with its reason."""
        return f"{self.verdict}: {self.reason}" if self.reason else self.verdict


class Record(_Plain):
    """A study's findings, and how they were made.

    Attributes:
        sizes: What was run, in words, for each part of the study.
        is_published_size: Whether that is at least what the source ran, if it says.
        cpu_seconds: Over all ranks and threads, with any compilation. A killed job's are lost.
        figures: The names of the pictures beside this file.
    """

    study: str
    full: bool
    sizes: dict[str, str]
    is_published_size: bool | None
    seed: int
    version: str
    processor: str
    cpu_seconds: float
    figures: list[str]
    findings: list[Row]
