from pathlib import Path

import numpy as np
import pytest

import hpcswarm
from hpcswarm.studies.threat import _optima, crossover


def test_the_crossovers_of_a_known_fitness():
    # J = −tanh(log10(α/0.1))/100 is steepest at 0.1, and bends most where tanh² = 1/3.
    alphas = _optima.powers(-4, 2, 10)
    energies = np.cosh(np.log10(alphas / 0.1)) ** -2 / (100 * np.log(10) * alphas)
    steepest, most_bent = np.log10(crossover.crossovers(alphas, energies))
    assert steepest == pytest.approx(-1, abs=0.01)
    assert abs(most_bent + 1) == pytest.approx(np.arctanh(3**-0.5), abs=0.01)


def test_the_decades_in_which_a_drift_matches_diffusion():
    assert _optima.matching_decades((_optima.TIMES + 1e-3) ** -0.5) == pytest.approx(2.4, abs=0.05)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("study", "differing"), [("drifts", 4), ("price", 4), ("distance", 2), ("crossover", 4)]
)
def test_each_study_gives_the_documented_verdicts(study, differing):
    findings = hpcswarm.reproduce(f"threat-{study}", out="found").findings
    verdicts = [finding.verdict for finding in findings]
    assert verdicts.pop(differing) == "differs"
    assert set(verdicts) == {"reproduces"}
    assert Path(f"found/{study}.png").exists()


@pytest.mark.slow
def test_the_solvers_agree_with_the_images():
    survivors, stepped, solved = hpcswarm.reproduce("threat-solver").findings
    assert max(survivors.measured, solved.measured) < 1e-6 < stepped.measured < 0.01
