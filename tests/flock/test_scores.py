import collections
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from hpcswarm import InputError
from hpcswarm.flock import Rules, reference, scores
from hpcswarm.flock.futures import build_graph
from hpcswarm.flock.predictors import predict
from hpcswarm.flock.rollouts import roll_outs

SCORES = ("count", "continuous", "entropy")
OWN = Path(__file__).with_name("own_rules.py")
SETTLED = np.loadtxt(Path(__file__).with_name("settled.txt"))
POSITIONS, HEADINGS = SETTLED[:, :2], SETTLED[:, 2]

ORACLE = collections.defaultdict(dict)
for line in Path(__file__).with_name("settled_scores.txt").read_text().splitlines()[3:]:
    horizon, half_width, score, agent, *values = line.split()
    ORACLE[int(horizon), half_width, score][int(agent)] = [float(value) for value in values]


def assert_same(found, expected, score):
    tolerance = {"count": 0, "continuous": 1e-4, "entropy": 1e-11}[score]
    assert_allclose(found, expected, rtol=tolerance, atol=1e-12)


@pytest.mark.parametrize(("horizon", "half_width", "score"), ORACLE)
def test_kernel_matches_the_independent_program(horizon, half_width, score):
    expected = ORACLE[horizon, half_width, score]
    found = scores(POSITIONS, HEADINGS, horizon=horizon, half_width=half_width, score=score)
    assert_same(found[list(expected)], list(expected.values()), score)


@pytest.mark.parametrize("score", SCORES)
def test_reference_matches_the_independent_program(score):
    expected = ORACLE[4, "atan", score]
    found = reference.scores(POSITIONS, HEADINGS, Rules(score=score))
    assert_allclose(found[list(expected)], list(expected.values()), rtol=1e-9)


@st.composite
def situations(draw):
    pick = lambda *options: draw(st.sampled_from(options))  # noqa: E731
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    agents, radius = pick(1, 2, 3, 9, 17, 33, 70), pick(1, 0.37, 2.5)
    positions = rng.uniform(0, radius * agents**0.5 * pick(0.5, 3, 14, 100), (agents, 2))
    headings = rng.normal(0, pick(0.1, 0.3, 3), agents)
    match pick("scattered", "lattice", "coincident", "line", "far", "straggler"):
        case "lattice":
            positions = rng.integers(0, 6, (agents, 2)) * float(radius * pick(1, 2, 5, 10))
            headings = rng.integers(0, pick(1, 4), agents) * np.pi / 2
        case "coincident":
            positions[agents // 2 :], headings[:] = positions[: (agents + 1) // 2], headings[0]
        case "line":
            positions[:, 1] = headings[:] = 0
        case "far":
            positions += 1e7
        case "straggler":
            positions[0] += pick(1e3, 1e6, 1e9)
    speed = radius * pick(10, 1, 3.3, 100)
    return (
        positions,
        headings,
        {
            "horizon": pick(1, 2, 3 if agents < 20 else 2),
            "score": pick(*SCORES),
            "speed": speed,
            "speed_change": speed * pick(0.2, 0, 0.37, 1),
            "turn": pick(15, 0, 10, 33.3, 90, 180),
            "radius": radius,
            "sensors": pick(40, 1, 2, 3, 31, 32, 33, 256, 4096),
            "threshold": pick(0.5, 0, 0.1, 0.999),
            "half_width": pick("atan", "tangent"),
            "collisions": pick("swept", "endpoint", "none"),
        },
    )


@settings(max_examples=800)
@given(situations())
def test_kernel_matches_the_reference(situation):
    positions, headings, rules = situation
    expected = reference.scores(positions, headings, Rules(**rules))
    assert_same(scores(positions, headings, **rules), expected, rules["score"])


def literal_scores(positions, headings, **rules):
    rules, agents = Rules(**rules), np.arange(len(positions))
    flown = predict(rules, {"position": positions, "heading": headings}, 0, 1)
    sampled = rules.actions == "sampled"
    drawn = roll_outs(rules, agents, range(rules.samples), 0, 1) if sampled else None
    return reference.scores(positions, headings, rules, flown, drawn)


@st.composite
def variations(draw):
    pick = lambda *options: draw(st.sampled_from(options))  # noqa: E731
    positions, headings, rules = draw(situations())
    rules |= {
        "elongation": pick(1, 3, 1.01, 2, 7.3, 20),
        "long_axis": pick("along", "across"),
        "blind_spot": pick(0, 64, 1, 45, 180, 210, 359),
        "blind_sensors": pick("masked", "rescaled"),
    }
    rules |= pick(
        {},
        {"predictor": "order", "target_order": 0.9},
        {"predictor": "turning", "expected_turn": 30},
        {"predictor": "topological", "predictor_noise": 40},
        {"predictor": f"{OWN}:standing"},
    )
    few = len(positions) < 20
    rules |= pick(
        {},
        {"actions": "sampled", "samples": pick(2, 9), "roll_outs": pick(1, 19 if few else 2)},
        {"actions": f"{OWN}:eleven_moves", "horizon": 2 if few else 1},
    )
    return positions, headings, rules


@settings(max_examples=200)
@given(variations())
def test_any_mix_of_variants_matches_the_reference(situation):
    positions, headings, rules = situation
    expected = literal_scores(positions, headings, **rules)
    assert_same(scores(positions, headings, **rules), expected, rules["score"])


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules",
    [
        {"elongation": 3, "horizon": 3},
        {
            "elongation": 2,
            "horizon": 3,
            "long_axis": "across",
            "predictor": "order",
            "score": "continuous",
        },
        {"blind_spot": 210, "blind_sensors": "rescaled", "score": "entropy"},
        {"blind_spot": 150, "actions": "sampled", "samples": 9, "roll_outs": 20},
    ],
    ids=str,
)
def test_variants_match_the_reference_in_a_settled_flock(rules):
    expected = literal_scores(POSITIONS, HEADINGS, **rules)
    assert_same(scores(POSITIONS, HEADINGS, **rules), expected, rules.get("score", "count"))


