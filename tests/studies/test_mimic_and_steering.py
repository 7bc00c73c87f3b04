import importlib
from pathlib import Path

import numpy as np
import pytest

from hpcswarm import Flock
from hpcswarm.engine.clock import Clock
from hpcswarm.engine.settings import Pace
from hpcswarm.parallel.team import team_of
from hpcswarm.studies.lab import Lab

SIZES = {"mimic": (11, 1), "turning": (150, 2), "boxes": (20, 2), "maze": (20, 2)}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("study", "claims"), [("mimic", 10), ("turning", 4), ("gap", 4), ("boxes", 5), ("maze", 6)]
)
def test_a_study_measures_its_claims_and_draws(study, claims, monkeypatch):
    monkeypatch.setattr("hpcswarm.studies.flock.mimic.STEPS", 5)

    class SmallLab(Lab):
        def size(self, quick, full):
            return SIZES[study] if isinstance(quick, tuple) else 4 * quick

        def sweep(self, name, subject, vary, **options):
            if isinstance(subject, Flock):
                subject = subject.replace(agents=12, horizon=2)
                options = {"steps": 100} | options | {"repeats": 2}
            return super().sweep(name, subject, vary, **options)

    with team_of(None) as team:
        lab = SmallLab(Path(), True, 1, False, team, Clock(Pace(), team.stop))
        findings = importlib.import_module(f"hpcswarm.studies.flock.{study}").run(lab)
    assert len(findings) == claims
    assert np.isfinite([finding.measured.value for finding in findings]).all()
    lab.figures[study].savefig("a.png")
