import threading
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hpcswarm import InputError
from hpcswarm.parallel import shares
from hpcswarm.parallel.resources import Seat, cores_of
from hpcswarm.parallel.stop import Abandoned
from hpcswarm.parallel.team import Team, team_of


@given(
    st.lists(st.floats(0.01, 100), min_size=1, max_size=60),
    st.lists(st.integers(1, 8), min_size=1, max_size=9),
)
def test_shares_cover_all_indices_in_proportion_to_threads(costs, threads):
    cuts = shares.cuts_by_cost(np.array(costs), threads)
    assert [k for first, last, _ in cuts for k in range(first, last)] == list(range(len(costs)))
    for (first, last, _), count in zip(cuts, threads, strict=True):
        fair = sum(costs) * count / sum(threads)
        assert abs(sum(costs[first:last]) - fair) <= max(costs) * (1 + 1e-9)


def seat(cpus, node="a", limit=np.inf):
    return Seat(node, frozenset(cpus), limit, 1e9)


@pytest.mark.parametrize(
    ("seats", "cores"),
    [
        ([seat(range(8))], [8]),
        ([seat(range(8))] * 4, [2] * 4),
        ([seat(range(2))] * 4, [0.5] * 4),
        ([seat(range(4)), seat(range(4, 6))], [4, 2]),
        ([seat(range(8)), seat(range(8), node="b")], [8, 8]),
        ([seat(range(64), limit=6)] * 2, [3, 3]),
    ],
)
def test_ranks_divide_the_cores_that_they_may_use(seats, cores):
    assert [cores_of(one, seats) for one in seats] == cores


def test_a_map_uses_its_threads_and_keeps_the_order_over_many_rounds(monkeypatch):
    monkeypatch.setattr(shares, "ROUND", 0.005)
    workers = set()

    def squares(indices, offset):
        workers.add(threading.get_ident())
        time.sleep(0.002 * len(indices))
        return indices**2 + offset

    with team_of(None, threads=3) as team:
        assert team.map(squares, 100, 7).tolist() == [k * k + 7 for k in range(100)]
    assert len(workers) >= 3


def test_a_long_map_is_abandoned_after_a_signal(monkeypatch):
    monkeypatch.setattr(shares, "ROUND", 0.0)
    with team_of(None, threads=1) as team, pytest.raises(Abandoned):
        team.map(lambda indices: team.stop.request("test") or indices, 1000, heed_stop=True)


def test_work_that_cannot_fit_is_refused_with_the_estimate():
    with pytest.raises(InputError, match=r"about 4.25 GB .* allows 1 GB"):
        Team(seat=seat(range(4))).require_memory(1e9)
