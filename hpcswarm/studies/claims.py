"""Published claims, and the verdict that a measurement gives on them."""

import dataclasses
import math
from typing import Literal, NamedTuple

from scipy import stats

from hpcswarm.numerics.arrays import Flags
from hpcswarm.studies.measured import Measured, share_of
from hpcswarm.studies.record import Row, Verdict


@dataclasses.dataclass(frozen=True)
class Claim:
    """A published value of a statistic. Its tolerance is fixed before the study is run.

    Attributes:
        text: The statistic, and where it was published.
        relation: Whether ours must lie within the tolerance of the published value, or may be
            anything below or above that.
        guessed: Whether the value hangs on a parameter that the source does not give.
    """

    text: str
    published: float
    tolerance: float = 0.0
    relation: Literal["within", "below", "above"] = "within"
    guessed: bool = False

    def judge(self, measured: Measured) -> tuple[Verdict, str]:
        """The verdict, with the reason if it is "not comparable".

        Any other verdict needs two standard errors either way to give the same answer. An error
        from few runs is itself uncertain, so Student's t widens the two.
        """
        if math.isnan(measured.value):
            return "not comparable", "size not run"
        if self.guessed:
            return "not comparable", "parameters unpublished"
        low = -math.inf if self.relation == "below" else self.published - self.tolerance
        high = math.inf if self.relation == "above" else self.published + self.tolerance
        few = math.isfinite(measured.runs)
        room = measured.error * (stats.t.isf(stats.norm.sf(2), measured.runs - 1) if few else 2)
        least, most = measured.value - room, measured.value + room
        if low <= least and most <= high:
            return "reproduces", ""
        if most < low or least > high:
            return "differs", ""
        return "not comparable", "too noisy at this size"

    @property
    def target(self) -> str:
        """The values that would agree, for people to read."""
        if self.relation == "within":
            return f"{self.published:g}" + (f" +/- {self.tolerance:.3g}" if self.tolerance else "")
        limit = self.published + self.tolerance * (1 if self.relation == "below" else -1)
        return f"{self.relation} {limit:g}"


class Finding(NamedTuple):
    """What we measured of a claim."""

    claim: Claim
    measured: Measured

    def row(self) -> Row:
        """The finding as plain values."""
        verdict, reason = self.claim.judge(self.measured)
        return Row(
            claim=self.claim.text,
            published=self.claim.published,
            agrees_if=self.claim.target,
            measured=self.measured.value,
            error=self.measured.error,
            verdict=verdict,
            reason=reason,
        )


class Result(NamedTuple):
    """A measurement of our own. Nothing has been published to compare it with."""

    text: str
    measured: Measured

    def row(self) -> Row:
        """The result as plain values."""
        return Row(claim=self.text, measured=self.measured.value, error=self.measured.error)


def always(text: str, flags: Flags) -> Finding:
    """What the thesis says of every run agrees if it holds in more than three of four."""
    return Finding(Claim(f"{text}, share of runs", 1, 0.25, "above"), share_of(flags))
