import numba
import numpy as np
import pytest
from matplotlib.collections import EllipseCollection
from numpy.testing import assert_allclose

import hpcswarm
from hpcswarm import Flock, run
from hpcswarm.flock import Rules, scores
from hpcswarm.flock.inspection import sight
from hpcswarm.numerics.arcs import covered_arcs, ellipse_arcs
from hpcswarm.numerics.ellipses import Ellipses
from hpcswarm.numerics.lanes import WIDTH
from hpcswarm.numerics.looking import look
from hpcswarm.numerics.overlaps import overlap, passes_through
from hpcswarm.numerics.views import TURN_BITS, UNKNOWN, Eyes, make_views
from hpcswarm.view import draw_snapshot

AXES = [(3.0, 1.0), (1.0, 2.0), (1.0, 1.0), (20.0, 1.0)]
CIRCLE = np.exp(2j * np.pi * np.arange(4000) / 4000)


def outline(centre, facing, along, across):
    return centre + facing * (along * CIRCLE.real + 1j * across * CIRCLE.imag)


@pytest.mark.parametrize(("along", "across"), AXES)
def test_an_ellipse_covers_the_directions_of_its_outline(along, across):
    rng = np.random.default_rng(1)
    for _ in range(100):
        facing, bearing = np.exp(2j * np.pi * rng.random(2))
        centre = bearing * max(along, across) * rng.uniform(1.05, 5)
        angles = np.angle(outline(centre, facing, along, across) / bearing) / (2 * np.pi)
        arcs = ellipse_arcs(
            np.array([centre]), np.array([facing]), along, across, np.angle(-bearing)
        )
        assert_allclose(arcs - 0.5, [[angles.min(), angles.max()]], atol=1e-5)


@pytest.mark.parametrize("bodies", [0, 2, 30, 300, 3000])
def test_round_ellipses_unite_as_discs_do(bodies):
    rng = np.random.default_rng(bodies)
    for heading in rng.uniform(-7, 7, 20):
        facings, bearings = np.exp(1j * rng.uniform(0, 7, (2, bodies)))
        offsets = bearings * (1.01 + rng.exponential(bodies, bodies))
        expected = covered_arcs(offsets, heading, True)
        assert_allclose(ellipse_arcs(offsets, facings, 1.0, 1.0, heading), expected, 0, 1e-14)


def test_a_vertical_tangent_and_an_eye_inside():
    # Equation 4.3 divides by zero for the first.
    assert ellipse_arcs(np.array([3 + 5j]), np.ones(1, complex), 3.0, 1.0, 0.0)[
        0, 1
    ] == pytest.approx(0.25)
    assert ellipse_arcs(np.array([2.9 + 0j]), np.ones(1, complex), 3.0, 1.0, 0.0).tolist() == [
        [0, 1]
    ]


@pytest.mark.parametrize(("along", "across"), AXES)
def test_ellipses_meet_unless_a_line_parts_them(along, across):
    rng, size = np.random.default_rng(2), max(along, across)
    first, last = rng.normal(0, 1.5 * size, (2, 500, 2)) @ [1, 1j]
    facing = np.exp(1j * rng.normal(0, 1, 500) * rng.integers(0, 2, 500))

    def reach(normal):
        return np.hypot(along * normal.real, across * normal.imag)

    def gap(a, b):
        nearest = np.minimum((a[:, None] / CIRCLE).real, (b[:, None] / CIRCLE).real)
        return (nearest - reach(CIRCLE) - reach(CIRCLE / facing[:, None])).max(axis=1)

    shape = facing.real, facing.imag, along, across
    at_first = overlap.py_func(first.real, first.imag, *shape)
    at_last = overlap.py_func(last.real, last.imag, *shape)
    between = passes_through.py_func(first.real, first.imag, last.real, last.imag, *shape)
    for found, gaps in (
        (at_first, gap(first, first)),
        (at_first | at_last | between, gap(first, last)),
    ):
        clear = abs(gaps) > 0.01 * size
        assert (found == (gaps < 0))[clear].all()
        assert found[clear].sum() > 20 < (~found[clear]).sum()


@pytest.mark.parametrize(
    ("other", "rules", "alive"),
    [
        # Head on, the steady move ends with 6 between the centres: tips in contact.
        ([26, 0, np.pi], {}, [1, 1, 1, 1, 0]),
        ([22, 0, np.pi], {"long_axis": "across", "turn": 0}, [1, 1, 1, 1, 0]),
        # Side by side and almost touching, the tail or the nose swings into the neighbour.
        ([0, 2.1, 0], {}, [0, 0, 1, 1, 1]),
        ([0, 2.1, 0], {"collisions": "endpoint"}, [1, 0, 1, 1, 1]),
        # A pair that overlaps already may part.
        ([0, 1.9, 0], {}, [1, 0, 1, 0, 1]),
    ],
)
def test_ellipses_collide_by_their_true_shapes(other, rules, alive):
    found = scores([[0, 0], other[:2]], [0, other[2]], horizon=1, elongation=3, **rules)
    assert found[0].tolist() == alive


