"""What a model gets from each kind of start."""

import math
from pathlib import Path

import numpy as np
import pytest
from support import Toy

from hpcswarm import InputError
from hpcswarm.engine.starts import load_start


class Flier(Toy):
    dim: int = 3

    @property
    def start_columns(self):
        return ("x", "y", "z", "heading", "elevation") if self.dim == 3 else ("x", "y", "heading")


@pytest.mark.parametrize(
    "text",
    [
        f"1 2 3 {math.pi / 2} {-math.pi / 4}\n",
        "pitch (deg);heading (deg);z;y;x\n-45;90;3;2;1\n",
        "frame,id,x,y,z\n0,a,1,1,4\n1,a,1,2,3\n",
    ],
)
def test_a_start_in_space_has_elevations(text):
    Path("start.csv").write_text(text)
    start = load_start(Flier(), "start.csv")
    assert list(start) == ["position", "heading", "elevation"]
    assert start["position"].tolist() == [[1, 2, 3]]
    assert [*start["heading"], *start["elevation"]] == pytest.approx([math.pi / 2, -math.pi / 4])


def test_velocities_stand_in_for_angles():
    start = load_start(Flier(), {"position": np.eye(3)[:1], "velocity": [[-1, 0, 3**0.5]]})
    assert [*start["heading"], *start["elevation"]] == pytest.approx([math.pi, math.pi / 3])


def test_flat_tracks_start_only_a_flat_swarm():
    Path("flat.csv").write_text("frame,id,x,y\n0,a,0,0\n1,a,1,1\n")
    assert load_start(Flier(dim=2), "flat.csv")["heading"] == pytest.approx([math.pi / 4])
    with pytest.raises(InputError, match=r"flat\.csv has no elevation"):
        load_start(Flier(), "flat.csv")


def test_several_times_are_never_taken_for_one_swarm():
    Path("one.csv").write_text("frame,id,x,y,heading\n4,a,0,0,0.5\n4,b,1,1,0.25\n")
    assert load_start(Flier(dim=2), "one.csv")["heading"].tolist() == [0.5, 0.25]
    Path("two.csv").write_text("time,x,y,heading\n0,0,0,0\n1,1,1,0\n")
    with pytest.raises(InputError, match="more than one time"):
        load_start(Flier(dim=2), "two.csv")
