import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import spatial

from hpcswarm.flock import Rules, predictors
from hpcswarm.flock.predictors import bent, straight_on
from hpcswarm.flock.topological import noise_for, order_at


def predict(*arguments):
    return predictors.predict(*arguments) @ [1, 1j]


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
    zigzag = bent(straight_on(state["heading"], Rules()), np.radians([90, -90, 0, 45])) @ [1, 1j]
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


def test_without_noise_the_others_align_with_their_voronoi_neighbours():
    state, rules = scattered(), Rules(predictor="topological", predictor_noise=0)
    positions, courses = state["position"] @ [1, 1j], np.exp(1j * state["heading"])
    for flown in predict(rules, state, 1, 1)[1:]:
        mesh = spatial.Delaunay(np.stack([positions.real, positions.imag], axis=1))
        firsts, neighbours = mesh.vertex_neighbor_vertices
        sums = courses + np.add.reduceat(courses[neighbours], firsts[:-1])
        courses = sums / abs(sums)
        positions = positions + 10 * courses
        assert_allclose(state["position"] @ [1, 1j] + flown, positions, atol=1e-11)


@pytest.mark.parametrize("target", [0.9, 0.99])
def test_a_target_order_sets_the_noise_that_gives_it(target):
    noise = noise_for(target, 50)
    assert 1 - order_at(noise, steps=2000, seed=5) == pytest.approx(1 - target, rel=0.05)
    by_order = predict(Rules(predictor="topological", target_order=target), scattered(), 1, 1)
    by_noise = predict(Rules(predictor="topological", predictor_noise=noise), scattered(), 1, 1)
    assert_array_equal(by_order, by_noise)


def test_the_noise_of_two_agents_is_known_on_paper():
    # Both turn from one direction, so their order is cos(d/2), for a difference d of two uniforms.
    width = np.radians(120)
    assert order_at(120, agents=2, steps=4000) == pytest.approx(
        np.sinc(width / 4 / np.pi) ** 2, abs=0.005
    )


@pytest.mark.parametrize("target", [0.9, 0.99])
def test_a_flock_at_the_target_order_is_expected_to_keep_it(target):
    rules, rng = Rules(predictor="topological", target_order=target), np.random.default_rng(0)
    orders = []
    for step in range(100):
        state = scattered() | {"heading": rng.normal(0, np.sqrt(-2 * np.log(target)), 50)}
        orders.append(abs(np.diff(predict(rules, state, 1, step), axis=0).mean(axis=1)) / 10)
    assert 1 - np.mean(orders) == pytest.approx(1 - target, rel=0.1)
