import math
from pathlib import Path

import h5py
import MDAnalysis
import numpy as np
import pytest
import xarray
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import hpcswarm
from hpcswarm import Flock, run
from hpcswarm.errors import InputError
from hpcswarm.flock import flight, reference, scores
from hpcswarm.flock.angles import angles_of, courses
from hpcswarm.flock.kernel import DEAD
from hpcswarm.flock.perturbations.geometry import Arena, angle_of
from hpcswarm.flock.perturbations.solids import bounced, is_clear, read_obstacles
from hpcswarm.parallel.serial import alone
from hpcswarm.view.decision import draw_decision

H5MD = {"format": "H5MD", "convert_units": False}


def lone(flock, place, heading=0.0):
    start = {"position": np.array([place], float), "heading": np.array([heading])}
    return flock.first_state(1, start | ({"elevation": np.zeros(1)} if len(place) == 3 else {}))


def table(flock, state):
    return flight.scores_at(flock, state, 1, 1, alone)


@settings(max_examples=16, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from([2, 3]), st.sampled_from([1, 0.5]), st.booleans())
def test_kernel_matches_the_reference_among_hazards(seed, dim, radius, is_round):
    rng = np.random.default_rng(seed)
    obstacles = np.column_stack([rng.uniform(-20, 30, (3, dim)), rng.uniform(0.5, 6, 3)])
    flock = Flock(
        dim=dim,
        agents=5,
        horizon=5 - dim,
        box=16,
        radius=radius,
        threshold=0.1,
        obstacles=obstacles,
        arena=30 if is_round else [60, 40, 30][:dim],
        arena_centre=[3] * dim,
        predators=2,
        attack_step=0,
        danger_growth=1.5,
    )
    state = flock.first_state(seed, None)
    state["predator_position"] = rng.uniform(-15, 35, (2, dim))
    hazards = flight.hazards_in(flock, state)
    expected = reference.scores(state["position"], angles_of(state), flock, hazards=hazards)
    assert_array_equal(np.maximum(table(flock, state), 0), expected)


@pytest.mark.parametrize("dim", [2, 3])
def test_the_danger_zone_grows_with_depth(dim):
    """A standing predator 12 beyond the only future's end: R + r + 3g reaches that at g = 8/3."""
    for growth, paths in (2.6, 3), (2.7, 2):
        Path("own.py").write_text("def deepest(futures): return futures.depths.max()")
        flock = Flock(dim=dim, agents=1, horizon=3, turn=0, speed_change=0, score="own.py:deepest")
        flock = flock.replace(predators=1, danger_growth=growth)
        state = lone(flock, [0] * dim)
        state["predator_position"] = np.array([[42.0, 0, 0][:dim]])
        state["predator_velocity"] = np.zeros((1, dim))
        assert (table(flock, state) == paths).all()


def test_a_predator_cannot_be_jumped_over():
    flock = Flock(agents=1, horizon=1, predators=1, danger_growth=0)
    state = lone(flock, [0, 0])
    state |= {
        "predator_position": np.array([[15.0, 0]]),
        "predator_velocity": np.array([[-30.0, 0]]),
    }
    assert (table(flock, state) == DEAD).all()


@pytest.mark.parametrize("dim", [2, 3])
def test_an_obstacle_is_seen(dim):
    flock = Flock(dim=dim, agents=1, horizon=3)
    assert (table(flock, lone(flock, [0] * dim)) == 1).all()
    flock = flock.replace(obstacles=[[*[20, 40, 0][:dim], 15]])
    assert (table(flock, lone(flock, [0] * dim)) > 3).all()


