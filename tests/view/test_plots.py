import numpy as np
import pytest

import hpcswarm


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
