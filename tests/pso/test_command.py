import json
import shlex
import shutil
import signal
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray
from support import HPCSWARM, call, checkpoints, contents, on_ranks, running, wait_for

import hpcswarm
from hpcswarm import InputError, Stopped
from hpcswarm.cli.main import execute
from hpcswarm.parallel.team import Team
from hpcswarm.pso import HISTORIES, ParticleSwarm, cec2013, minimize, trials

COSTS = """
import os, pathlib, threading, time

pathlib.Path("loaded").touch()

def bowl(x):
    return ((x - 1) * (x - 1)).sum(axis=0)

def slow(x):
    time.sleep(float(os.environ.get("PAUSE", 0)))
    pathlib.Path(f"caller-{os.getpid()}-{threading.get_ident()}").touch()
    return bowl(x)

def broken(x):
    raise ArithmeticError("the solver broke")

def misshapen(x):
    return x

def undefined(x):
    return float("nan")

def needy(x, y):
    return 0
"""
BOX = {"bounds": "-5:5", "dim": 4}
OWN = "--bounds -5:5 --dim 4 --seed 1"


@pytest.fixture(autouse=True)
def _costs(_scratch_folder):
    Path("costs.py").write_text(COSTS)
    hpcswarm.run(ParticleSwarm(), steps=0)


@pytest.fixture
def command(capsys):
    def run(line, status=0):
        assert execute(shlex.split(line)) == status, capsys.readouterr().err
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return run


def stopping_at(step):
    team = Team()
    return {"comm": team, "progress": lambda done, _: done >= step and team.stop.request("a test")}


@pytest.mark.parametrize("method", ["crips", "pso"])
def test_a_test_function_gives_the_numbers_of_trials(command, method):
    line = f"pso --function cec2013:12 --dim 10 --method {method} --steps 60 --seed 3 --json"
    printed = json.loads(command(line))
    expected = trials(cec2013(12, 10), [3], iterations=60, record=range(61), method=method)
    assert printed["x"] == expected.position[0].tolist()
    assert printed["best_error"] == expected.error[0]
    assert printed["fun"] == cec2013(12, 10)(printed["x"])
    stored = hpcswarm.load(printed["out"])
    for name in HISTORIES:
        assert np.array_equal(stored.measures[name], expected.history[name][0]), name


def test_a_users_function_gives_the_numbers_of_minimize(command):
    Path("a.toml").write_text('function = "costs:bowl"\nbounds = "-5:5,0:3"\nmaxfev = 333\n')
    printed = json.loads(command("pso --config a.toml --vectorized columns --seed 2 --json"))
    found = minimize(lambda x: ((x - 1) * (x - 1)).sum(), [(-5, 5), (0, 3)], seed=2, maxfev=333)
    for name in ("fun", "nit", "nfev", "message", "success"):
        assert printed[name] == found[name]


@pytest.mark.parametrize("dim", [1, 3, 6])
def test_files_hold_every_dimension_and_open_in_other_tools(dim):
    import MDAnalysis

    model = ParticleSwarm(function="sphere", dim=dim, particles=5)
    stored, kept = (hpcswarm.run(model, steps=8, every=2, seed=1, out=o) for o in ("a.h5", None))
    position = kept.frames["position"]
    assert position.shape == (5, 5, dim)
    assert np.array_equal(stored.frames["position"], position)
    assert kept.frames["cost"][0] == pytest.approx((position[0] ** 2).sum(axis=1))
    with xarray.open_dataset("a.h5") as data:
        assert np.array_equal(data.position[..., :dim], position)
    universe = MDAnalysis.Universe.empty(5).load_new("a.h5", format="H5MD", convert_units=False)
    assert universe.trajectory[4].positions[:, :dim] == pytest.approx(position[4, :, :3])