def test_bounces_are_reflections():
    none, start = np.empty((0, 4)), np.zeros((1, 3))
    tank = Arena(halves=(7.0, 50.0, math.inf))
    bumps, shifts, angles = bounced(start, np.array([[8.0, 6, 0]]), 1.0, none, tank)
    assert bumps[0]
    assert_allclose(shifts, [[4, 6, 0]])
    assert_allclose(angles, [[math.atan2(6, -8), 0]])
    # Struck at 45°, a ball sends the body straight up.
    ball = np.array([[4 + 3, 0, -3, 18**0.5 - 1]])
    _, shifts, angles = bounced(start, np.array([[10.0, 0, 0]]), 1.0, ball, Arena())
    assert_allclose(shifts, [[4, 0, 6]], atol=1e-12)
    assert angles[0, 1] == pytest.approx(math.pi / 2)
    _, shifts, _ = bounced(start, np.array([[0, 10.0, 0]]), 1.0, none, Arena(radius=8.0))
    assert_allclose(shifts, [[0, 4, 0]])


@given(st.floats(-math.pi, math.pi), st.floats(1e-6, 1e6))
def test_our_arctangent(angle, length):
    x, y = length * math.cos(angle), length * math.sin(angle)
    assert angle_of(x, y) == pytest.approx(math.atan2(y, x), abs=1e-15)


@pytest.mark.parametrize("dim", [2, 3])
@pytest.mark.parametrize("is_round", [False, True])
def test_nobody_leaves_the_arena_or_enters_an_obstacle(dim, is_round):
    centre, sides = np.array([100, -50, 20][:dim]), np.array([70, 50, 30][:dim])
    flock = Flock(dim=dim, agents=15, horizon=1, noise=20, arena=30 if is_round else sides)
    flown = run(flock.replace(arena_centre=centre, obstacles=[[*centre, 8]]), steps=150, seed=1)
    offsets = flown.frames["position"] - centre
    distances = np.linalg.norm(offsets, axis=-1)
    assert distances.min() > 9 - 1e-9
    assert distances.max() < 29 + 1e-9 if is_round else (abs(offsets) < sides / 2 - 1 + 1e-9).all()
    assert flown.measures["bumps"].sum() > 100


def test_agents_that_look_ahead_seldom_bump():
    flock = Flock(agents=20, arena=150, obstacles="100,0,15")
    blind, seeing = (run(flock.replace(horizon=h), steps=150, seed=1) for h in (1, 5))
    assert seeing.measures["bumps"].sum() < blind.measures["bumps"].sum() / 10


@pytest.mark.parametrize("dim", [2, 3])
@pytest.mark.parametrize("angle", [0, 90, 180])
def test_a_straight_predator_is_on_course_for_the_centre(dim, angle):
    flock = Flock(dim=dim, agents=10, horizon=1, predators=1, chase="straight", attack_step=3)
    frames = run(flock.replace(attack_angle=angle), steps=6, seed=1).frames
    hunter, velocity = frames["predator_position"][:, 0], frames["predator_velocity"][3, 0]
    assert np.isnan(hunter[:3]).all()
    assert_allclose(np.diff(hunter[3:], axis=0), [velocity] * 3)
    assert np.linalg.norm(velocity) == pytest.approx(15)
    members = hpcswarm.analysis.groups.main_swarm(frames["position"][3], 20)
    centre, drift = (frames[name][3, members].mean(axis=0) for name in ("position", "velocity"))
    towards, closing = centre - hunter[3], velocity - drift
    assert_allclose(towards / np.linalg.norm(towards), closing / np.linalg.norm(closing), atol=1e-9)
    side = np.angle(-(velocity[:2] @ [1, 1j]) / (drift[:2] @ [1, 1j]), deg=True)
    assert abs(side) == pytest.approx(angle, abs=1e-6)


