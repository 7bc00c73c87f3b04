import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hpcswarm.numerics.bitmaps import add_bitmap, counts_at, make_tally, settle
from hpcswarm.numerics.caps import covered_cells, grid_of, stamps_of
from hpcswarm.numerics.lanes import store
from hpcswarm.numerics.sphere import Balls, develop, make_canvas, paint, turn_view


@numba.njit
def _painted(grid, balls, whole, part):
    canvas = make_canvas(grid, balls.number)
    paint(canvas, grid, balls, 0.0, 0.0, 0.0, part)
    develop(canvas, grid)
    turned = np.empty(len(canvas.cells), np.int32)
    turn_view(canvas.cells, grid, whole, turned)
    return turned, canvas.windows


def painted(offsets, radii, tangent, heading, rows):
    table = np.pad(np.column_stack([offsets, radii]), [(0, 16), (0, 0)]).T.astype(np.float32)
    balls = Balls(*map(np.ascontiguousarray, table), len(radii), stamps_of(rows, tangent))
    cells = heading * rows / np.pi
    words, left = _painted(grid_of(rows), balls, round(cells), cells - round(cells))
    assert not left.any()
    by_row = words.reshape(-1, rows).T.copy().view(np.uint8)
    return np.unpackbits(by_row, axis=1, bitorder="little").astype(bool)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.integers(0, 10**6),
    st.sampled_from([16, 32, 48, 96]),
    st.sampled_from([1, 20, 70]),
    st.sampled_from([3, 12, 60]),
    st.booleans(),
)
def test_the_painter_matches_the_reference(seed, rows, number, spread, tangent):
    rng = np.random.default_rng(seed)
    offsets = rng.normal(0, spread, (number, 3)).astype(np.float32).astype(float)
    view = offsets, rng.choice([1.0, 1.0, 2.5], number), tangent, rng.uniform(-7, 7), rows
    # float32 may round one cap the other way, which moves its edge by a part of a cell.
    assert (painted(*view) != covered_cells(*view)).sum() <= 2


@pytest.mark.parametrize("tangent", [False, True])
@pytest.mark.parametrize(
    "offset", [(0, 0, 5), (0, 0, -9), (5, 0, 0), (-9, 0, 0), (0, 0, 0), (0.5, 0, 0)]
)
def test_caps_at_the_poles_the_seam_and_the_eye(offset, tangent):
    view = np.array([offset], float), np.ones(1), tangent, 0.0, 48
    assert np.array_equal(painted(*view), covered_cells(*view))


@pytest.mark.parametrize("tangent", [False, True])
@pytest.mark.parametrize("distance", [1.5, 5, 12, 40])
def test_on_average_a_cap_has_its_solid_angle(distance, tangent):
    directions = np.random.default_rng(1).normal(size=(2000, 1, 3))
    offsets = distance * directions / np.linalg.norm(directions, axis=-1, keepdims=True)
    parts = [painted(o, np.ones(1), tangent, 0.0, 48).sum(1) @ grid_of(48).areas for o in offsets]
    exact = (1 - np.cos((np.arcsin if tangent else np.arctan)(1 / distance))) / 2
    # A size is rounded to 1/144, and the area goes as its square.
    room = distance / 144 * exact + 4 * np.std(parts) / len(parts) ** 0.5
    assert abs(np.mean(parts) - exact) < room


@numba.njit
def _tallied(bitmaps, times):
    tally, counts = make_tally(np.array([times.sum()]), 16), np.empty((32, 16), np.int32)
    for k in range(len(times)):
        add_bitmap(tally, 0, bitmaps[k], times[k])
    settle(tally, 0)
    for bit in range(32):
        store(counts, bit, counts_at(tally, 0, 0, bit))
    return counts


@pytest.mark.parametrize("times", [[1], [1] * 7, [1] * 8, [3, 0, 4], list(range(40))])
def test_a_tally_counts_each_bit(times):
    bitmaps = np.random.default_rng(0).integers(-(2**31), 2**31, (len(times), 16), np.int32)
    bitmaps[:, 0] = -1
    bits = bitmaps[:, None, :] >> np.arange(32)[:, None] & 1
    assert np.array_equal(_tallied(bitmaps, np.array(times)), np.tensordot(times, bits, 1))
