import numpy as np
import pytest

from hpcswarm.numerics.compiler import kernel
from hpcswarm.particles.neighbours import (
    OPEN_SPACE,
    room_for_runs,
    runs_near_slots,
    sort_into_cells,
)


@kernel
def sums_over_neighbours(grid, radius):
    """Each particle's sum of its neighbours' squared numbers from 1, and the slots looked at."""
    result, runs, looked = np.zeros(len(grid.order)), room_for_runs(), 0
    for slot, index in enumerate(grid.order):
        for run in range(runs_near_slots(grid, slot, 1, runs)[1]):
            for other in range(runs[run, 0], runs[run, 1]):
                squared, looked = 0.0, looked + 1
                for row in grid.points:
                    offset = row[other] - row[slot]
                    squared += (offset - grid.box * np.rint(offset / (grid.box or 1))) ** 2
                result[index] += (squared < radius**2) * (grid.order[other] + 1.0) ** 2
    return result, looked


def search(position, radius, box=OPEN_SPACE):
    return sums_over_neighbours(sort_into_cells(position, radius, box), radius)


@pytest.mark.parametrize("dim", [2, 3])
@pytest.mark.parametrize("periodic", [False, True])
def test_search_finds_each_neighbour_once_as_all_pairs_do(dim, periodic):
    random = np.random.default_rng(dim)
    for _ in range(120):
        side, radius = 10 ** random.uniform(-0.3, 1.7), 10 ** random.uniform(-0.5, 0.5)
        count = random.integers(1, 300)
        position = random.uniform(-1, 2, (count, dim)) * side
        position[: count // 3] = random.normal(0, radius, (count // 3, dim))
        offsets = position[:, None] - position
        if periodic:
            offsets -= side * np.rint(offsets / side)
        expected = ((offsets**2).sum(axis=2) < radius**2) @ np.arange(1.0, count + 1) ** 2
        found, _ = search(position, radius, side if periodic else OPEN_SPACE)
        assert np.array_equal(found, expected)


def test_any_distance_is_allowed():
    position = np.array([[0, 0], [3, 4], [1e300, -1e300], [1e15, 0], [1e15 + 1, 0]], float)
    assert search(position, 5.0)[0].tolist() == [1, 4, 9, 41, 41]


@pytest.mark.parametrize("shape", [(1, 1), (1, 0), (0, 1), (1, 1, 1), (0, 1, 1), (0, 0, 1)])
def test_work_per_particle_is_bounded_in_blobs_sheets_and_threads_with_far_escapees(shape):
    random = np.random.default_rng(1)
    for count in (2_000, 60_000, 200_000):
        extent = np.where(shape, (count / 4) ** (1 / sum(shape)), 1.0)
        position = random.random((count, len(shape))) * extent
        position[::50] = random.normal(0, 1e9, position[::50].shape)
        # Four particles in each cell nearby, and under two in its bucket from cells far away.
        assert search(position, 1.0)[1] / count < 4 * 3 ** sum(shape) + 2 * 3 ** len(shape)


@pytest.mark.parametrize("dim", [2, 3])
def test_no_slot_is_in_two_runs_on_a_ring_of_any_length(dim):
    for count in 2 ** np.arange(7, 19):
        ring, row, layer = sort_into_cells(np.zeros((count, dim)), 1.0, OPEN_SPACE).cells
        steps = np.indices((3, 3, 3)).reshape(3, -1).T
        assert len(set(steps @ [1, row, layer] % ring)) == 27
