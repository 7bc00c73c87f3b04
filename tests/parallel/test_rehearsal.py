import types

import pytest

from hpcswarm.parallel import rehearsal
from hpcswarm.parallel.team import Team


def test_a_rehearsal_costs_all_of_the_work_from_a_little_of_it(monkeypatch):
    clock = types.SimpleNamespace(now=0.0)
    clock.perf_counter = lambda: clock.now
    monkeypatch.setattr(rehearsal, "time", clock)

    def rows(indices):
        clock.now += 0.01 * len(indices)
        return indices

    def work(team, progress):
        clock.now += 2
        team.require_memory(0, 1e6)
        for step in range(1000):
            clock.now += 0.1
            assert len(team.map(rows, 500)) == 500
            progress(step + 1, 1000)

    team = Team()
    assert rehearsal.rehearse(work, team) == pytest.approx((102, 5000, team.require_memory(0, 1e6)))
    assert clock.now < 4
