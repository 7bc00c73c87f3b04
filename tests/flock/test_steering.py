import cmath
import json
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hpcswarm
from hpcswarm import Flock, InputError
from hpcswarm.cli.main import execute
from hpcswarm.flock.steering import (
    Planner,
    Pose,
    path_between,
    path_through,
    read_walls,
    turning_radius,
)
from hpcswarm.flock.steering.walls import clearances, cross_walls

RULES = Flock()
RADIUS = 152.8158  # 10 / (2 sin 1.875°)
# Turned outright, one agent shows the steering alone.
ALONE = {"agents": 1, "horizon": 1, "turn": 0, "speed_change": 0, "steering": "naive"}


def curve(x, y, points=400):
    t = np.linspace(0, math.tau, points)
    return np.stack([x(t), y(t)], axis=1)


def circle(radius, points=400):
    return curve(lambda t: radius * np.sin(t), lambda t: radius * (1 - np.cos(t)), points)


EIGHT = curve(lambda t: 900 * np.sin(t), lambda t: 600 * np.sin(2 * t))


def least_radius(path):
    steps = np.diff(path)
    return np.min(abs(steps[1:]) / np.maximum(abs(np.angle(steps[1:] / steps[:-1])), 1e-12))


def track(run):
    return run.frames["position"].mean(axis=1) @ [1, 1j]


def test_a_naive_turn_flies_the_turning_radius():
    places = track(hpcswarm.run(Flock(**ALONE, steer=3.75), steps=95, seed=1))
    assert abs(places - places.mean()) == pytest.approx(RADIUS, abs=1e-3)
    assert turning_radius(10, math.radians(3.75)) == pytest.approx(RADIUS, abs=1e-3)


def test_steering_by_expectation_is_the_turning_predictor():
    small = {"agents": 12, "horizon": 3}
    flocks = Flock(**small, steer=-3), Flock(**small, predictor="turning", expected_turn=-3)
    steered, predicted = (hpcswarm.run(flock, steps=10, seed=1) for flock in flocks)
    assert np.array_equal(steered.frames["position"], predicted.frames["position"])


def test_a_flock_that_expects_a_turn_makes_it():
    run = hpcswarm.run(Flock(horizon=5, steer=3.75), steps=130, seed=1)
    course = np.unwrap(np.angle(np.diff(track(run))))
    assert math.degrees(course[-1] - course[-101]) / 100 == pytest.approx(4.2, rel=0.1)


def test_a_corner_is_rounded_by_a_circle():
    path = path_through([(0, 0), (1000, 0), (1000, 1000)], RULES)
    radius = 1.25 * RADIUS
    bend = path[(path.real > 1000 - radius) & (path.imag < radius)]
    assert abs(bend - complex(1000 - radius, radius)) == pytest.approx(radius, abs=0.1)
    assert (path[0], path[-1]) == pytest.approx((0, 1000 + 1000j))
    assert abs(np.diff(path)) == pytest.approx(10, rel=0.01)


@pytest.mark.parametrize(
    "waypoints", [circle(RADIUS), circle(200, 12), circle(300, 5000).round(), circle(200)[:300]]
)
def test_a_circle_can_be_flown_however_it_is_sampled(waypoints):
    centre = waypoints[:, 1].max() / 2
    path = path_through(waypoints, RULES)
    assert abs(path - 1j * centre) == pytest.approx(centre, rel=0.05)
    assert least_radius(path[::4]) > 0.95 * RADIUS


@pytest.mark.parametrize(
    ("waypoints", "complaint"),
    [
        (circle(100), r"radius of 9\d.* needs a radius of 152.8 \(3.75° a step\)"),
        ([(0, 0), (900, 0), (900, 100), (2000, 100)], r"radius of 5\d.* at \((8[5-9]|9[0-4])\d"),
        ([(0, 0), (5000, 0), (0, 10)], r"180° at the one point \(5000, 0\)"),
        ([(3, 4), (3, 4)], "0 long"),
        ([(0, 0), (1e9, 0)], "1,000,000 steps"),
    ],
)
def test_a_path_that_cannot_be_flown_is_refused(waypoints, complaint):
    with pytest.raises(InputError, match=complaint):
        path_through(waypoints, RULES)


