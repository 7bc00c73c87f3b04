import math

import numpy as np
import pytest

from hpcswarm.studies.claims import Claim, Finding, Result
from hpcswarm.studies.measured import NOT_RUN, Measured, bootstrapped, difference, ratio
from hpcswarm.studies.record import Row


@pytest.mark.parametrize(
    ("relation", "value", "error", "verdict"),
    [
        ("within", 10.5, 0.2, "reproduces"),
        ("within", 10.5, 0.3, "not comparable"),
        ("within", 11.5, 0.3, "not comparable"),
        ("within", 8.5, 0.2, "differs"),
        ("within", 10, math.nan, "not comparable"),
        ("within", math.nan, 0, "not comparable"),
        ("below", -100, 1, "reproduces"),
        ("below", 12, 0, "differs"),
        ("above", 100, 1, "reproduces"),
        ("above", 9, 1, "not comparable"),
    ],
)
def test_a_verdict_needs_two_standard_errors_of_room(relation, value, error, verdict):
    assert Claim("a claim", 10, 1, relation).judge(Measured(value, error))[0] == verdict


@pytest.mark.parametrize(
    ("runs", "verdict"), [(2, "not comparable"), (3, "not comparable"), (10, "reproduces")]
)
def test_an_error_from_few_runs_needs_more_room(runs, verdict):
    assert Claim("a gain", 0, 0, "above").judge(Measured(3, 1, runs))[0] == verdict


@pytest.mark.parametrize(
    ("guessed", "measured", "reason"),
    [
        (False, Measured(10, 5), "too noisy at this size"),
        (False, NOT_RUN, "size not run"),
        (True, Measured(10, 0), "parameters unpublished"),
        (True, Measured(99, 0), "parameters unpublished"),
    ],
)
def test_what_is_not_comparable_has_a_reason(guessed, measured, reason):
    row = Finding(Claim("a claim", 10, 1, guessed=guessed), measured).row()
    assert row.judgement == f"not comparable: {reason}"


@pytest.mark.parametrize(
    ("value", "error", "ours"),
    [
        (0.98765, 0.00123, "0.9877 +/- 0.0012"),
        (2688.4, 470, "2690 +/- 470"),
        (-0.004, 0.2, "-0.004 +/- 0.2"),
        (154, 0, "154"),
        (math.inf, 9.5, "inf"),
        (*NOT_RUN[:2], "none"),
    ],
)
def test_our_own_result_is_stored_and_shown_to_its_error(value, error, ours):
    stored = Result("a value", Measured(value, error)).row().model_dump_json()
    row = Row.model_validate_json(stored)
    assert (row.ours, row.judgement, row.published) == (ours, "our result", None)


def test_errors_add_in_quadrature():
    assert difference(Measured(5, 3, 9), Measured(1, 4, 6)) == (4, 5, 6)
    assert ratio(Measured(100, 3, 9), Measured(-50, 2, 6)) == pytest.approx((-2, 0.1, 6))


@pytest.mark.parametrize("repeats", [2, 10])
def test_resampling_gives_the_standard_errors_of_independent_groups(repeats):
    half = np.random.default_rng(0).normal(5, 2, (300, repeats))
    mean, gap = bootstrapped(lambda r: [r[0].mean(), np.mean(r[0] - r[1])], np.array([half, half]))
    assert (mean.value, gap.value) == pytest.approx((half.mean(), 0))
    error = 2 / math.sqrt(half.size)
    assert (mean.error, gap.error) == pytest.approx((error, math.sqrt(2) * error), rel=0.15)
