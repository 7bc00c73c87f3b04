"""Published claims, and the verdict that a measurement gives on them."""

import dataclasses
import math
from typing import Literal, NamedTuple

from scipy import stats

from hpcswarm.numerics.arrays import Flags, Floats

Verdict = Literal["reproduces", "differs", "inconclusive"]


class Measured(NamedTuple):
    """Our value and its standard error, which is 0 for an exact value.

    Attributes:
        runs: How many runs the error comes from, if they are few enough to matter.
    """

    value: float
    error: float
    runs: float = math.inf


def mean_of(values: Floats) -> Measured:
    """The mean of independent runs."""
    return Measured(float(values.mean()), float(stats.sem(values)), len(values))


def share_of(flags: Flags) -> Measured:
    """The share of runs, with Agresti and Coull's error, which is not 0 when all agree."""
    size = len(flags) + 4
    centre = (flags.sum() + 2) / size
    return Measured(float(flags.mean()), math.sqrt(centre * (1 - centre) / size))


@dataclasses.dataclass(frozen=True)
class Claim:
    """A published value of a statistic. Its tolerance is fixed before the study is run.

    Attributes:
        text: The statistic, and where it was published.
        relation: Whether ours must lie within the tolerance of the published value, or may be
            anything below or above that.
    """

    text: str
    published: float
    tolerance: float = 0.0
    relation: Literal["within", "below", "above"] = "within"

    def verdict(self, measured: Measured) -> Verdict:
        """Inconclusive unless two standard errors either way would give the same answer.

        An error from few runs is itself uncertain, so Student's t widens the two.
        """
        low = -math.inf if self.relation == "below" else self.published - self.tolerance
        high = math.inf if self.relation == "above" else self.published + self.tolerance
        few = math.isfinite(measured.runs)
        room = measured.error * (stats.t.isf(stats.norm.sf(2), measured.runs - 1) if few else 2)
        least, most = measured.value - room, measured.value + room
        if low <= least and most <= high:
            return "reproduces"
        return "differs" if most < low or least > high else "inconclusive"

    @property
    def target(self) -> str:
        """The values that would agree, for people to read."""
        if self.relation == "within":
            return f"{self.published:g}" + (f" +/- {self.tolerance:.3g}" if self.tolerance else "")
        limit = self.published + self.tolerance * (1 if self.relation == "below" else -1)
        return f"{self.relation} {limit:g}"


class Finding(NamedTuple):
    """One row of a study's table."""

    claim: Claim
    measured: Measured

    def row(self) -> dict[str, str | float]:
        """The finding as plain values."""
        return {
            "claim": self.claim.text,
            "published": float(self.claim.published),
            "agrees_if": self.claim.target,
            "measured": float(self.measured.value),
            "error": float(self.measured.error),
            "verdict": self.claim.verdict(self.measured),
        }


def always(text: str, flags: Flags) -> Finding:
    """What the thesis says of every run agrees if it holds in more than three of four."""
    return Finding(Claim(f"{text}, share of runs", 1, 0.25, "above"), share_of(flags))