def test_a_search_that_ends_early_is_finished(command):
    line = "pso --function sphere --dim 5 --target 10 --seed 1 --out a.h5 --every 4 --resume"
    assert "The target was reached" in command(f"{line} --picture a.png")
    run, before = hpcswarm.load("a.h5"), contents("a.h5")
    assert run.measures["best"][-2] > 10 >= run.outcome["fun"]
    assert len(run.measures["best"]) - 1 == run.schedule.steps == run.outcome["nit"] < 1000
    assert f"finished, {run.schedule.steps} of 1000 steps" in command("info a.h5")
    command(line)
    command("resume a.h5 --steps 2000")
    assert contents("a.h5") == before
    command("export a.h5 --measures")
    assert len(Path("a.csv").read_text().splitlines()) == run.schedule.steps + 2
    assert Path("a.png").stat().st_size > 10_000


@pytest.mark.parametrize("goal", [{}, {"maxfev": 700}])
def test_stops_and_extensions_change_nothing(goal):
    model = ParticleSwarm(function="cec2013:21", dim=5, **goal)
    hpcswarm.run(model, steps=200, seed=1, out="whole.h5")
    hpcswarm.run(model, steps=10, seed=1, out="parts.h5")
    with pytest.raises(Stopped):
        hpcswarm.resume("parts.h5", steps=200, checkpoint=0, **stopping_at(20))
    checkpoints("parts.h5")[3].unlink()
    hpcswarm.resume("parts.h5")
    assert contents("parts.h5") == contents("whole.h5")


def test_a_stop_during_the_first_evaluation_can_be_resumed():
    model, team = ParticleSwarm(function="costs.py:bowl", **BOX), Team()
    team.stop.request("a test")
    with pytest.raises(Stopped):
        hpcswarm.run(model, steps=0, seed=1, out="a.h5", comm=team)
    assert hpcswarm.resume("a.h5", function="costs.py:bowl").outcome["nfev"] == 32


def test_ranks_share_a_users_function_across_a_signal(command, monkeypatch):
    line = f"pso --function costs.py:slow {OWN} --steps 40 --checkpoint 0"
    command(f"{line} --out whole.h5")
    monkeypatch.setenv("PAUSE", "0.003")
    with running([*HPCSWARM, *line.split(), "--out=a.h5"]) as process:
        wait_for(lambda: len(checkpoints("a.h5")) > 2)
        process.send_signal(signal.SIGTERM)
        advice = process.communicate(timeout=60)[1].partition("To go on: hpcswarm ")[2]
    assert process.returncode == 75
    call(on_ranks(3, [*HPCSWARM, *shlex.split(advice)]))
    assert contents("a.h5") == contents("whole.h5")
    assert len(list(Path().glob("caller-*"))) == 1 + 1 + 3


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_function_that_raises_ends_the_job_with_one_message(ranks):
    words = f"pso --function costs:broken {OWN}".split()
    done = call(on_ranks(ranks, [*HPCSWARM, *words]), status=1)
    assert done.stderr.count("ArithmeticError: the solver broke") == 1
    assert "was called at [" in done.stderr


@pytest.mark.parametrize("kind", ["pso", "sweep pso --repeats 4"])
def test_a_users_function_has_one_thread_unless_more_are_asked_for(command, monkeypatch, kind):
    monkeypatch.setenv("PAUSE", "0.001")
    monkeypatch.setattr("hpcswarm.parallel.team.cores_of", lambda *_: 3)
    command(f"{kind} --function costs:slow {OWN} --steps 1")
    assert len(list(Path().glob("caller-*"))) == 1
    command(f"{kind} --function costs:slow {OWN} --steps 1 --threads 3")
    assert len(list(Path().glob("caller-*"))) >= 3


@pytest.mark.parametrize("kind", ["pso --function", "sweep pso --vary function=sphere,"])
def test_a_file_alone_never_runs_code(command, kind):
    command(f"{kind.replace('--function', '--function=')}costs.py:bowl {OWN} --steps 3 --out a.h5")
    shutil.copy("costs.py", "planted.py")
    with h5py.File("a.h5", "r+") as file:
        header = json.loads(file.attrs["hpcswarm"].replace("costs.py", "planted.py"))
        file.attrs["hpcswarm"] = json.dumps(header | {"functions": []})
    Path("loaded").unlink()
    command("info a.h5")
    hpcswarm.load("a.h5")
    for named in ("", "--function costs.py:bowl"):
        assert "code that you must name" in command(f"resume a.h5 {named}", status=2)
    assert not Path("loaded").exists()


