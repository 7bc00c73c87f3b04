import numpy as np
import pytest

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
    [
        ("well", 9, [1, 2, 3, 4]),
        ("mazes", 7, [0]),
        ("lava", 5, []),
        ("sensors", 3, []),
        ("box", 3, [0, 1]),
    ],
)
def test_a_study_measures_all_its_claims_and_draws(study, claims, reproduced, carry_out):
    rows = carry_out(f"futures-{study}", SmallLab)
    assert len(rows) == claims
    assert np.isfinite([row.measured for row in rows]).all()
    assert all(rows[k].verdict == "reproduces" for k in reproduced)


def test_the_force_by_quadrature():
    forces = by_quadrature(np.array([0.1, 0.25, 0.4]))
    assert forces == pytest.approx([7.4897052, 2.6526684, 0.8565631], abs=1e-7)
