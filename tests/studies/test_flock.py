import numpy as np
import pytest

from hpcswarm.studies.flock.correlations import _exponents
from hpcswarm.studies.lab import Lab


class SmallLab(Lab):
    """A study's own path at full size, with a few agents and steps."""

    def sweep(self, name, subject, vary, **options):
        if "agents" in vary:
            vary = vary | {"agents": [count // 2 for count in vary["agents"]]}
        options |= {"steps": 100 if vary else 225, "settle": None, "repeats": 2}
        return super().sweep(name, subject.replace(agents=12, box=None), vary, **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("study", "claims"),
    [
        ("parameters", 16),
        ("robustness", 2),
        ("correlations", 2),
        ("future-map", 2),
        ("collapse", 4),
        ("shapes", 2),
        ("proportions", 15),
        ("large", 3),
        ("continuous", 4),
        ("predictions", 5),
    ],
)
def test_a_study_measures_all_its_claims_and_draws(study, claims, carry_out):
    rows = carry_out(f"flock-{study}", SmallLab, full=study != "future-map")
    assert len(rows) >= claims
    assert np.isfinite([row.measured for row in rows]).all()


def test_the_exponent_of_a_power_law():
    sizes = np.array([[10.0, 11], [20, 25], [70, 60]])
    assert _exponents(sizes, 3 * sizes ** np.array([1, 0.5])) == pytest.approx([1, 0.5])