@given(st.floats(20, 4000), st.floats(-180, 180), st.floats(-180, 180))
def test_a_bezier_path_joins_any_poses_within_the_limit(distance, bearing, heading):
    goal = cmath.rect(distance, math.radians(bearing))
    path = path_between(Pose.of(0, 0, 0), Pose.of(goal.real, goal.imag, heading), RULES)
    assert (path[0], path[-1]) == pytest.approx((0, goal), abs=1e-6)
    ends = np.diff(path)[[0, -1]] / [1, cmath.rect(1, math.radians(heading))]
    assert abs(np.degrees(np.angle(ends))).max() < 2.5
    assert least_radius(path) > 0.995 * RADIUS


@pytest.mark.parametrize(
    ("goal", "shortest"),
    [
        ((900, 0, 0), 900),
        ((0, 330, 180), 24.4 + math.pi * RADIUS),
        ((-900, 0, 0), 900 + math.tau * RADIUS),
    ],
)
def test_a_bezier_path_is_nearly_the_shortest(goal, shortest):
    path = path_between(Pose.of(0, 0, 0), Pose.of(*goal), RULES)
    assert 0.999 < abs(np.diff(path)).sum() / shortest < 1.15


def test_a_closed_path_that_crosses_itself_is_flown_lap_after_lap():
    np.savetxt("eight.txt", EIGHT)
    run = hpcswarm.run(Flock(**ALONE, path="eight.txt", steer_limit=3.75), steps=1300, seed=1)
    path = run.state["path"] @ [1, 1j]
    assert run.outcome["path_flown"] == pytest.approx(1300 / (len(path) - 1), rel=0.01)
    assert abs(track(run) - path[np.arange(1301) % (len(path) - 1)]).max() < 40


def test_a_start_away_from_the_path_joins_it_and_flies_on_past_its_end():
    Path("line.csv").write_text("x,y\n0,0\n3000,0\n")
    start = {"position": np.array([[0.0, 500]]), "heading": np.array([math.pi])}
    flock = Flock(**ALONE, path="line.csv", steer_limit=3.75)
    run = hpcswarm.run(flock, steps=600, seed=1, start=start)
    assert track(run)[0] == 500j
    assert track(run)[-1].real > 4000
    assert abs(track(run)[-1].imag) < 0.1
    assert run.outcome["path_flown"] == 1


def test_a_flock_reaches_its_goal_by_expectation():
    run = hpcswarm.run(Flock(goal="600,900,0"), steps=135, seed=1)
    assert run.model.horizon == 5
    assert abs(track(run) - (600 + 900j)).min() < 20
    assert run.outcome["largest_offset"] < 35


def test_distances_and_crossings():
    walls = np.array([[0, 10], [20j, 20j]])
    assert clearances(np.array([5 + 2j, 13 - 4j, 19j]), walls) == pytest.approx([2, 5, 1])
    starts, ends = np.array([[5 - 1j, 5 + 1j], [11 - 1j, 11 + 1j], [5 + 1j, 5 + 3j]]).T.copy()
    assert cross_walls(starts, ends, walls).tolist() == [True, False, False]


def end_points(place, heading, levels, walls):
    """The tree, literally: per meta-action, the sequences that stay 100 from the walls."""
    counts = []
    for turn in (0, math.radians(3.75), -math.radians(3.75)):
        points = place + np.cumsum(10 * np.exp(1j * (heading + turn * (np.arange(10) + 0.5))))
        if clearances(points, walls).min() < 100:
            counts.append(0)
        elif levels == 1:
            counts.append(1)
        else:
            counts.append(sum(end_points(points[-1], heading + 10 * turn, levels - 1, walls)))
    return counts


@pytest.mark.parametrize(("levels", "tolerance"), [(5, 0), (10, 0.05)])
def test_counts_match_the_whole_tree(levels, tolerance):
    walls, rules = read_walls("boxes"), Flock(walls="boxes", meta_horizon=levels)
    counts = Planner(walls, Pose.of(0, 0, 40), rules, 100).counts(30 - 70j)
    expected = end_points(30 - 70j, math.radians(40), levels, walls)
    assert counts == pytest.approx(expected, rel=tolerance)


def test_in_the_open_every_sequence_counts():
    planner = Planner(np.array([[0, 1j]]), Pose.of(9000, 0, 0), Flock(walls="any"), 100)
    assert planner.counts(9000).tolist() == [3**19] * 3


def test_the_route_solves_the_maze_clear_of_its_walls():
    walls = read_walls("maze")
    route = Planner(walls, Pose.of(0, 0, 0), Flock(walls="maze"), 100).route(0, 1000)
    assert clearances(route, walls).min() >= 100
    assert abs(route[600:] - (2250 + 1800j)).max() < 500
    assert least_radius(route) == pytest.approx(RADIUS, rel=1e-3)


