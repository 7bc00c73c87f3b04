import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy import stats

import hpcswarm
from hpcswarm.view import draw_decision


@pytest.mark.parametrize("every", [1, 3])
def test_the_snapshot_frames_the_main_swarm_and_not_a_straggler(every):
    start = {"position": [[0, 0], [0, 8], [8, 4], [1e6, 0]], "heading": [0, 0, 0, 0]}
    run = hpcswarm.run(hpcswarm.Flock(), steps=1, every=every, seed=1, start=start)
    figure = hpcswarm.plot(run, "a.pdf")
    snapshot, order = figure.axes[:2]
    assert "3 of 4" in snapshot.get_title()
    assert np.ptp(snapshot.get_xlim()) < 100
    assert order.lines[0].get_ydata().tolist() == run.measures["order"].tolist()


def test_a_lone_agent_at_step_0_can_be_drawn():
    figure = hpcswarm.plot(hpcswarm.run(hpcswarm.Flock(agents=1), steps=0), "a.png")
    assert "1 of 1" in figure.axes[0].get_title()


def noisy(a, b, word, seed):
    return {"z": 10 * a + b + np.random.default_rng(seed).normal(), "list": [a, b]}


def test_a_sweep_gives_curves_with_standard_errors():
    sweep = hpcswarm.sweep(noisy, {"word": ["$x", "y"], "b": [5], "a": [3, 1, 2]}, repeats=4)
    (axes,) = hpcswarm.plot(sweep, "a.png").axes
    line, _, (bars,) = axes.containers[1]
    expected = sweep["z"][1, 0, [1, 2, 0]]
    assert_allclose(line.get_xydata(), np.stack([[1, 2, 3], expected.mean(axis=1)], axis=1))
    assert_allclose(np.ptp(bars.get_segments(), axis=1)[:, 1], 2 * stats.sem(expected, axis=1))
    assert (axes.get_xlabel(), axes.get_title()) == ("a", "b = 5")


def test_a_sweep_of_many_curves_gives_a_map_and_one_of_its_errors():
    sweep = hpcswarm.sweep(noisy, {"a": range(7), "word": "x,y", "b": range(9)}, repeats=2)
    figure = hpcswarm.plot(sweep, at={"word": "y"})
    maps = [axes.collections[0].get_array() for axes in figure.axes if axes.get_xlabel() == "b"]
    assert_allclose(maps, [sweep["z"][:, 1].mean(axis=-1), stats.sem(sweep["z"][:, 1], axis=-1)])
    with pytest.raises(hpcswarm.InputError, match="the sweep has"):
        hpcswarm.plot(sweep, at={"word": "q"})


def test_tracks_in_space_are_drawn_in_three_dimensions():
    tracks = np.random.default_rng(1).normal(size=(6, 9, 3)).cumsum(axis=0)
    tracks[4, 0] = np.nan
    figure = hpcswarm.plot(tracks, "a.svg", show=["milling"], colour="heading")
    assert [axes.name for axes in figure.axes] == ["3d", "rectilinear"]


def test_a_decision_shows_its_dead_branches_and_its_sensors():
    # Head on from 20 apart, steady and fast collide. The third agent covers 90° ± 18°.
    rules, axes = hpcswarm.flock.Rules(horizon=1), Figure().add_subplot()
    assert draw_decision([[0, 0], [20, 0], [0, 3]], [0, np.pi, np.pi / 2], 0, rules, axes) is axes
    dead = next(c for c in axes.collections if c.get_label() == "collides")
    assert_allclose([segment[1] for segment in dead.get_segments()], [[10, 0], [12, 0]])
    is_dark = axes.collections[-1].get_facecolors()[:, 0] < 0.5
    assert np.flatnonzero(is_dark).tolist() == [8, 9, 10, 11]