@pytest.mark.slow
@pytest.mark.parametrize("score", SCORES)
def test_kernel_matches_the_reference_in_a_large_flock(score):
    rng = np.random.default_rng(1)
    positions, headings = rng.uniform(0, 300, (1100, 2)), rng.normal(0, 0.2, 1100)
    expected = reference.scores(positions, headings, Rules(horizon=2, score=score))
    assert_same(scores(positions, headings, horizon=2, score=score), expected, score)


@pytest.mark.parametrize("score", SCORES)
@pytest.mark.parametrize("angle", [0.3, np.pi / 2, -2.9])
def test_scores_survive_a_rotation_and_a_long_flight(score, angle):
    turned = POSITIONS @ np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    expected = scores(POSITIONS, HEADINGS, score=score)
    assert_same(scores(turned + 1e7, HEADINGS + angle, score=score), expected, score)


@pytest.mark.parametrize("score", SCORES)
def test_a_mirror_swaps_left_and_right(score):
    mirrored = scores(POSITIONS * [1, -1], -HEADINGS, score=score)
    assert_same(mirrored[:, [1, 0, 2, 3, 4]], scores(POSITIONS, HEADINGS, score=score), score)


def test_a_lone_agent_sees_one_empty_pattern():
    assert [scores([[0, 0]], [0], score=score).tolist() for score in SCORES] == [
        [[1] * 5],
        [[0] * 5],
        [[0] * 5],
    ]


@pytest.mark.parametrize(
    ("gap", "collisions", "alive"),
    [
        # Head on from 10 apart, they pass through each other during the move.
        (10, "swept", [0, 0, 0, 0, 0]),
        (10, "endpoint", [1, 1, 1, 1, 1]),
        # From 20 apart, the steady move ends on the other; slow and fast end exactly in contact.
        (20, "endpoint", [1, 1, 1, 0, 1]),
        (20, "swept", [1, 1, 1, 0, 0]),
        (20, "none", [1, 1, 1, 1, 1]),
        # A pair that overlaps already may part.
        (1, "swept", [1, 1, 1, 1, 1]),
    ],
)
def test_collision_rules(gap, collisions, alive):
    found = scores([[0, 0], [gap, 0]], [0, np.pi], horizon=1, collisions=collisions)
    assert found[0].tolist() == alive


@pytest.mark.parametrize(("horizon", "poses"), [(1, 5), (4, 395), (5, 1373)])
def test_sequences_that_meet_share_a_pose(horizon, poses):
    turns, distances = np.array(Rules().moves).T
    assert len(build_graph(turns, distances, horizon).positions) == 1 + poses


def test_threads_and_array_layout_change_nothing():
    expected = scores(POSITIONS.copy(), HEADINGS.copy(), score="continuous", threads=1)
    found = scores(np.asfortranarray(POSITIONS), list(HEADINGS), score="continuous", threads=5)
    assert_array_equal(found, expected)


@pytest.mark.parametrize(
    ("positions", "headings", "rules", "complaint"),
    [
        ([[0, np.nan]], [0], {}, "agent 0"),
        ([[0, 0], [1, 1]], [0, np.inf], {}, "agent 1"),
        ([[0, 0, 0]], [0], {}, "shape"),
        ([[0, 0]], [0, 0], {}, "shape"),
        (np.empty((0, 2)), [], {}, "at least one"),
        ([[0, 0]], [0], {"horizon": 30}, "horizon = 30"),
        ([[0, 0]], [0], {"horizn": 3}, "did you mean 'horizon'"),
        ([[0, 0]], [0], {"speed": 1}, "speed_change = 2"),
        ([[0, 0]], [0], {"sensors": True}, "true or false"),
    ],
)
def test_bad_input_is_named(positions, headings, rules, complaint):
    with pytest.raises(InputError, match=complaint):
        scores(positions, headings, **rules)