@pytest.mark.parametrize("dim", [2, 3])
@pytest.mark.parametrize("chase", ["centre", "nearest"])
def test_catches_are_the_agents_that_a_predator_passes_within_reach_of(dim, chase):
    flock = Flock(dim=dim, agents=30, horizon=1, predators=2, chase=chase, attack_step=0)
    flown = run(flock.replace(box=20, danger_growth=0, predator_radius=5), steps=60, seed=1)
    frames, present = flown.frames, flown.frames["present"]
    assert_array_equal(np.isfinite(frames["position"]).all(axis=-1), present)
    places = np.where(present[..., None], frames["position"], flown.state["caught_position"])
    offsets = places[:, :, None] - frames["predator_position"][:, None]
    parts = np.linspace(0, 1, 201).reshape(-1, 1, 1, 1, 1)
    nearest = np.linalg.norm(offsets[:-1] + parts * np.diff(offsets, axis=0), axis=-1)
    nearest, caught = nearest.min(axis=(0, 3)), present[:-1] & ~present[1:]
    assert (nearest[caught] < 6.01).all()
    assert (nearest[present[1:]] > 6).all()
    assert flown.outcome["caught"] == caught.sum() == flown.measures["catches"].sum() > 0
    assert_array_equal(flown.state["caught_at"][caught.any(0)], caught.argmax(0)[caught.any(0)] + 1)
    courses = frames["predator_velocity"] / 15
    turns = np.degrees(np.arccos(np.minimum((courses[1:] * courses[:-1]).sum(axis=-1), 1)))
    assert turns.max() == pytest.approx(15)


def test_a_run_ends_when_all_are_caught():
    flock = Flock(agents=3, box=5, horizon=1, predators=1, predator_radius=200, attack_step=0)
    flown = run(flock, steps=500, seed=1, out="a.h5")
    assert flown.outcome["caught"] == 3
    assert flown.schedule.steps < 50
    hpcswarm.plot("a.h5", "a.png")
    assert "frames" in hpcswarm.write_player("a.h5", "a.html")
    with pytest.raises(InputError, match="nobody is present"):
        run(Flock(), start="a.h5", steps=1)


def test_subgroups_decide_by_their_own_horizon():
    flock = Flock(agents=20, horizon=2, subgroups="0.25,0.1", subgroup_horizon="3,1")
    state = flock.first_state(1, None)
    assert state["species"].tolist() == [1] * 5 + [2] * 2 + [0] * 13
    for rows, horizon in (slice(5), 3), (slice(5, 7), 1), (slice(7, 20), 2):
        expected = scores(state["position"], state["heading"], horizon=horizon)
        assert_array_equal(np.maximum(table(flock, state), 0)[rows], expected[rows])


@pytest.mark.parametrize("dim", [2, 3])
def test_a_subgroup_flies_and_is_expected_at_its_own_speed(dim):
    flock = Flock(dim=dim, agents=8, horizon=2, subgroups=0.5, subgroup_speed=13, threshold=0.1)
    frames, state = run(flock, steps=30, seed=1).frames, flock.first_state(1, None)
    speeds = np.linalg.norm(frames["velocity"], axis=-1).round(9)
    assert (set(speeds[:, :4].ravel()), set(speeds[:, 4:].ravel())) == ({11, 13, 15}, {8, 10, 12})
    snapshot = state["position"], angles_of(state)
    flown = np.arange(3)[:, None, None] * np.repeat([[13], [10]], 4, 0) * courses(snapshot[1])
    expected = reference.scores(*snapshot, flock.replace(speed=13), flown)
    assert_array_equal(np.maximum(table(flock, state), 0)[:4], expected[:4])


def test_a_subgroup_flies_the_users_moves_that_it_scored():
    Path("own.py").write_text(
        "def halved(rules): return [(0, rules.speed / 2)]\n"
        "def uneven(rules): return [(0, 1)] * int(rules.speed)"
    )
    flock = Flock(agents=4, horizon=1, subgroups=0.5, subgroup_speed=20, actions="own.py:halved")
    assert_allclose(np.hypot(*run(flock, steps=1).state["velocity"].T), [10, 10, 5, 5])
    with pytest.raises(InputError, match="as many moves"):
        run(flock.replace(actions="own.py:uneven"), steps=1)


