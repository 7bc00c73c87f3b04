import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hpcswarm.flock import Rules
from hpcswarm.flock.predictors import bent, predict, straight_on


def scattered(agents=50, deviation=0.2):
    rng = np.random.default_rng(1)
    return {
        "position": rng.uniform(0, 70, (agents, 2)),
        "heading": rng.normal(0, deviation, agents),
    }


def test_turning_others_advance_and_then_turn():
    state = {"position": np.zeros((1, 2)), "heading": np.zeros(1)}
    square = predict(Rules(predictor="turning", expected_turn=90), state, 1, 1)
    assert_allclose(square[:, 0], [0, 10, 10 + 10j, 10j, 0], atol=1e-14)
    zigzag = bent(straight_on(state["heading"], Rules()), np.radians([90, -90, 0, 45]))
    assert_allclose(zigzag[:, 0], [0, 10, 10 + 10j, 20 + 10j, 30 + 10j], atol=1e-14)


@pytest.mark.parametrize("target", [0.9, 0.97, 0.995])
def test_the_others_reach_the_target_order_by_their_own_turns(target):
    state, rules = scattered(), Rules(predictor="order", target_order=target)
    courses = np.diff(predict(rules, state, 1, 1), axis=0) / 10
    assert_allclose(abs(courses), 1)
    assert abs(courses[-1].mean()) == pytest.approx(target, abs=5e-4)
    turns = np.angle(courses / np.vstack([np.exp(1j * state["heading"]), courses[:-1]]), deg=True)
    assert set(turns.round(9).ravel()) == {-15, 0, 15}


def test_an_aligned_flock_is_expected_to_spread_to_neither_side():
    state, rules = scattered(deviation=0), Rules(predictor="order", target_order=0.99, horizon=1)
    drifts = [predict(rules, state, 1, step)[1].imag.mean() for step in range(1000)]
    assert abs(np.mean(drifts)) < 3 * np.std(drifts) / 1000**0.5


def test_a_random_prediction_is_keyed_by_seed_and_step():
    state, rules = scattered(), Rules(predictor="order", target_order=0.9)
    first = predict(rules, state, 1, 1)
    assert (predict(rules, state, 1, 2) != first).any()
    assert (predict(rules, state, 2, 1) != first).any()
    assert_array_equal(predict(rules, state, 1, 1), first)