@numba.njit
def widened_arcs(eyes, bodies):
    views = make_views(bodies.number, float(1 << TURN_BITS), True, 0.0)
    rows = look(views, eyes, 0, bodies, 0, True)
    return views.starts[:rows] / views.turn, views.ends[:rows] / views.turn, views.errors


@pytest.mark.slow
@pytest.mark.parametrize(("along", "across"), [(1.01, 1.0), *AXES[:2], AXES[3]])
def test_widened_float32_arcs_of_ellipses_contain_the_true_ones(along, across):
    """The exactness of every count rests on this bound."""
    rng, used = np.random.default_rng(4), []
    for _ in range(3000):
        x, y = rng.normal(0, 10 ** rng.uniform(-1, 2), (2, 1, WIDTH))
        eyes = Eyes(x, y, rng.uniform(-7, 7, (1, WIDTH)), np.array([0]), np.array([WIDTH]))
        centres = rng.normal(0, 10 ** rng.uniform(0, 3), (2, 1, WIDTH))
        facings = np.exp(2j * np.pi * rng.random((1, 1)))
        starts, ends, errors = widened_arcs(eyes, Ellipses(*centres, 1, facings, along, across))
        for k in np.flatnonzero(errors != UNKNOWN):
            offset = np.array([complex(centres[0, 0, 0] - x[0, k], centres[1, 0, 0] - y[0, k])])
            true = ellipse_arcs(offset, facings[0], along, across, eyes.headings[0, k])
            if len(true) == 1 and ends[0, k] == 0:
                slack = np.array([true[0, 0] - starts[1, k], ends[1, k] - true[0, 1]])
                used.append(abs(slack * 2**TURN_BITS / errors[k] - 1).max())
    assert len(used) > 30_000
    assert max(used) < 1


def test_opacity_is_that_of_the_true_bodies():
    state = {"position": np.array([[0.0, 0], [5, 0]]), "heading": np.zeros(2)}
    end_on = Flock(agents=2, elongation=3).measure(state)[1]
    side_on = Flock(agents=2, elongation=3, long_axis="across").measure(state)[1]
    assert [end_on, side_on] == pytest.approx(np.arctan([1 / 4, 3 / 24**0.5]) / np.pi)


def test_measuring_and_drawing_a_run_respect_its_ellipses():
    start = {"position": np.array([[0, 0], [5, 0], [5, 2.5], [9, 9]]), "heading": np.zeros(4)}
    flown = run(Flock(elongation=3, horizon=1), start=start, steps=3, settle=0, seed=1)
    series = hpcswarm.measure(flown, only=["opacity", "collisions"]).series
    assert_allclose(series["opacity"], flown.measures["opacity"])
    assert series["collisions"][0] == 1
    axes = draw_snapshot(flown, 0)
    (bodies,) = (drawn for drawn in axes.collections if isinstance(drawn, EllipseCollection))
    assert_allclose([bodies.get_widths(), bodies.get_heights()], [[6] * 4, [2] * 4])


def sensors_on(bearing, **rules):
    other = [1.5 * np.cos(np.radians(bearing)), 1.5 * np.sin(np.radians(bearing))]
    _, pattern = sight(np.array([[0, 0], other]), np.zeros(2), 0, Rules(**rules))
    return np.flatnonzero(pattern).tolist()


def test_masked_sensors_are_those_whose_middle_is_in_the_blind_spot():
    # The other covers 33.7° on each side of its bearing, and a sensor spans 9°.
    assert sensors_on(180) == [*range(16, 24)]
    assert sensors_on(180, blind_spot=45) == [16, 17, 22, 23]
    assert sensors_on(180, blind_spot=46) == [16, 23]
    assert sensors_on(180, blind_spot=64) == []
    assert sensors_on(180, blind_spot=1, sensors=9) == []


def test_rescaled_sensors_share_the_field_from_its_right_edge():
    rules = {"blind_spot": 200, "blind_sensors": "rescaled"}
    assert sensors_on(0, **rules) == [*range(12, 28)]
    assert sensors_on(-90, **rules) == [*range(6)]
    assert sensors_on(180, **rules) == []


@pytest.mark.parametrize("score", ["count", "continuous", "entropy"])
@pytest.mark.parametrize("sensors", ["masked", "rescaled"])
def test_what_stays_in_the_blind_spot_changes_no_score(score, sensors):
    def own_scores(agents, **rules):
        positions = [[0, 0], [19, 4], [24, -6], [-12, 0.5]][:agents]
        return scores(positions, np.zeros(agents), score=score, turn=5, **rules)[0]

    blind = {"blind_spot": 200, "blind_sensors": sensors}
    assert_allclose(own_scores(4, **blind), own_scores(3, **blind), rtol=1e-4)
    assert abs(own_scores(4) / own_scores(3) - 1).max() > 0.01
