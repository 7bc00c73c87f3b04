import numpy as np
import pytest

from hpcswarm.studies.lab import Lab
from hpcswarm.studies.vicsek.hysteresis import loop


class SmallLab(Lab):
    def sweep(self, name, subject, vary, **options):
        vary = vary | {"agents": [count // 16 for count in vary["agents"]]}
        if "steps" in vary:
            return super().sweep(name, subject, vary | {"steps": [10]}, **options)
        return super().sweep(name, subject, vary, **options | {"steps": 100, "settle": 20})


@pytest.mark.slow
@pytest.mark.parametrize(("study", "claims"), [("transition", 8), ("hysteresis", 3)])
def test_a_study_measures_all_its_claims_and_draws(study, claims, carry_out):
    rows = carry_out(f"vicsek-{study}", SmallLab)
    assert np.isfinite([row.measured for row in rows]).sum() == claims


def test_each_stage_of_a_loop_remembers_the_last():
    # Stages are too short for order to come back, and a fresh start would be aligned.
    orders = loop("metric", 1000, 10, seed=1)
    assert orders["rising"][0] > 0.7 > orders["falling"][0]
