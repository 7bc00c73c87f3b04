import itertools
from pathlib import Path

import MDAnalysis
import numpy as np
import pytest
import xarray
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

import hpcswarm
from hpcswarm import Flock, run
from hpcswarm.engine.hdf import read_header
from hpcswarm.errors import InputError
from hpcswarm.flock import Rules, reference, scores
from hpcswarm.flock.angles import courses, named_angles
from hpcswarm.flock.predictors import predict
from hpcswarm.flock.space.sensors import bands, sensor_map
from hpcswarm.numerics.caps import grid_of

OWN = Path(__file__).with_name("own_rules.py")
SMALL = Flock(dim=3, agents=20, horizon=2)


def scattered(seed, agents=10, side=12):
    rng = np.random.default_rng(seed)
    angles = rng.normal(0, 0.4, (agents, 2)).clip(-1.5, 1.5)
    angles[:2, 1] = np.radians([65, -80])
    return rng.uniform(0, side, (agents, 3)), angles


def assert_close(found, expected, score):
    """float32 may round a rare cap the other way, and so change a cell or, rarely, a pattern."""
    if score == "continuous":
        assert_allclose(found, expected, atol=5e-3)
    else:
        assert np.isclose(found, expected, rtol=1e-9).mean() > 0.97
    assert np.isclose(found, expected, rtol=1e-9).mean() > 0.8
    assert_array_equal(found == 0, expected == 0)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(
    st.integers(0, 10**6),
    st.fixed_dictionaries(
        {
            "score": st.sampled_from(["count", "continuous", "entropy"]),
            "turn": st.sampled_from([15, 10, 50]),
            "collisions": st.sampled_from(["swept", "endpoint", "none"]),
            "half_width": st.sampled_from(["atan", "tangent"]),
            "predictor": st.sampled_from(["ballistic", "order", "turning"]),
            "threshold": st.sampled_from([0.1, 0.5]),
            "sensors": st.sampled_from([12, 38, 96]),
            "radius": st.sampled_from([1, 0.8]),
        }
    ),
)
def test_kernel_matches_the_reference(seed, given):
    positions, angles = scattered(seed, 6, 9)
    rules = Rules(dim=3, horizon=2, resolution=32, **given)
    state = {"position": positions} | named_angles(angles)
    expected = reference.scores(positions, angles, rules, predict(rules, state, 0, 1))
    assert_close(scores(positions, angles, **rules.model_dump()), expected, rules.score)


@pytest.mark.slow
@pytest.mark.parametrize("score", ["count", "continuous"])
def test_merged_poses_score_as_the_full_tree_does(score):
    snapshot, given = scattered(1, 4, 6), {"horizon": 4, "score": score, "resolution": 32}
    expected = reference.scores(*snapshot, Rules(dim=3, threshold=0.2, **given))
    assert_allclose(scores(*snapshot, threshold=0.2, **given), expected, rtol=1e-3)


def test_the_continuous_score_converges_to_that_of_exact_caps():
    """A separate program: the whole tree, with caps tested against 200,000 even directions."""
    positions, angles = np.array([[0, 0, 0], [3, 8, 2], [-2, -7, 5.0]]), np.zeros((3, 2))
    heights = np.linspace(-1, 1, 400_001)[1::2]
    around = np.arange(len(heights)) * np.pi * (3 - 5**0.5)
    rays = courses(np.column_stack([around, np.arcsin(heights)]))
    moves = [
        (-15, 0, 10),
        (15, 0, 10),
        (0, 0, 8),
        (0, 0, 10),
        (0, 0, 12),
        (0, -15, 10),
        (0, 15, 10),
    ]

    def covered(sequence):
        yaws, pitches, lengths = np.array(sequence).T
        turns = Rotation.from_euler("ZY", np.c_[yaws.cumsum(), -pitches.cumsum()], degrees=True)
        offsets = (
            positions[1:] + len(sequence) * np.array([10, 0, 0]) - lengths @ turns.apply([1, 0, 0])
        )
        offsets = Rotation.from_euler("z", -yaws.sum(), degrees=True).apply(offsets)
        distances = np.linalg.norm(offsets, axis=1)
        assert distances.min() > 2
        return (rays @ offsets.T > distances * np.cos(np.arctan(1 / distances))).any(axis=1)

    exact = []
    for first in moves[2:5]:
        views = [covered([first]), *(covered([first, second]) for second in moves)]
        exact.append(sum((a != b).mean() for a, b in itertools.permutations(views, 2)) / 2 / 4)
    found = [
        scores(positions, angles, horizon=2, score="continuous", resolution=rows)[0, 2:5]
        for rows in (48, 96, 384)
    ]
    coarse, middling, fine = abs(np.array(found) / exact - 1).max(axis=1)
    assert fine < middling < coarse
    assert fine < 0.005


