import math

import pytest

from hpcswarm.studies.claims import Claim, Measured


@pytest.mark.parametrize(
    ("relation", "value", "error", "verdict"),
    [
        ("within", 10.5, 0.2, "reproduces"),
        ("within", 10.5, 0.3, "inconclusive"),
        ("within", 11.5, 0.3, "inconclusive"),
        ("within", 8.5, 0.2, "differs"),
        ("within", 10, math.nan, "inconclusive"),
        ("within", math.nan, 0, "inconclusive"),
        ("below", -100, 1, "reproduces"),
        ("below", 12, 0, "differs"),
        ("above", 100, 1, "reproduces"),
        ("above", 9, 1, "inconclusive"),
    ],
)
def test_a_verdict_needs_two_standard_errors_of_room(relation, value, error, verdict):
    assert Claim("a claim", 10, 1, relation).verdict(Measured(value, error)) == verdict


@pytest.mark.parametrize(
    ("runs", "verdict"), [(2, "inconclusive"), (3, "inconclusive"), (10, "reproduces")]
)
def test_an_error_from_few_runs_needs_more_room(runs, verdict):
    assert Claim("a gain", 0, 0, "above").verdict(Measured(3, 1, runs)) == verdict
