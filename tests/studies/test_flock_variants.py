import functools

import numpy as np
import pytest

from hpcswarm.studies.lab import Lab


class BriefLab(Lab):
    """A study at its default size, with brief runs."""

    def sweep(self, name, subject, vary, **options):
        if name == "iterations":
            subject = functools.partial(subject, iterations=1, steps=110)
        elif name != "calibration":
            options |= {"steps": 10, "settle": None}
        return super().sweep(name, subject, vary, **options | {"repeats": 2})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("study", "claims"), [("self-consistency", 7), ("ellipses", 10), ("blind-spot", 8)]
)
def test_a_study_measures_all_its_claims_and_draws(study, claims, carry_out):
    rows = carry_out(f"flock-{study}", BriefLab)
    assert len(rows) == claims
    assert np.isfinite([row.measured for row in rows]).all()
