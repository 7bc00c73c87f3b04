import functools
import importlib
from pathlib import Path

import numpy as np
import pytest

from hpcswarm.engine.clock import Clock
from hpcswarm.engine.settings import Pace
from hpcswarm.parallel.team import team_of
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
    ("study", "claims"), [("self_consistency", 7), ("ellipses", 10), ("blind_spot", 8)]
)
def test_a_study_measures_all_its_claims_and_draws(study, claims):
    with team_of(None) as team:
        lab = BriefLab(Path(), False, 1, False, team, Clock(Pace(), team.stop))
        findings = importlib.import_module(f"hpcswarm.studies.flock.{study}").run(lab)
    assert len(findings) == claims
    assert np.isfinite([finding.measured.value for finding in findings]).all()
    for figure in lab.figures.values():
        figure.savefig("a.png")
    assert Path("a.png").exists()
