import numpy as np
import pytest

import hpcswarm
from hpcswarm.studies.chemistry._outcomes import CLASSES, EVERY, outcome
from hpcswarm.studies.chemistry.edge import onsets
from hpcswarm.studies.lab import Lab


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("study", "steps", "claims"),
    [
        ("phases", 60, 5),
        ("division", 300, 15),
        ("populations", 30, 6),
        ("radius", 40, 7),
        ("avoidance", 40, 7),
        ("cohesion", 40, 6),
        ("edge", 40, 5),
        ("speeds", 600, 5),
        ("large", 10, 3),
        ("catalyst", 40, 4),
        ("repeated", 300, 7),
        ("inside-out", 100, 4),
        ("outside-in", 40, 2),
        ("oscillator", 40, 4),
    ],
)
def test_a_study_judges_its_claims_and_draws(study, steps, claims, carry_out):
    class ShortLab(Lab):
        def sweep(self, name, subject, vary, **options):
            return super().sweep(name, subject, vary, **options | {"steps": steps, "repeats": 2})

    rows = carry_out(f"chemistry-{study}", ShortLab)
    assert len(rows) == claims
    # In so short a time, some cells have no division to measure.
    assert np.isfinite([row.measured for row in rows]).mean() > 0.5


@pytest.mark.parametrize(
    ("changes", "kind"),
    [
        ({}, "3D"),
        ({"dim": 2}, "2D"),
        ({"separation_1": 30, "separation_2": 5}, "2D+"),
        ({"separation_2": 30}, "0"),
        ({"cohesion_1": 0.2}, "Y"),
    ],
)
def test_clear_cases_get_the_thesiss_class(changes, kind):
    run = hpcswarm.run(hpcswarm.Chemistry(**changes), steps=1500, every=EVERY, seed=1)
    assert CLASSES[outcome(run)["kind"]] == kind


def test_the_onset_is_the_first_value_that_breaks_the_cell():
    broken = np.array([[[0, 0], [1, 0], [0, 0], [1, 0]]], bool)
    assert onsets(np.array([[10, 20, 30, 40]]), broken).tolist() == [[20, 40]]
