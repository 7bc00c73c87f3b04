import importlib.util
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import hpcswarm
from hpcswarm.pso import cec2013, trials
from hpcswarm.studies import catalogue
from hpcswarm.studies.claims import always
from hpcswarm.studies.crips import (
    _appendices,
    _statistics,
    _swarms,
    bursts,
    improvements,
    path,
    synchrony,
)
from hpcswarm.studies.crips._statistics import Summary
from hpcswarm.studies.crips.cec2013 import mean_ranks

# powerlaw uses a name that it has itself deprecated.
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:powerlaw")


def verdict(finding):
    return finding.row().verdict


def normal(mean, size, seed=0):
    return np.random.default_rng(seed).normal(mean, 1, size)


@pytest.mark.parametrize(
    ("mean", "runs", "expected"),
    [(0.3, 99, "reproduces"), (2, 99, "differs"), (1, 4, "not comparable")],
)
def test_a_mean_agrees_within_one_published_deviation(mean, runs, expected):
    assert verdict(_statistics.same_mean("", Summary(0, 1, 30), normal(mean, runs))) == expected


def test_welch_gives_the_t_of_the_raw_runs_and_reads_each_sign():
    high, low = normal(3, 30), 2 * normal(0, 50, seed=1)
    found = {sign: _statistics.welch("", sign, Summary.of(high), Summary.of(low)) for sign in "+-0"}
    t = stats.ttest_ind(high, low, equal_var=False).statistic
    assert found["+"].measured.value == pytest.approx(t)
    assert list(map(verdict, found.values())) == ["reproduces", "differs", "differs"]
    assert verdict(_statistics.welch("", "-", Summary.of(low), Summary.of(high))) == "reproduces"


def test_kruskal_wallis_needs_a_real_effect():
    groups = normal(0, (7, 51))
    assert verdict(_statistics.kruskal_wallis("", groups)) != "reproduces"
    assert verdict(_statistics.kruskal_wallis("", groups + np.arange(7)[:, None])) == "reproduces"


def test_a_few_runs_that_agree_do_not_prove_a_rule():
    found = [verdict(always("", np.ones(runs, bool))) for runs in (3, 16)]
    assert found == ["not comparable", "reproduces"]
    assert verdict(always("", np.zeros(16, bool))) == "differs"


def test_the_published_means_give_the_published_ranks():
    # Table C.4. It was ranked before rounding, which has since tied some means.
    table = np.array(list(_appendices.PROTOCOL.values()))
    expected = [4.96, 1.95, 2.35, 2.88, 4.86, 5.51, 5.50]
    assert_allclose(mean_ranks(table[..., 0], table), expected, atol=0.07)


def test_the_appendices_agree_where_they_describe_the_same_runs():
    means = _appendices.PROTOCOL[10][:, 0]
    assert_allclose(_appendices.SIZE_MEANS[:, _appendices.SIZES.index(25)], means, rtol=0.01)
    assert_allclose(_appendices.EPSILON_MEANS[:, _appendices.EPSILONS.index(1)], means, rtol=0.01)


def test_a_batch_may_span_grid_points_and_keeps_to_the_budget():
    columns = {"objective": ["cec2013:6"] * 3, "dim": [5] * 3, "evaluations": [500] * 3}
    columns = {name: np.array(c) for name, c in (columns | {"particles": [10, 10, 50]}).items()}
    found = _swarms._batches(_swarms._nothing, np.array([7, 8, 9]), **columns)
    small = trials(cec2013(6, 5), [7, 8], iterations=49, particles=10)
    large = trials(cec2013(6, 5), [9], iterations=9, particles=50)
    assert_array_equal(found["cost"], [*small.error, *large.error])


def test_a_runaway_is_no_burst():
    runaway = np.array([100, 300, 300, 9000, 2000, 1e9, 1e99, np.nan])
    assert_array_equal(bursts.changes(_swarms.until_runaway(runaway)), [200, 8700, 7000])
    assert not bursts.has_burst(runaway)
    assert bursts.has_burst(np.array([1000, 9000, 100]))


@pytest.mark.parametrize("exponent", [2.3, 4])
def test_the_fit_finds_a_known_exponent(exponent):
    pytest.importorskip("powerlaw")
    sample = stats.pareto.rvs(exponent - 1, size=300, random_state=0)
    assert bursts.exponent(sample) == pytest.approx(exponent, rel=0.15)


def test_without_powerlaw_the_study_gives_the_install_command(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(hpcswarm.InputError, match=r"hpcswarm\[studies\]"):
        hpcswarm.reproduce("crips-bursts")


def test_the_parameters_keep_to_the_line_that_is_drawn():
    history = trials(cec2013(11), [1], iterations=50, record=range(51)).history
    assert np.ptp(history["omega"]) > 0.01
    assert_allclose(path._alpha(history["omega"]), history["alpha1"] + history["alpha2"])


@pytest.mark.slow
@pytest.mark.parametrize("study", [name for name in catalogue.titles() if "crips" in name])
def test_each_study_writes_its_files_and_judges_its_own_runs(study, monkeypatch):
    monkeypatch.setitem(_swarms.BRATTON_KENNEDY, "iterations", 20)
    monkeypatch.setitem(_swarms.CRITICALITY, "iterations", 100)
    monkeypatch.setattr(_swarms, "EVALUATIONS_PER_DIMENSION", 50)
    monkeypatch.setattr(improvements, "PERIOD", 10)
    monkeypatch.setattr(synchrony, "STEPS", 5)
    rows = hpcswarm.reproduce(study, full=True, repeats=3, out="study", threads=1).findings
    assert {file.suffix for file in Path("study").iterdir()} == {".h5", ".png", ".csv", ".json"}
    assert len({row.claim for row in rows}) == len(rows)
    # Runs as short and as few as these must not pass for the thesis's. The figure on
    # synchrony shows only that a correlation is between 0 and 0.9, which holds at any length.
    verdicts = {row.verdict for row in rows}
    assert study == "crips-synchrony" or {"differs", "not comparable"} & verdicts


@pytest.mark.slow
def test_crips_beats_pso_on_schwefel_and_rastrigin():
    hpcswarm.reproduce("crips-versus-pso", out="study")
    _, schwefel, rastrigin, *_ = hpcswarm.load("study/errors.h5")["cost"].mean(axis=-1)
    assert schwefel[2] < 3200 and schwefel[1] > 3800
    assert rastrigin[2] < 70 and rastrigin[1] > 150


@pytest.mark.slow
@pytest.mark.parametrize("number", [10, 11, 12, 14])
def test_the_protocol_gives_the_published_errors_on_multimodal_functions(number):
    errors = _swarms._batch(range(51), f"cec2013:{number}", 10, evaluations=100_000).error
    published = Summary(*_appendices.PROTOCOL[10][number - 1, :2], 51)
    assert verdict(_statistics.same_mean("", published, errors)) == "reproduces"
