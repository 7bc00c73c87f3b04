import numpy as np
import pytest

from hpcswarm.studies.lab import Lab


class SmallLab(Lab):
    """A study's own path, with a short horizon and few steps."""

    def sweep(self, name, subject, vary, **options):
        if not subject.predators:
            options |= {"steps": 4, "settle": 1}
        subject = subject.replace(horizon=1, agents=50 if subject.leaders else 12)
        return super().sweep(name, subject, vary, **options | {"repeats": 2})


@pytest.mark.slow
@pytest.mark.parametrize("study", ["space", "resolution", "predator", "leaders", "noise"])
def test_a_study_of_our_own_measures_and_passes_no_verdict(study, carry_out):
    rows = carry_out(f"flock-{study}", SmallLab)
    assert len(rows) >= 10
    assert {row.verdict for row in rows} == {"our result"}
    assert np.isfinite([row.measured for row in rows if "correlation" not in row.claim]).all()
