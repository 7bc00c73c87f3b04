"""These run on every rank: mpiexec -n 2 python -m mpi4py -m pytest -x --only-mpi"""

import os

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import Toy, contents

import hpcswarm
from hpcswarm import Flock
from hpcswarm.parallel.team import team_of

pytestmark = pytest.mark.mpi


@pytest.fixture
def comm():
    from mpi4py import MPI

    # Under a launcher of another MPI, each process would pass alone.
    assert MPI.COMM_WORLD.size == int(os.environ.get("EXPECTED_RANKS", MPI.COMM_WORLD.size)) > 1
    return MPI.COMM_WORLD


def process_ids(indices, *_):
    return np.full(len(indices), os.getpid())


def test_every_rank_evaluates_a_share(comm):
    with team_of(comm) as team:
        found = team.lead(lambda: team.map(process_ids, 100))
    assert set(found.tolist()) == set(comm.allgather(os.getpid()))


def test_work_that_costs_less_than_its_messages_comes_to_stay_on_rank_0(comm):
    with team_of(comm, threads=1) as team:
        heavy = np.zeros(10**6)
        maps = team.lead(lambda: [team.map(process_ids, 100, heavy) for _ in range(20)])
    assert {comm.bcast(os.getpid())} in [set(found.tolist()) for found in maps]


def test_large_arrays_arrive_whole_in_any_layout(comm):
    grid = np.arange(60_000.0).reshape(200, 300)
    frozen = np.frombuffer(grid.tobytes())
    sent = [grid, grid.T, grid[::2], grid.astype(np.complex128), frozen]
    with team_of(comm) as team:
        received = team.lead(lambda: sent)
    for found, expected in zip(received, sent, strict=True):
        assert_array_equal(found, expected, strict=True)
        assert found.flags.aligned
        assert found.flags.writeable == expected.flags.writeable


@pytest.mark.parametrize("agents", [1, 23])
@pytest.mark.parametrize("score", ["count", "continuous", "entropy"])
def test_ranks_give_the_numbers_of_one_process(comm, agents, score):
    flock = Flock(agents=agents, horizon=3, score=score, noise=2)
    alone, shared = (hpcswarm.run(flock, steps=20, seed=4, comm=c) for c in (None, comm))
    for name in flock.recorded:
        assert_array_equal(shared.frames[name], alone.frames[name])
    assert_array_equal(list(shared.summary.values()), list(alone.summary.values()))
    snapshot = alone.state["position"], alone.state["heading"]
    assert_array_equal(
        hpcswarm.flock.scores(*snapshot, score=score, comm=comm),
        hpcswarm.flock.scores(*snapshot, score=score),
    )


def test_a_drawn_seed_is_the_same_on_all_ranks(comm):
    assert len(set(comm.allgather(hpcswarm.run(Toy(), steps=1, comm=comm).schedule.seed))) == 1


def test_an_error_on_the_last_rank_is_raised_on_all_and_leaves_them_usable(comm):
    with pytest.raises(ArithmeticError, match="the toy broke"):
        hpcswarm.run(Toy(agents=30, fails_at=3), steps=5, comm=comm)
    assert hpcswarm.run(Toy(), steps=2, comm=comm).schedule.steps == 2


def test_a_users_own_messages_are_left_alone(comm):
    request = comm.isend(comm.rank, (comm.rank + 1) % comm.size)
    hpcswarm.sweep(lambda a: a, {"a": range(20)}, comm=comm)
    assert comm.recv() == (comm.rank - 1) % comm.size
    request.wait()


def test_a_function_that_cannot_be_pickled_is_swept_by_all_ranks(comm):
    def cell(a):
        return {"rank": comm.rank, "large": np.full(100_000, a), "inverse": 1 / a}

    result = hpcswarm.sweep(cell, {"a": range(-1, 30)}, comm=comm)
    assert list(result.errors) == [(1, 0)]
    assert set(result["rank"][2:, 0]) | {result["rank"][0, 0], 1} == set(range(comm.size))
    assert_array_equal(result["large"][2:, 0, -1], range(1, 30))


@pytest.mark.parametrize("ranks_per_cell", [1, 2, 9])
def test_a_sweep_is_the_same_with_any_ranks_per_cell(comm, mpi_tmp_path, ranks_per_cell):
    arguments = Toy(agents=9), {"stride": [1, 2], "fails_at": [-1, 4]}
    options = {"repeats": 2, "steps": 8, "seed": 1}
    shared = mpi_tmp_path / "shared.h5"
    result = hpcswarm.sweep(
        *arguments, **options, out=shared, comm=comm, ranks_per_cell=ranks_per_cell
    )
    assert len(result.errors) == 4
    hpcswarm.sweep(*arguments, **options, out=f"alone{comm.rank}.h5")
    assert contents(shared) == contents(f"alone{comm.rank}.h5")
