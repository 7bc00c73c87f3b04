"""Work goes on with its input files as they were when it began."""

from pathlib import Path

import numpy as np
import pytest
from support import contents

import hpcswarm
from hpcswarm import Flock, Stopped
from hpcswarm.learning import Network

SMALL = Flock(agents=5, horizon=1)
SHORT = {"steps": 3, "seed": 1, "out": "out.h5", "threads": 1}


def write(kind, version, name="file"):
    if kind == "network":
        Network.of([np.zeros((80, 5))], [np.eye(5)[version]]).save(name)
    else:
        far = 900 + version
        np.savetxt(name, [[0, 0], [900, far]] if kind == "path" else [[0, far, 900, far]])


@pytest.mark.parametrize(
    ("kind", "others"),
    [("path", {}), ("walls", {"goal": "500,0,0"}), ("network", {"decide": "network"})],
)
@pytest.mark.parametrize("keep", [False, True])
def test_a_sweep_goes_on_with_its_file_as_it_was(kind, others, keep, caplog):
    # This name is also the choice of another parameter.
    write(kind, 1, "network")
    flock, options = SMALL.replace(**{kind: "network"}, **others), SHORT | {"keep": keep}
    hpcswarm.sweep(flock, {"agents": [5, 6, 7, 8]}, **options | {"out": "whole.h5"})
    hpcswarm.sweep(flock, {"agents": [5]}, **options)
    write(kind, 2, "network")
    hpcswarm.sweep(flock, {"agents": [5, 6]}, **options, resume=True)
    assert "network has changed since out.h5 was begun" in caplog.text
    Path("network").unlink()
    with pytest.raises(Stopped):
        hpcswarm.sweep(flock, {"agents": [5, 6, 7, 8]}, **options, resume=True, walltime=1e-9)
    hpcswarm.resume("out.h5")
    assert contents("out.h5") == contents("whole.h5")
    for path in Path().glob("out.h5.cells/*.h5"):
        assert getattr(hpcswarm.load(path).model, kind) == "network"


def test_an_axis_may_gain_files_and_an_edit_meanwhile_changes_nothing():
    def end(run):
        write("path", 9, "a")
        return run.state["path"][-1, 1]

    write("path", 1, "a")
    hpcswarm.sweep(SMALL, {"path": ["a"]}, repeats=2, observe=end, **SHORT)
    write("path", 2, "b")
    found = hpcswarm.sweep(SMALL, {"path": [*"ab"]}, repeats=3, observe=end, resume=True, **SHORT)
    assert found["end"] == pytest.approx(np.array([[901] * 3, [902] * 3]))


def test_a_run_keeps_its_path_and_says_so(caplog):
    write("path", 1)
    flock = SMALL.replace(path="file")
    first = hpcswarm.run(flock, **SHORT).state["path"]
    Path("file").write_text("0 0\n-900 0\n")
    assert np.array_equal(hpcswarm.resume("out.h5", steps=5).state["path"], first)
    assert "file has changed since out.h5 was begun" in caplog.text
