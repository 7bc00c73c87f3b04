import numpy as np
import pytest

from hpcswarm import Flock
from hpcswarm.studies.lab import Lab

SIZES = {"mimic": (11, 1), "turning": (150, 2), "boxes": (20, 2), "maze": (20, 2)}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("study", "claims"), [("mimic", 10), ("turning", 4), ("gap", 4), ("boxes", 5), ("maze", 6)]
)
def test_a_study_measures_its_claims_and_draws(study, claims, monkeypatch, carry_out):
    monkeypatch.setattr("hpcswarm.studies.flock.mimic.STEPS", 5)

    class SmallLab(Lab):
        def size(self, quick, full):
            return SIZES[study] if isinstance(quick, tuple) else 4 * quick

        def sweep(self, name, subject, vary, **options):
            if isinstance(subject, Flock):
                subject = subject.replace(agents=12, horizon=2)
                options = {"steps": 100} | options | {"repeats": 2}
            return super().sweep(name, subject, vary, **options)

    rows = carry_out(f"flock-{study}", SmallLab, full=True)
    assert len(rows) == claims
    assert np.isfinite([row.measured for row in rows]).all()