def test_a_search_goes_on_after_its_function_has_moved(command):
    command(f"pso --function costs:bowl {OWN} --steps 3 --out a.h5")
    Path("elsewhere").mkdir()
    Path("costs.py").rename("elsewhere/costs.py")
    line = "resume a.h5 --steps 6 --function elsewhere/costs.py:bowl --json"
    assert json.loads(command(line))["nit"] == 6


def test_a_sweep_keeps_each_cells_final_values(command):
    axes = "--vary function=cec2013:1,rastrigin --vary method=pso,crips --vary omega=0.6,3"
    command(f"sweep pso {axes} --dim 2 --steps 40 --repeats 2 --seed 1 --keep --out a.h5")
    grid = hpcswarm.load("a.h5")
    expected = trials(cec2013(1, 2), grid.seeds[0, 1, 0], iterations=40, omega=0.6)
    assert np.array_equal(grid["best_error"][0, 1, 0], expected.error)
    assert grid["success"][:, 0].tolist() == [[[1, 1], [0, 0]]] * 2
    assert (grid["nit"][:, 0, 1] < 40).all()


def test_costs_that_are_never_finite_are_reported(command):
    printed = json.loads(command(f"pso --function costs:undefined {OWN} --json --steps 3"))
    assert (printed["fun"], printed["success"]) == (None, False)
    assert "No finite cost" in printed["message"]
    command("plot pso.h5")


def test_jobs_and_dry_runs_take_a_search(command):
    line = f"pso --function costs:bowl {OWN} --out a.h5"
    assert "--out a.h5 --resume" in command(f"job --time 1h -- {line}")
    assert json.loads(command(f"{line} --dry-run --json"))["seconds"] > 0
    assert not Path("a.h5").exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("pso --data files", "only a CEC2013 function"),
        ("pso --vectorized rows", "of your own"),
        ("pso --function spere", "did you mean 'sphere'"),
        ("pso --function cec2013:29", "from 1 to 28"),
        ("pso --function cec2013:1 --dim 3", "dim = 3"),
        ("pso --function costs:bowl", "needs bounds"),
        ("pso --bounds -5:5", "give dim too"),
        ("pso --bounds 0:1,0:1 --dim 3", "there are 2 bounds"),
        ("pso --bounds 0,1", "write them as"),
        ("pso --bounds 0:1,1:0", "give the lower bound first"),
        ("pso --bounds 0:inf --dim 2", "give finite numbers"),
        ("pso --particles 1e6 --dim 1e6", "of memory"),
        (f"pso --function costs:absent {OWN}", "no function named absent"),
        (f"pso --function costs:needy {OWN}", "must take (x)"),
        (f"pso --function costs:misshapen {OWN}", "return one real number"),
        ("sweep pso --vary function=sphere,spere", "did you mean 'sphere'"),
        ("job -- pso --function spere --out a.h5", "did you mean 'sphere'"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(command, line, message):
    (complaint,) = command(line, status=2).splitlines()
    assert message in complaint
    assert not list(Path().glob("*.h5*"))


def test_a_search_in_the_plane_can_be_played_and_its_histories_chosen(command):
    command("pso --dim 2 --steps 5 --seed 1")
    assert "6 of 6 frames" in command("view pso.h5")
    (axes,) = hpcswarm.plot("pso.h5", show=["gap"]).axes
    assert np.array_equal(axes.lines[0].get_ydata(), hpcswarm.load("pso.h5").measures["gap"])
    assert "did you mean 'gap'" in command("plot pso.h5 --show gaps", status=2)


def test_a_search_takes_no_start():
    with pytest.raises(InputError, match="takes no start"):
        hpcswarm.run(ParticleSwarm(), start={"position": np.zeros((25, 10))})


def test_help_imports_no_numpy():
    imported = call([sys.executable, "-X", "importtime", *HPCSWARM[1:], "pso", "--help"]).stderr
    assert "hpcswarm.pso.parameters" in imported
    assert "numpy" not in imported
