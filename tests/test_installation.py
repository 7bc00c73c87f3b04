import json
import os
import shutil
import sys
import venv
from pathlib import Path

import pytest
from support import ROOT, SMALL, call

import hpcswarm

pytestmark = pytest.mark.slow

FLOCK = ["env/bin/hpcswarm", "flock", *SMALL, "--steps=20", "--json", "--picture=a.png"]


def install(requirement):
    venv.create("env", with_pip=True)
    call(["env/bin/python", "-m", "pip", "install", "--quiet", requirement], timeout=900)


def assert_flies(command, **environment):
    expected = hpcswarm.run(hpcswarm.Flock(agents=12, horizon=2, noise=3), steps=20, seed=5)
    assert (
        json.loads(call(command, **environment).stdout)["order"] == expected.summary["order"].mean
    )
    assert Path("a.png").exists()


@pytest.fixture
def source():
    unwanted = shutil.ignore_patterns(".*", "build", "demo", "*.egg-info", "__pycache__")
    return shutil.copytree(ROOT, Path("source").absolute(), ignore=unwanted)


def test_a_read_only_wheel_runs_with_no_mpi_library_and_no_home(source, tmp_path):
    call([sys.executable, "-m", "build", "--outdir=dist", source], timeout=600)
    shutil.rmtree(source)
    install(next(Path("dist").glob("*.whl")))
    (package,) = Path("env").glob("lib/*/site-packages/hpcswarm")
    before = set(package.rglob("*"))
    bare = {"MPI4PY_LIBMPI": "/nonexistent", "XDG_CACHE_HOME": os.devnull, "TMPDIR": str(tmp_path)}
    assert_flies(FLOCK, **bare)
    assert set(package.rglob("*")) == before


def test_an_install_from_a_git_url_runs_on_ranks(source):
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (["init"], ["add", "."], ["commit", "--message=test"]):
        call([*git, *words])
    install(f"hpcswarm[mpich] @ git+file://localhost{source}")
    assert_flies(["env/bin/mpiexec", "-n", "2", *FLOCK])