def test_the_shipped_maze_has_room_for_a_large_flock():
    flock = Flock(walls="maze", agents=200)
    state = flock.first_state(1, None) | {"progress": np.array([1500])}
    *walls, route = (line.points @ [1, 1j] for line in flock.scenery(state))
    assert clearances(route, np.array(walls)).min() >= 200
    assert abs(route[-300:] * 225 / 325 - (2250 + 1800j)).max() < 600


def test_a_goal_may_be_a_list_in_toml():
    Path("a.toml").write_text("goal = [600, 900, 0]\nagents = 5\nsteps = 0")
    assert execute(["flock", "--config=a.toml"]) == 0
    assert hpcswarm.load("flock.h5").model.goal == "600,900,0"


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ("--steer 2 --goal 900,0,0", "steer and goal both"),
        ("--steer 2 --walls maze", "steer and walls both"),
        ("--goal 900,0", "three numbers"),
        ("--margin 50", "no effect"),
        ("--walls mase", "boxes, maze or a file"),
        ("--walls maze --origin 0,0,90", "no route from (0, 0)"),
        ("--walls maze --meta-horizon 2", "raise meta_horizon"),
        ("--walls maze --margin 1", "at least a step"),
        ("--walls boxes --goal 3000,0,0", "crosses a wall at (19"),
        ("--path nowhere.csv", "nowhere.csv"),
    ],
)
def test_bad_steering_gets_one_line_and_no_file(flags, complaint, capsys):
    assert execute(["flock", "--steps=1", *flags.split()]) == 2
    assert complaint in (message := capsys.readouterr().err)
    assert message.count("\n") == 1
    assert not list(Path().iterdir())


@pytest.mark.parametrize("course", [{"path": "file"}, {"walls": "file"}])
def test_a_run_resumes_and_is_drawn_without_its_files(course):
    ends = read_walls("boxes")
    np.savetxt("file", EIGHT if "path" in course else ends.view(float))
    flock = Flock(agents=10, horizon=2, **course)
    whole = hpcswarm.run(flock, steps=30, seed=1)
    hpcswarm.run(flock, steps=13, seed=1, out="run.h5")
    Path("file").unlink()
    resumed = hpcswarm.resume("run.h5", steps=30)
    assert np.array_equal(resumed.frames["position"], whole.frames["position"])
    assert resumed.outcome == whole.outcome
    kinds = [line.kind for line in hpcswarm.open_tracks("run.h5").scenery]
    assert kinds == ["wall"] * (len(ends) if "walls" in course else 0) + ["path"]


def test_a_stopped_run_goes_on_from_its_checkpoint_without_its_path():
    np.savetxt("file", EIGHT)
    flock = Flock(agents=10, horizon=2, path="file")
    whole = hpcswarm.run(flock, steps=30, seed=1)

    def fail(done, total):
        if done == 9:
            raise OSError("the node went down")

    with pytest.raises(OSError, match="went down"):
        hpcswarm.run(flock, steps=30, seed=1, out="run.h5", checkpoint=0, progress=fail)
    Path("file").unlink()
    assert np.array_equal(hpcswarm.resume("run.h5").frames["position"], whole.frames["position"])


def test_a_late_dead_end_ends_the_run_and_keeps_its_flight(caplog):
    """The corridor is too narrow to turn in, and longer than what is planned before the flight."""
    np.savetxt("file", [[-50, 50, 1500, 50], [-50, -50, 1500, -50], [1500, -50, 1500, 50]])
    route = {"walls": "file", "margin": 20, "meta_step": 1, "meta_horizon": 5, "steer_limit": 3}
    run = hpcswarm.run(Flock(**ALONE, **route), steps=400, seed=1, out="run.h5")
    assert "ends early, since no route from (14" in caplog.text
    assert (run.outcome["dead_end"], run.outcome["wall_crossings"]) == (1, 0)
    assert 1000 < run.frames["position"][-1, 0, 0] < 1500
    assert len(hpcswarm.resume("run.h5", steps=500).frames["position"]) == len(run.frames["move"])


def test_a_sweep_varies_the_route(capsys):
    flags = "sweep flock --walls boxes --agents 5 --horizon 1 --steps 4 --vary meta-horizon=5,6"
    assert execute([*flags.split(), "--json"]) == 0
    assert {"wall_crossings", "mean_offset"} <= set(
        json.loads(capsys.readouterr().out)["points"][0]
    )