def test_leaders_lead_beside_an_empty_subgroup():
    flock = Flock(agents=1, horizon=1, spread=0, subgroups=0, subgroup_speed=5, leaders=1)
    assert run(flock, steps=10, seed=1).measures["alignment"][6:] == pytest.approx(1)


@pytest.mark.parametrize(
    ("dim", "given"), [(2, {}), (2, {"actions": "sampled"}), (3, {"leader_elevation": 30})]
)
def test_a_lone_leader_turns_to_its_direction(dim, given):
    flock = Flock(dim=dim, agents=1, horizon=1, spread=0, leaders=1, leader_heading=-120, **given)
    flown = run(flock, steps=30, seed=1)
    assert_allclose(np.degrees(angles_of(flown.state)).ravel(), [-120, 30][: dim - 1], atol=4)
    assert flown.measures["alignment"][-1] > 0.995


def test_a_leader_prefers_no_collision_to_its_direction():
    flock = Flock(agents=1, horizon=1, leaders=1, leader_bias=1e6, obstacles="10,4,2")
    found = table(flock, lone(flock, [0, 0]))[0]
    assert found[1] == DEAD < found[0] < found[3]


@pytest.mark.parametrize("dim", [2, 3])
def test_noise_has_its_deviation_along_each_axis(dim):
    flock = Flock(dim=dim, agents=4000, spread=25, noise=4)
    before = flock.first_state(1, None)
    after = flight.moved(flock, before, np.full(4000, 3), 1, 1)
    assert_allclose(after["velocity"], before["velocity"])
    cosines = (courses(angles_of(before)) * courses(angles_of(after))).sum(axis=1)
    assert np.sqrt(np.mean(np.degrees(np.arccos(cosines)) ** 2) / (dim - 1)) == pytest.approx(
        4, rel=0.04
    )


def test_a_prediction_error_misleads_without_turning_anybody():
    flock = Flock(agents=2000, horizon=2, prediction_error=5)
    state = flock.first_state(1, None)
    errors = [
        np.angle(
            flight.expected(flock, state, step, 1)[2] @ [1, 1j] / np.exp(1j * state["heading"]),
            deg=True,
        )
        for step in (1, 2)
    ]
    assert np.std(errors) == pytest.approx(5, rel=0.04)
    assert abs(np.corrcoef(errors)[0, 1]) < 0.1


def test_distant_hazards_and_idle_leaders_change_nothing():
    plain = Flock(agents=15, horizon=3)
    perturbed = plain.replace(predators=1, attack_step=99, leaders=0.2, leader_bias=0)
    first, second = (run(flock, steps=20, seed=1) for flock in (plain, perturbed))
    assert_array_equal(first.frames["position"], second.frames["position"])
    assert set(first.frames) == {"position", "velocity", "heading", "move"}


def test_predators_are_in_the_file_and_obstacles_outlast_theirs():
    Path("rocks.csv").write_text("Rocks\nRadius;X;Y\n5;150;20\n7,5;200;60\n")
    flock = Flock(agents=10, horizon=2, predators=2, attack_step=3, obstacles="rocks.csv")
    whole = run(flock, steps=12, seed=1)
    assert whole.state["obstacles"].tolist() == [[150, 20, 0, 5], [200, 60, 0, 7.5]]
    run(flock, steps=5, seed=1, out="a.h5")
    Path("rocks.csv").unlink()
    resumed = hpcswarm.resume("a.h5", steps=12)
    for name, frames in whole.frames.items():
        assert_array_equal(resumed.frames[name], frames)
    with xarray.open_dataset("a.h5") as data:
        assert data["predator_position"].dims == ("time", "predator", "space")
    with h5py.File("a.h5") as file:
        assert file["particles/predators/position/value"].shape == (13, 2, 3)
    assert len(MDAnalysis.Universe.empty(10).load_new("a.h5", **H5MD).trajectory) == 13


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("predators", {"chase": "nearest", "attack_step": 0}),
        ("leaders", {"leader_heading": 45}),
        ("subgroups", {"subgroup_horizon": 1, "subgroup_speed": 5}),
    ],
)
def test_a_control_with_none_flies_as_the_plain_flock(name, given):
    plain = Flock(agents=6, horizon=2)
    first, second = (run(f, steps=5, seed=1) for f in (plain, plain.replace(**given | {name: 0})))
    assert_array_equal(first.frames["position"], second.frames["position"])


