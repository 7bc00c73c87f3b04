import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import spatial, stats

from hpcswarm import Flock, run
from hpcswarm.analysis.groups import main_swarm
from hpcswarm.flock import Rules, scores
from hpcswarm.flock.decisions import choose_moves
from hpcswarm.flock.kernel import DEAD


def test_agents_take_a_best_move_turning_first():
    frames = run(Flock(agents=20, horizon=3), steps=30, seed=1).frames
    position, heading, move = frames["position"], frames["heading"], frames["move"]
    assert (move[0] == -1).all()
    for step in range(1, 31):
        table = scores(position[step - 1], heading[step - 1], horizon=3)
        assert (table[np.arange(20), move[step]] == table.max(axis=1)).all()
    turned = heading[:-1] + np.radians([-15, 15, 0, 0, 0])[move[1:]]
    travel = np.array([10, 10, 8, 10, 12])[move[1:]] * np.exp(1j * turned)
    assert_allclose(np.diff(position, axis=0) @ [1, 1j], travel, atol=1e-11)
    assert_allclose(frames["velocity"][1:] @ [1, 1j], travel, atol=1e-11)
    assert_allclose(np.exp(1j * heading[1:]), np.exp(1j * turned), atol=1e-14)


@pytest.mark.parametrize(
    ("score", "row", "tied"),
    [
        ("count", [7, 6, 7, 7, DEAD], [0, 2, 3]),
        ("count", [DEAD] * 5, [0, 1, 2, 3, 4]),
        ("entropy", [DEAD, 0, DEAD, 0, DEAD], [1, 3]),
        ("continuous", [1, 0.99995, 0.9998, 0, 0], [0, 1]),
    ],
)
def test_ties_are_drawn_uniformly_and_dead_loses_to_live(score, row, tied):
    moves = choose_moves(np.tile(np.array(row, float), (30_000, 1)), Rules(score=score), 1, 1)
    assert np.unique(moves).tolist() == tied
    assert stats.chisquare(np.bincount(moves)[tied]).pvalue > 1e-3


def test_the_start_fills_its_square_and_points_along_x():
    state = Flock(agents=20_000, turn=10).first_state(3, None)
    assert stats.kstest(state["position"].ravel(), "uniform", (0, 2000)).pvalue > 1e-3
    assert stats.kstest(np.degrees(state["heading"]), "norm", (0, 10)).pvalue > 1e-3
    assert Flock(box=7).first_state(3, None)["position"].max() == pytest.approx(7, abs=0.5)


def test_heading_noise_has_its_deviation():
    frames = run(Flock(agents=200, horizon=1, turn=0, noise=4), steps=50, seed=2).frames
    kicks = np.degrees(np.diff(np.unwrap(frames["heading"], axis=0), axis=0))
    assert stats.kstest(kicks.ravel(), "norm", (0, 4)).pvalue > 1e-3


def test_the_unit_of_length_changes_no_decision():
    usual = run(Flock(agents=20), steps=20, seed=1)
    scaled = run(Flock(agents=20, radius=0.25, speed=2.5, speed_change=0.5), steps=20, seed=1)
    assert (scaled.frames["move"] == usual.frames["move"]).all()
    assert_allclose(scaled.measures["density"], 16 * usual.measures["density"])


@pytest.mark.parametrize("agents", [1, 2])
def test_one_or_two_agents_have_no_density(agents):
    summary = run(Flock(agents=agents), steps=10, seed=1).summary
    assert np.isnan(summary["density"].mean)
    assert 0 < summary["order"].mean <= 1 + 1e-15


def extent(positions):
    """The largest pair distance, and the shortest chord of the hull through the centroid."""
    members = positions[main_swarm(positions, 20)]
    faces = spatial.ConvexHull(members - members.mean(axis=0)).equations
    angles = np.radians(np.arange(360))
    slopes = faces[:, :2] @ [np.cos(angles), np.sin(angles)]
    reach = 1 / (slopes / -faces[:, 2:]).max(axis=0)
    return spatial.distance.pdist(members).max(), (reach[:180] + reach[180:]).min()


OLDER = {"collisions": "endpoint", "half_width": "tangent"}
SLOW = pytest.mark.slow


# The values come from an independent implementation of the model.
@pytest.mark.parametrize(
    ("parameters", "order", "others"),
    [
        ({}, 0.984, (0.385, 0.0105, 91, 69)),
        pytest.param({"horizon": 5}, 0.990, (0.46, 0.017, 72, 53), marks=SLOW),
        pytest.param({"horizon": 6}, 0.990, (0.50, 0.022, 63, 47), marks=SLOW),
        pytest.param({"agents": 200, "horizon": 5}, 0.986, (0.55, 0.012, 315, 57), marks=SLOW),
        pytest.param({"horizon": 5, "score": "continuous"}, 0.992, (0.49, 0.021), marks=SLOW),
        pytest.param({"score": "entropy"}, 0.985, (0.42, 0.013), marks=SLOW),
        pytest.param({"horizon": 5, "score": "entropy"}, 0.988, (0.505, 0.0245), marks=SLOW),
        pytest.param(OLDER, 0.981, (0.42, 0.013, 82, 62), marks=SLOW),
        pytest.param(
            {"agents": 200, "horizon": 5, **OLDER}, 0.971, (0.57, 0.016, 295, 46), marks=SLOW
        ),
    ],
    ids=str,
)
def test_settled_flocks_have_the_known_statistics(parameters, order, others):
    rows = []
    for seed in (1, 2):
        flown = run(Flock(**parameters), steps=1500, settle=500, every=10, seed=seed)
        means = [flown.summary[name].mean for name in ("order", "opacity", "density")]
        rows.append([*means, *np.mean([extent(p) for p in flown.frames["position"][50:]], axis=0)])
    found = np.mean(rows, axis=0)
    assert found[0] == pytest.approx(order, abs=0.005)
    assert found[1 : 1 + len(others)] == pytest.approx(others, rel=0.1)