@pytest.mark.parametrize("sensors", [2, 12, 48, 96, 192, 1000])
def test_sensors_have_equal_areas_and_no_handedness(sensors):
    assert sum(bands(sensors)) == sensors
    owners = sensor_map(sensors, 512)
    areas = np.bincount(owners.ravel(), np.repeat(grid_of(512).areas, 1024))
    assert_allclose(areas, 1 / sensors, rtol=0.08)
    for mirrored in owners[::-1], owners[:, ::-1]:
        assert len(np.unique(owners * sensors + mirrored)) == sensors


@pytest.mark.parametrize("score", ["count", "continuous"])
def test_scores_follow_turns_shifts_and_mirrors(score):
    positions, angles = scattered(2, 15, 14)
    usual = scores(positions, angles, horizon=3, score=score)
    turned = Rotation.from_euler("z", 1).apply(positions) + 1e6
    for moved, columns in (
        ((turned, angles + np.array([1, 0])), [0, 1, 2, 3, 4, 5, 6]),
        ((positions * [1, -1, 1], angles * [-1, 1]), [1, 0, 2, 3, 4, 5, 6]),
        ((positions * [1, 1, -1], angles * [1, -1]), [0, 1, 2, 3, 4, 6, 5]),
    ):
        assert_close(scores(*moved, horizon=3, score=score)[:, columns], usual, score)


def test_a_pitch_beyond_75_degrees_is_dead():
    for degrees, alive in (60, [1, 1]), (75, [1, 0]), (-75, [0, 1]), (89, [1, 0]):
        found = scores([[0, 0, 0]], [[0, np.radians(degrees)]], horizon=1)
        assert found.tolist() == [[1] * 5 + alive]


def test_agents_fly_their_best_moves_and_keep_to_the_rungs():
    frames = run(SMALL, steps=40, seed=1).frames
    angles = np.stack([frames["heading"], frames["elevation"]], axis=-1)
    table, moves = scores(frames["position"][7], angles[7], horizon=2), frames["move"][8]
    assert_array_equal(table[range(20), moves], table.max(axis=1))
    turns = np.array([[-1, 1, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, -1, 1]]).T[moves]
    assert_allclose(np.degrees(angles[8] - angles[7]), 15 * turns, atol=1e-9)
    yaw, pitch = angles[8].T
    along = np.column_stack(
        [np.cos(yaw) * np.cos(pitch), np.sin(yaw) * np.cos(pitch), np.sin(pitch)]
    )
    lengths = np.array([10, 10, 8, 10, 12, 10, 10])[moves, None]
    assert_allclose(frames["position"][8] - frames["position"][7], lengths * along, atol=1e-12)
    assert set(np.degrees(frames["elevation"]).round(6).ravel()) <= set(range(-75, 76, 15))


def test_the_order_predictor_also_pitches():
    state = Flock(dim=3, agents=100).first_state(1, None)
    flown = np.diff(
        predict(Rules(dim=3, predictor="order", target_order=0.99), state, 1, 1), axis=0
    )
    assert_allclose(np.linalg.norm(flown, axis=-1), 10)
    assert np.linalg.norm(flown[-1].mean(axis=0)) / 10 == pytest.approx(0.99, abs=5e-4)


