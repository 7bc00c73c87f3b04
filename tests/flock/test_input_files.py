"""A file that is edited between two cells must not give a sweep the results of both versions."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import hpcswarm
from hpcswarm import Flock, InputError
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
def test_a_sweep_goes_on_only_with_the_same_file(kind, others):
    write(kind, 1)
    shutil.copy("file", "first")
    flock = SMALL.replace(**{kind: "file"}, **others)
    hpcswarm.sweep(flock, {"agents": [5]}, **SHORT)
    write(kind, 2)
    with pytest.raises(InputError, match=r"file has changed since out\.h5 was begun"):
        hpcswarm.sweep(flock, {"agents": [5, 6]}, **SHORT, resume=True)
    shutil.copy("first", "file")
    assert not hpcswarm.sweep(flock, {"agents": [5, 6]}, **SHORT, resume=True).errors


def test_an_axis_may_gain_files_which_are_then_held_too():
    for version, name in enumerate("ab"):
        write("path", version, name)
    hpcswarm.sweep(SMALL, {"path": ["a"]}, **SHORT)
    hpcswarm.sweep(SMALL, {"path": ["a", "b"]}, **SHORT, resume=True)
    write("path", 2, "b")
    with pytest.raises(InputError, match="b has changed"):
        hpcswarm.resume("out.h5")


@pytest.mark.parametrize("keep", [False, True])
def test_an_edit_during_a_sweep_fails_the_later_cells_until_it_is_undone(keep):
    write("path", 1)
    flock, edits = SMALL.replace(path="file"), [2]

    def edit(run):
        write("path", edits[0])
        return 0

    options = {"repeats": 3, "observe": edit, "keep": keep, **SHORT}
    errors = hpcswarm.sweep(flock, **options).errors
    assert ["file has changed" in message for message in errors.values()] == [True, True]
    edits[0] = 1
    edit(None)
    assert not hpcswarm.sweep(flock, **options, resume=True).errors


def test_a_run_keeps_its_path_and_says_so(caplog):
    write("path", 1)
    flock = SMALL.replace(path="file")
    first = hpcswarm.run(flock, **SHORT).state["path"]
    Path("file").write_text("0 0\n-900 0\n")
    assert np.array_equal(hpcswarm.resume("out.h5", steps=5).state["path"], first)
    assert "file has changed since out.h5 was begun" in caplog.text
