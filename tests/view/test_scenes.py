"""Boxes, species and scenery, in figures and movies."""

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from numpy.testing import assert_allclose
from PIL import Image
from support import Toy

import hpcswarm
from hpcswarm import Flock
from hpcswarm.model import Line
from hpcswarm.particles.vicsek import Vicsek
from hpcswarm.view import draw_snapshot
from hpcswarm.view.colours import GREEN, INK


class Painted(Toy):
    def species_colours(self):
        return [(1, 0, 0), (0, 0, 1)]

    def telling_step(self, state):
        return 3


class Walled(Flock):
    def scenery(self, state):
        wall, path = np.array([[[-900, 120], [900, 120]], [[-900, -20], [900, -20]]])
        return [Line("wall", wall), Line("path", path)]


def last_pixels(run):
    hpcswarm.movie(run, "a.gif", size=600)
    with Image.open("a.gif") as movie:
        movie.seek(movie.n_frames - 1)
        return np.asarray(movie.convert("RGB")) / 255


def rows_with(colour, pixels):
    return np.nonzero(abs(pixels[:540] - to_rgb(colour)).max(axis=2) < 0.15)[0]


@pytest.mark.parametrize(("long_axis", "angle"), [("along", 0.5), ("across", 0.5 - np.pi / 2)])
def test_a_movie_paints_true_ellipses(long_axis, angle):
    flock, start = (
        Flock(elongation=5, long_axis=long_axis),
        {"position": [[0, 0]], "heading": [0.5]},
    )
    pixels = last_pixels(hpcswarm.run(flock, steps=0, start=start))[:540]
    inks = (1 - pixels).max(axis=2)
    rows, columns = np.indices(inks.shape).reshape(2, -1)
    variances, axes = np.linalg.eigh(np.cov(columns, -rows, aweights=inks.ravel()))
    short, long = 2 * np.sqrt(variances)
    assert long / short == pytest.approx(5, rel=0.04)
    assert np.arctan(axes[1, 1] / axes[0, 1]) == pytest.approx(angle, abs=0.01)
    assert inks.sum() / inks.max() == pytest.approx(np.pi * long * short, rel=0.01)


def test_a_box_is_shown_whole_and_no_trail_crosses_it():
    start = {"position": [[9.9, 5], [5, 5]], "heading": [0, 0]}
    run = hpcswarm.run(Vicsek(box=10, noise=0, speed=0.05), steps=4, start=start)
    axes = draw_snapshot(run)
    assert axes.get_xlim() == axes.get_ylim() == (0, 10)
    assert_allclose(axes.collections[0].get_segments()[0][[0, -1]], [[0.1, 5], [-0.1, 5]])


def test_species_have_the_colours_of_their_model_and_the_unborn_are_not_drawn():
    run = hpcswarm.run(Painted(agents=9), steps=6, every=2, seed=1)
    snapshot = hpcswarm.plot(run, "a.png").axes[0]
    assert snapshot.get_title().startswith("Step 4:")
    colours = snapshot.collections[-1].get_facecolor()[:, :3].tolist()
    assert sorted(colours) == [[0, 0, 1]] * 2 + [[1, 0, 0]] * 3
    pixels = last_pixels(run)
    assert len(rows_with("red", pixels)) and len(rows_with("blue", pixels))


def test_walls_and_paths_are_drawn_where_they_are():
    run = hpcswarm.run(Walled(agents=10, horizon=2, box=40), steps=2, seed=1)
    axes = draw_snapshot(run)
    assert {line.get_color(): line.get_ydata()[0] for line in axes.lines[1:]} == {
        INK: 120,
        GREEN: -20,
    }
    assert_allclose(axes.collections[-1].get_offsets(), run.state["position"])
    assert axes.get_xlim()[1] > 900
    pixels = last_pixels(run)
    assert np.median(rows_with(INK, pixels)) < 300 < np.median(rows_with(GREEN, pixels))


@pytest.mark.parametrize(("distance", "is_shown"), [(25, True), (5000, False)])
def test_both_halves_of_a_divided_swarm_are_shown_while_they_are_near(distance, is_shown):
    blob = np.indices((6, 6)).reshape(2, -1).T
    frame = np.concatenate([blob, blob[:20] + distance])
    assert (np.ptp(draw_snapshot(frame[None]).get_xlim()) > distance) == is_shown


def test_a_movie_shows_the_arena_and_paints_a_predator_in_its_place():
    flock = Flock(agents=3, horizon=1, arena=400, predators=1, attack_step=0, predator_radius=20)
    run = hpcswarm.run(flock, steps=0, seed=1)
    rows, columns = np.nonzero(abs(last_pixels(run)[:540] - to_rgb(INK)).max(axis=2) < 0.02)
    scale = 300 / (0.62 * 800)
    place = 300 + scale * run.state["predator_position"][0] * [1, -1]
    assert_allclose([columns.mean(), rows.mean()], place, atol=1)
    assert len(rows) == pytest.approx(np.pi * (20 * scale) ** 2, rel=0.12)


@pytest.mark.parametrize("dim", [2, 3])
def test_a_figure_outlines_obstacles(dim):
    centre = np.array([150, 20, 5][:dim])
    run = hpcswarm.run(Flock(dim=dim, agents=3, horizon=1, obstacles=[[*centre, 9]]), steps=0)
    rings = [line for line in draw_snapshot(run).lines if line.get_color() == INK]
    points = np.hstack([line.get_data_3d() if dim == 3 else line.get_data() for line in rings]).T
    assert_allclose(np.linalg.norm(points - centre, axis=1), 9)
    assert_allclose(np.ptp(points, axis=0), 18)