def test_a_users_score_and_predictor_work_in_space():
    Path("own.py").write_text("def still(p, h, rules, rng): return [p] * rules.horizon")
    snapshot = scattered(3)
    own = scores(*snapshot, horizon=2, score=f"{OWN}:entropy")
    assert_allclose(own, scores(*snapshot, horizon=2, score="entropy"), atol=1e-12)
    expected = reference.scores(*snapshot, Rules(dim=3, horizon=1), np.zeros((2, 10, 3)))
    assert_array_equal(scores(*snapshot, horizon=1, predictor="own.py:still"), expected)


def test_a_run_in_space_opens_elsewhere_and_starts_another():
    flown = run(SMALL, steps=6, seed=1, out="a.h5")
    assert_allclose(
        MDAnalysis.Universe.empty(20)
        .load_new("a.h5", format="H5MD", convert_units=False)
        .trajectory[6]
        .positions,
        flown.state["position"],
        rtol=1e-6,
    )
    with xarray.open_dataset("a.h5") as data:
        assert data["elevation"].dims == ("time", "agent")
    table = np.column_stack([flown.state[name] for name in ("position", "heading", "elevation")])
    np.savetxt("a.txt", table)
    first, second = (run(SMALL, start=start, steps=2, seed=1) for start in ("a.h5", "a.txt"))
    assert_array_equal(first.state["position"], second.state["position"])
    assert_allclose(
        hpcswarm.measure(flown, only="order", settle=0).series["order"], flown.measures["order"]
    )
    with pytest.raises(InputError, match="set dim to 3"):
        run(Flock(), start="a.h5", steps=1)


def test_the_defaults_of_space_do_not_follow_a_copy_into_the_plane():
    assert (Flock(dim=3).sensors, Flock(dim=3, threshold=0.5).threshold) == (24, 0.5)
    assert Flock(dim=3).replace(dim=2) == Flock(dim=2)


def test_a_resumed_sweep_over_dim_keeps_the_defaults_of_each():
    flock, options = Flock(agents=4, horizon=1), {"steps": 1, "out": "a.h5"}
    hpcswarm.sweep(flock, {"dim": [2, 3]}, **options)
    assert not {"sensors", "threshold"} & read_header(Path("a.h5")).parameters.keys()
    assert not hpcswarm.resume("a.h5").errors


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({"elongation": 2}, "unless dim is 2"),
        ({"actions": "sampled"}, "unless dim is 2"),
        ({"walls": "maze"}, "unless dim is 2"),
        ({"predictor": "topological"}, "needs dim = 2"),
        ({"decide": "network"}, "in the plane"),
        ({"sensors": 95}, "even number"),
        ({"sensors": 1000}, "resolution of 48"),
        ({"resolution": 50}, "multiple of 16"),
        ({"horizon": 10}, "limit is 9"),
        ({"dim": 2, "resolution": 96}, "unless dim is 3"),
    ],
)
def test_what_space_cannot_do_is_refused(given, complaint):
    with pytest.raises(InputError, match=complaint):
        Flock(**{"dim": 3} | given)


@pytest.mark.slow
@pytest.mark.parametrize("score", ["count", "continuous", "entropy"])
def test_the_default_flock_holds_together(score):
    flown = run(Flock(dim=3, score=score), steps=300, seed=1)
    assert flown.measures["main_fraction"][-1] > 0.95
    assert flown.summary["order"].mean == pytest.approx(0.985, abs=0.01)


def test_a_table_in_space_does_not_start_a_flock_in_the_plane():
    rows = "0,0,1,0.1,0\n9,3,{},0.2,0\n"
    for header, complaint in ("x,y,z,heading,elevation\n", "set dim to 3"), ("", "needs a header"):
        Path("a.csv").write_text(header + rows.format(4))
        with pytest.raises(InputError, match=complaint):
            run(Flock(), start="a.csv", steps=0)
        assert run(Flock(dim=3), start="a.csv", steps=0).state["position"][1].tolist() == [9, 3, 4]
    Path("level.csv").write_text("x,y,z,heading,elevation\n" + rows.format(1))
    assert run(Flock(), start="level.csv", steps=0).state["position"].tolist() == [[0, 0], [9, 3]]
