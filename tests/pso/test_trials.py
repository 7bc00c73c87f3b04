import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from support import call, script

import hpcswarm
from hpcswarm import InputError
from hpcswarm.pso import HISTORIES, Rules, cec2013, reference, trials
from hpcswarm.pso.functions import by_name

CHAPTER_3 = {"method": "pso", "boundary": "none"}


@pytest.fixture(scope="module")
def rastrigin():
    function = by_name("rastrigin", 3)
    trials(function, [0], iterations=0)
    return function


def by_reference(function, seed, iterations, **rules):
    run = reference.iterate(function, function.bounds, function.start_bounds, Rules(**rules), seed)
    rows, bests = zip(*itertools.islice(run, iterations + 1), strict=True)
    return {name: np.array([row[name] for row in rows]) for name in HISTORIES}, bests[-1]


@settings(max_examples=60)
@given(
    st.fixed_dictionaries(
        {
            "method": st.sampled_from(["pso", "crips"]),
            "preset": st.sampled_from(["thesis", "tuned"]),
            "particles": st.integers(2, 20),
            "boundary": st.sampled_from(["none", "penalty", "bounce"]),
            "metric": st.sampled_from(["speed", "centroid", "pairs"]),
            "squash": st.sampled_from(["tanh", "linear", "step"]),
            "epsilon": st.floats(0.01, 0.1),
            "sigma": st.none() | st.floats(0.1, 100),
            "omega": st.floats(0.4, 0.9) | st.floats(-0.9, -0.4),
            "alpha1": st.floats(0, 2),
            "alpha2": st.floats(0.5, 2),
            "velocity_span": st.floats(0.1, 2),
        }
    ),
    st.integers(0, 2**63 - 1),
)
def test_trials_follow_the_reference(rastrigin, rules, seed):
    expected, best = by_reference(rastrigin, seed, 12, **rules)
    found = trials(rastrigin, [seed], iterations=12, record=range(13), **rules)
    for name in HISTORIES:
        assert found.history[name][0] == pytest.approx(expected[name], rel=1e-8, abs=1e-10), name
    assert found.position[0] == pytest.approx(best, rel=1e-8)
    assert found.mean_gap[0] == pytest.approx(expected["gap"].mean(), rel=1e-8)


@pytest.mark.parametrize("sigma", [1e-6, 0.03, 1, 1e6])
def test_the_sigmoid_is_tanh_for_tiny_and_huge_signals(rastrigin, sigma):
    found = trials(rastrigin, range(64), iterations=1, record=(0, 1), omega=0, sigma=sigma).history
    signal = np.diff(found["metric"])[:, 0] / (2 * sigma)
    assert -found["omega"][:, 1] == pytest.approx(np.tanh(signal), rel=3e-15, abs=0)


def test_a_diverged_run_keeps_its_best_so_far(rastrigin):
    rules = {**CHAPTER_3, "omega": 1.2, "alpha1": 3, "alpha2": 3}
    found = trials(rastrigin, range(5), iterations=300, record=range(301), **rules)
    assert found.diverged.all()
    for seed in range(5):
        expected, best = by_reference(rastrigin, seed, 300, **rules)
        last = len(expected["best"]) - 1
        assert found.iterations[seed] == last
        assert np.array_equal(found.position[seed], best)
        assert (found.history["best"][seed, last:] == expected["best"][-1]).all()
        assert found.history["evaluations"][seed, -1] == 25 * (last + 1)
        assert np.isnan(found.history["size"][seed]).tolist() == [k > last for k in range(301)]
        assert found.mean_gap[seed] == pytest.approx(expected["gap"].mean())


@pytest.mark.parametrize("method", ["pso", "crips"])
def test_a_run_does_not_depend_on_its_neighbours(method):
    function, omega = cec2013(28, 2), np.linspace(-1.5, 2, 21)
    options = {"iterations": 150, "record": (150, 3), "method": method, "boundary": "none"}
    together = trials(function, range(21), omega=omega, epsilon=0.01, **options)
    assert 0 < together.diverged.sum() < 21
    for k in range(21):
        alone = trials(function, [k], omega=omega[k], epsilon=0.01, **options)
        assert np.array_equal(alone.position[0], together.position[k])
        assert alone.mean_gap[0] == together.mean_gap[k]
        for name in HISTORIES:
            assert np.array_equal(alone.history[name][0], together.history[name][k], equal_nan=True)


def test_errors_leave_out_the_bias_and_records_keep_their_order():
    function = cec2013(12, 10)
    found = trials(function, range(3), iterations=50, record=(50, 0, 50))
    assert found.error == pytest.approx(function(found.position) + 300)
    assert np.array_equal(found.history["best"][:, 0], found.error)
    assert (found.history["best"][:, 1] > found.history["best"][:, 2]).all()


def test_trials_suit_a_batched_sweep(rastrigin):
    def cells(omega, seed):
        return trials(rastrigin, seed, iterations=20, omega=omega, **CHAPTER_3).error

    grid = hpcswarm.sweep(cells, {"omega": [0.2, 0.7]}, repeats=11, batch=16, seed=1)
    assert grid.values["value"][1, 4] == cells(0.7, [grid.seeds[1, 4]])[0]


def test_the_random_factors_are_uniform_and_unrelated():
    draws = [reference.random_pairs(seed, step, 100, 100) for seed in (0, 1) for step in (1, 2)]
    series = np.reshape(draws, (8, -1))
    assert stats.kstest(series.ravel(), "uniform").pvalue > 1e-3
    with_lag = np.vstack([series, np.roll(series, 1, axis=1)])
    assert abs(np.corrcoef(with_lag) - np.eye(16)).max() < 4.5 / 100


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seeds": []}, "seeds is empty"),
        ({"seeds": [-1]}, "seeds = -1"),
        ({"seeds": 5}, "seeds: give whole numbers"),
        ({"iterations": 2.5}, "iterations: give whole numbers"),
        ({"record": [11]}, "record = 11"),
        ({"omega": [0.1, 0.2, 0.3]}, r"omega has shape \(3,\)"),
        ({"omega": [0.1, np.nan]}, "omega = nan"),
        ({"particles": [5, 6]}, "particles: give one value"),
        ({"omgea": 1}, "did you mean 'omega'"),
        ({"seeds": range(10**5), "iterations": 10**5, "record": range(10**5)}, "of memory"),
        ({"function": np.sum}, "use minimize"),
    ],
)
def test_bad_trials_are_refused(rastrigin, change, message):
    with pytest.raises(InputError, match=message):
        trials(**{"function": rastrigin, "seeds": [1, 2], "iterations": 10} | change)


@pytest.mark.slow
def test_another_cpu_gives_the_same_bits():
    program = script("""
        import hpcswarm
        from hpcswarm.pso import ParticleSwarm, cec2013, trials
        alone = hpcswarm.run(ParticleSwarm(function="cec2013:28", preset="tuned"), seed=1, steps=99)
        print([array.tobytes().hex() for array in alone.state.values()])
        found = trials(cec2013(12, 10), range(20), iterations=300, record=[300])
        print(found.position.tobytes().hex(), [h.tobytes().hex() for h in found.history.values()])
    """)
    assert call(program, timeout=600, NUMBA_CPU_NAME="generic").stdout == call(program).stdout
