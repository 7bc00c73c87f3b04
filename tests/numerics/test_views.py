import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from hpcswarm.numerics.arcs import covered_arcs
from hpcswarm.numerics.hilbert import hilbert_order
from hpcswarm.numerics.lanes import WIDTH
from hpcswarm.numerics.looking import look
from hpcswarm.numerics.network import sort_lanes
from hpcswarm.numerics.rough import RoughDiscs
from hpcswarm.numerics.views import TURN_BITS, UNKNOWN, Discs, Eyes, make_views

sort_rows = numba.njit(lambda rows, count: sort_lanes((rows,), count))


@numba.njit
def widened_arcs(eyes, discs, tangent):
    views = make_views(discs.number, 1 << TURN_BITS, tangent)
    rows = look(views, eyes, 0, discs, 0, True)
    return views.starts[:rows] / views.turn, views.ends[:rows] / views.turn, views.errors


@given(st.integers(1, 700), st.sampled_from([np.int16, np.int32]), st.booleans())
def test_the_network_sorts_every_lane(count, dtype, ties):
    spread = 2 if ties else np.iinfo(dtype).max
    rows = np.random.default_rng(count).integers(-spread, spread, (count + 8, WIDTH), dtype)
    expected = np.sort(rows[:count], axis=0)
    sort_rows(rows, count)
    assert_array_equal(rows[:count], expected)


def test_hilbert_order_takes_only_single_steps_on_a_grid():
    points = (np.arange(16)[:, None] + 1j * np.arange(16)).ravel()
    assert (abs(np.diff(points[hilbert_order(points)])) == 1).all()


@pytest.mark.parametrize(
    ("offsets", "tangent", "expected"),
    [
        ([1j], False, [[1 / 8, 3 / 8]]),
        ([2], True, [[0, 1 / 12], [11 / 12, 1]]),
        ([1j, -1], False, [[1 / 8, 5 / 8]]),
        ([0], False, np.empty((0, 2))),
        ([1e-12], False, np.empty((0, 2))),
        ([0.5, 9j], True, [[0, 1]]),
    ],
)
def test_arcs_worked_out_on_paper(offsets, tangent, expected):
    arcs = covered_arcs(np.array(offsets, complex), 0.0, tangent)
    assert_allclose(arcs, expected, atol=1e-15)


def test_arcs_that_begin_a_rounding_error_before_the_heading_cover_nothing_behind():
    # Seen from above a row of discs, each tangent runs exactly along the row.
    offsets = np.arange(2, 60) + 1j
    for heading in np.linspace(0, 3e-17, 7):
        arcs = covered_arcs(offsets, heading, True)
        assert np.diff(arcs).sum() == pytest.approx(np.arctan(0.5) / np.pi)


def copies_of(centre, number, rough):
    """Enough rough discs are seen by their series."""
    x, y = np.tile(centre[..., :1], (1, 1, 112))
    return (
        RoughDiscs(x, y, number, np.empty((4, 112), np.float32)) if rough else Discs(x, y, number)
    )


@pytest.mark.parametrize(("number", "rough"), [(1, False), (1, True), (100, True)])
@pytest.mark.parametrize("tangent", [False, True])
def test_widened_float32_arcs_contain_the_true_ones(tangent, number, rough):
    """The exactness of every count rests on this bound."""
    rng, checked = np.random.default_rng(4), 0
    for _ in range(3000):
        x, y = rng.normal(0, 10 ** rng.uniform(-1, 2), (2, 1, WIDTH))
        eyes = Eyes(x, y, rng.uniform(-7, 7, (1, WIDTH)), np.array([0]), np.array([WIDTH]))
        centres = rng.normal(0, 10 ** rng.uniform(0, 3), (2, 1, WIDTH))
        starts, ends, errors = widened_arcs(eyes, copies_of(centres, number, rough), tangent)
        for k in np.flatnonzero(errors != UNKNOWN):
            offset = complex(centres[0, 0, 0] - x[0, k], centres[1, 0, 0] - y[0, k])
            true = covered_arcs(np.array([offset]), eyes.headings[0, k], tangent)
            if len(true) == 1 and ends[0, k] == 0:
                slack = [true[0, 0] - starts[1, k], ends[1, k] - true[0, 1]]
                assert 0 <= min(slack) <= max(slack) <= 2 * errors[k] / 2**TURN_BITS
                checked += 1
    assert checked > 40_000