def test_a_table_of_spheres_is_not_read_as_discs():
    for header, complaint in ("", "needs a header"), ("x,y,z,radius\n", "set dim to 3"):
        Path("rocks.csv").write_text(f"{header}150,20,30,5\n")
        with pytest.raises(InputError, match=complaint):
            Flock(obstacles="rocks.csv").check()
    Path("rocks.csv").write_text("x,y,z,radius\n150,20,0,5\n")
    assert read_obstacles(Flock(obstacles="rocks.csv")).tolist() == [[150, 20, 0, 5]]


def test_stored_parameters_stay_valid():
    """A file holds the defaults of its day, even of parameters that had no effect in its run."""
    stored = {"resolution": 48, "target_order": 0.98, "expected_turn": 3.75, "samples": 8}
    stored |= {"roll_outs": 64, "meta_horizon": 20, "meta_step": 10, "leader_elevation": 0}
    # These may be anything.
    stored |= {"attack_step": 7, "chase": "nearest", "leader_bias": 0.2}
    assert not Flock(**Flock().model_dump() | stored).is_perturbed


def test_nothing_fits_in_an_arena_that_is_smaller_than_it():
    assert not is_clear(np.zeros((1, 2)), 30, np.empty((0, 4)), Arena(radius=10.0))


def test_no_tree_is_drawn_that_ignores_a_prediction_error():
    with pytest.raises(InputError, match="unperturbed"):
        draw_decision([[0, 0]], [0], 0, Flock(prediction_error=5))


def test_a_sweep_may_turn_perturbations_on_and_off():
    vary = {"dim": [2, 3], "predators": [0, 1], "leaders": [0, 0.5], "arena": [100, 200]}
    found = hpcswarm.sweep(Flock(agents=4, horizon=1), vary, steps=4, seed=1)
    assert not found.errors
    assert_array_equal(np.isnan(found["caught"]).all(axis=(0, 2, 3, 4)), [True, False])
    assert np.isfinite(found["alignment"][:, :, 1]).all()


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({"chase": "nearest"}, "no effect unless predators"),
        ({"leader_heading": 0}, "no effect unless leaders"),
        ({"obstacles": "1,2"}, "X,Y,RADIUS"),
        ({"obstacles": "1,2,-3"}, "radius -3"),
        ({"obstacles": [[0, 0, 1]] * 1001}, "limit is 1,000"),
        ({"obstacles": "rocks.csv"}, "rocks.csv"),
        ({"obstacles": "50,50,500"}, "would start at"),
        ({"arena": "100,100,100"}, "sides X,Y"),
        ({"arena": 0}, "from 4"),
        ({"arena": "wide"}, "must be numbers"),
        ({"arena": 100, "elongation": 2}, "round agents"),
        ({"subgroups": "0.6,0.6"}, "at most 1"),
        ({"subgroups": 0.5, "subgroup_horizon": "4,5"}, "one for each"),
        ({"subgroups": 0.5, "subgroup_horizon": 4.5}, "subgroup_horizon = 4.5"),
        ({"subgroups": 0.5, "subgroup_speed": 1}, "speed_change"),
        ({"leaders": 0.001}, "nobody"),
        ({"leaders": 0.5, "decide": "network"}, "unperturbed"),
        ({"prediction_error": 5, "decide": "network"}, "unperturbed"),
    ],
)
def test_bad_perturbations_are_refused(given, complaint):
    with pytest.raises(InputError, match=complaint):
        run(Flock(**given), steps=0)
