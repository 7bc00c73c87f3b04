from pathlib import Path

import pytest
from numpy.testing import assert_array_equal

import hpcswarm
from hpcswarm import Vicsek


def test_a_frame_of_a_run_brings_its_box():
    first = hpcswarm.run(Vicsek(agents=20, box=7), steps=3, seed=1, out="a.h5")
    second = hpcswarm.run(Vicsek(), steps=0, start="a.h5", start_frame=1)
    assert second.model.side == 7
    assert_array_equal(second.state["position"], first.frames["position"][1])


@pytest.mark.parametrize(
    "text", ["x,y\n1.5,2\n3,4\n", "Run 7\nX;Y\r\n1,5;2\r\n3;4\r\n", "# x y\n1.5 2\n3 4\n"]
)
def test_a_table_of_positions_alone_starts_a_run(text):
    Path("a.csv").write_text(text)
    state = hpcswarm.run(Vicsek(box=10), steps=0, start="a.csv").state
    assert state["position"].tolist() == [[1.5, 2], [3, 4]]


def test_threads_do_not_multiply_the_memory_of_a_run():
    one, many = (hpcswarm.estimate(Vicsek(agents=10**5), threads=n).memory for n in (1, 64))
    assert many < 1.5 * one
    assert hpcswarm.run(Vicsek(agents=10**6), steps=0, threads=1000).state["position"].size == 2e6
