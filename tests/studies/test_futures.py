import importlib
from pathlib import Path

import numpy as np
import pytest

from hpcswarm.engine.clock import Clock
from hpcswarm.engine.settings import Pace
from hpcswarm.parallel.team import team_of
from hpcswarm.studies.futures.box import by_quadrature
from hpcswarm.studies.lab import Lab

# What stands in for each study's default sizes.
SMALL = {20: 190, 24: 8, 3: 2, 2000: 300, 160: 2, 25: 1, (10**6, 10): (2000, 1), 8: 2, 10**6: 10**4}


class SmallLab(Lab):
    def size(self, quick, full):
        return SMALL[quick]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("study", "claims", "reproduced"),
    [("well", 9, 5), ("mazes", 7, 1), ("lava", 5, 0), ("sensors", 3, 0), ("box", 3, 2)],
)
def test_a_study_measures_all_its_claims_and_draws(study, claims, reproduced):
    with team_of(None, 1) as team:
        lab = SmallLab(Path(), False, 1, False, team, Clock(Pace(), team.stop))
        findings = importlib.import_module(f"hpcswarm.studies.futures.{study}").run(lab)
    assert len(findings) == claims
    assert np.isfinite([finding.measured.value for finding in findings]).all()
    assert all(finding.row()["verdict"] == "reproduces" for finding in findings[:reproduced])
    for figure in lab.figures.values():
        figure.savefig("a.png", dpi=30)
    assert Path("a.png").exists()


def test_the_force_by_quadrature():
    forces = by_quadrature(np.array([0.1, 0.25, 0.4]))
    assert forces == pytest.approx([7.4897052, 2.6526684, 0.8565631], abs=1e-7)
