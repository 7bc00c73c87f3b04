"""A question's answer, for the command and for the cells of a sweep."""

from typing import Any

from hpcswarm.method import Method
from hpcswarm.parallel.team import Team
from hpcswarm.parameters import Progress
from hpcswarm.pso.stability.fates import convergence_probability, escape_probability
from hpcswarm.pso.stability.moments import finite_time_exponents, generalised_exponent
from hpcswarm.pso.stability.neutral import neutral_alpha
from hpcswarm.pso.stability.parameters import Estimator, Question
from hpcswarm.pso.stability.verdict import Stability, lyapunov

_VALUES = {"finite_time": "mean", "escape": "escaped"}


def answer(question: Question, team: Team) -> tuple[Stability, dict[str, Any]]:
    """The exponent, and by name whatever else is asked."""
    values, gap, further = question.values, question.gap, dict[str, Any]()
    estimator = question.model_dump(include=set(Estimator.model_fields))
    result = lyapunov(*values, **estimator, comm=team)
    common: dict[str, Any] = {"seed": question.seed, "comm": team}
    if question.order is not None:
        further["generalised"] = generalised_exponent(*values, question.order, **common)
    common["samples"] = question.samples
    if question.finite_time:
        further["finite_time"] = finite_time_exponents(*values, question.finite_time, **common)
    if question.escape:
        further["escape"] = escape_probability(*values, **common)
    if gap is not None:
        further["convergence"] = convergence_probability(*values, gap, **common)
        further["neutral_alpha"] = neutral_alpha(question.omega, gap, question.split, **common)
    return result, further


class Exponents(Method[Question]):
    """What `hpcswarm sweep lyapunov` sweeps."""

    name, kind = "lyapunov", Question

    def results(
        self, settings: Question, team: Team, progress: Progress | None
    ) -> dict[str, float]:
        result, further = answer(settings, team)
        numbers = {"exponent": result.exponent, "exponent_error": result.error}
        for name, found in further.items():
            numbers[name] = getattr(found, _VALUES.get(name, "value"))
            numbers[f"{name}_error"] = found.error
        return numbers | {"mean_square_exponent": result.mean_square_exponent}
