"""The Brownian simulation, the command and its sweep."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import hpcswarm
from hpcswarm import threat
from hpcswarm.cli.main import execute
from hpcswarm.errors import STOPPED_STATUS

RAMP = 0.505562427981


@pytest.fixture
def ask(capsys):
    def ask(*flags):
        assert execute(["threat", *flags, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return ask


@pytest.mark.parametrize(
    ("x0", "options"),
    [
        (0.2, {"drift": lambda t: 4 * (1 - t)}),
        (0.01, {"drift": lambda t: t**-0.5}),
        (0.5, {"drift": lambda t: 30 * np.sin(60 * t)}),
        (0.5, {"drift": 1, "diffusivity": lambda t: 1 + t, "boundary": np.sin, "duration": 2}),
    ],
)
def test_brownian_particles_are_captured_as_the_solver_says(x0, options):
    found = threat.simulate(x0, **options, samples=100_003, seed=1)
    passage = threat.first_passage(x0, **options)
    assert abs(found.capture_probability - passage.capture_probability) < 4 * found.error
    # Kolmogorov's statistic exceeds this once in a thousand times.
    assert abs(found.captured - passage.captured(found.times)).max() < 1.95 / math.sqrt(100_003)


def test_the_simulation_has_an_honest_error_and_counts_each_particle_once():
    runs = [threat.simulate(0.2, 1, samples=1001, seed=seed, threads=1) for seed in range(200)]
    misses = [(run.capture_probability - 0.782806328845) / run.error for run in runs]
    assert np.std(misses) == pytest.approx(1, abs=0.15)
    assert threat.simulate(0.2, -1e3, samples=1001).capture_probability == 1


def test_the_optimum_and_its_files(ask):
    files = ["--out=a.csv", "--survivors=b.csv", "--picture=c.png"]
    found = ask("--x0=0.2", "--alpha=0.05", "--samples=1e4", "--thesis-steps=1000", *files)
    assert found["capture_probability"] == pytest.approx(0.2790828, abs=1e-6)
    assert found["initial_speed"] == pytest.approx(14.73371, abs=1e-4)
    assert found["thesis_scheme"] == pytest.approx(0.2790828, abs=1e-4)
    again = ask("--alpha=0.05", "--samples=1e4", f"--seed={found['seed']}")
    assert again["simulated"] == found["simulated"]
    places, density = np.loadtxt("b.csv", delimiter=",", skiprows=1).T
    assert np.trapezoid(density, places) == pytest.approx(1 - 0.2790828, abs=1e-4)
    assert ask("--drift=a.csv")["capture_probability"] == pytest.approx(0.2790828, abs=2e-4)
    assert Image.open("c.png").width > 1000
    assert execute(["threat", "--out=a.csv"]) == 2


@pytest.mark.parametrize(
    "text",
    [
        "0,4\n1,0\n",
        "\ufeffA run\r\nTime (s);Velocity\r\n0;4\r\n\r\n0,5;2\r\n1;0\r\n",
        "v t\n4 0\n-4 2\n",
    ],
)
def test_tables_as_people_save_them(ask, text):
    Path("v.csv").write_text(text, newline="")
    assert ask("--drift=v.csv")["capture_probability"] == pytest.approx(RAMP, abs=1e-9)


def test_functions_from_a_file_that_prints(ask):
    Path("mine.py").write_text("print('loading')\nD = lambda t: 1 + t\nv = lambda t: t ** -0.5\n")
    found = ask("--drift=mine.py:v", "--diffusivity=mine.py:D", "--boundary=-0.1")
    expected = threat.capture_probability(0.3, lambda t: t**-0.5, diffusivity=lambda t: 1 + t)
    assert found["capture_probability"] == pytest.approx(expected, abs=1e-9)
    assert found["initial_speed"] is None


def test_the_text_has_the_numbers(capsys):
    Path("ask.toml").write_text("x0 = 0.2\nalpha = 0.05\noptimum = 'approximate'\n")
    assert execute(["threat", "--config=ask.toml"]) == 0
    assert "initial speed        12.407387\n" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("threat --alpha 1 --drift 1", "not both"),
        ("threat --alpha 0", "alpha = 0"),
        ("threat --alpha 1 --boundary 0.1", "boundary at 0"),
        ("threat --optimum approximate", "give alpha"),
        ("threat --out a.png --picture a.png", "a name of its own"),
        ("threat --x0 1e9 --drift -1e9 --out a.csv", "cannot be reached"),
        ("sweep threat --vary alpha=1,-1", "alpha = -1"),
        ("sweep threat --vary x0=1,-1", "x0 = -1"),
        ("sweep threat --vary alfa=1", "did you mean 'alpha'"),
    ],
)
def test_a_refusal_is_one_line_and_no_file(capsys, flags, cause):
    assert execute(flags.split()) == 2
    out, err = capsys.readouterr()
    assert cause in err and err.count("\n") == 1
    assert not out and not list(Path().iterdir())


def test_a_sweep_widens_but_not_with_a_changed_table():
    Path("v.csv").write_text("0,4\n1,0\n")
    command = ["sweep", "threat", "--drift=v.csv", "--samples=1000", "--out=s.h5", "--resume"]
    assert execute([*command, "--vary=x0=0.1,0.2"]) == 0
    assert execute([*command, "--vary=x0=0.1,0.2,0.3"]) == 0
    found = hpcswarm.load("s.h5")
    assert found["capture_probability"][1, 0] == pytest.approx(RAMP, abs=1e-9)
    assert (abs(found["simulated"] - found["capture_probability"]) < 0.08).all()
    Path("v.csv").write_text("0,5\n1,0\n")
    assert execute([*command, "--vary=x0=0.1,0.2,0.3,0.4"]) == 2


def test_a_stopped_sweep_goes_on_without_its_table_once_its_function_is_named(capsys):
    Path("v.csv").write_text("0,4\n1,0\n")
    Path("mine.py").write_text(
        "import os, signal, time\n"
        "def D(t):\n"
        "    if os.path.exists('stop'):\n"
        "        os.remove('stop'), signal.raise_signal(signal.SIGTERM), time.sleep(0.3)\n"
        "    return 1 + t\n"
    )
    flags = "--drift=v.csv --diffusivity=mine.py:D --vary=x0=0.1:1:0.1 --samples=1000 --seed=1"
    command = ["sweep", "threat", *flags.split()]
    assert execute([*command, "--out=whole.h5"]) == 0
    Path("stop").touch()
    assert execute([*command, "--out=s.h5"]) == STOPPED_STATUS
    Path("v.csv").unlink()
    Path("moved").mkdir()
    Path("mine.py").rename("moved/mine.py")
    assert execute(["resume", "s.h5"]) == 2
    assert "--function" in capsys.readouterr().err
    for _ in ("unfinished", "finished"):
        assert execute(["resume", "s.h5", "--function=moved/mine.py:D"]) == 0
    whole, resumed = hpcswarm.load("whole.h5"), hpcswarm.load("s.h5")
    for name in whole.values:
        assert (resumed[name] == whole[name]).all()


def test_a_stopped_sweep_goes_on_without_its_varied_tables():
    Path("a.csv").write_text("0,4\n1,0\n")
    Path("b.csv").write_text("0,1\n1,1\n")
    command = ["sweep", "threat", "--vary=drift=a.csv,b.csv", "--walltime=1e-9"]
    assert execute(command) == STOPPED_STATUS
    for name in ("a.csv", "b.csv"):
        Path(name).unlink()
    found = hpcswarm.resume("sweep.h5", threads=1)["capture_probability"]
    assert found[:, 0] == pytest.approx([RAMP, 0.782806328845], abs=1e-9)


def test_only_the_points_of_a_zipped_sweep_must_be_valid():
    axes = ["--vary=x0=0.2,1.2", "--vary=boundary=0,1", "--zip=x0,boundary"]
    assert execute(["sweep", "threat", *axes]) == 0
    assert hpcswarm.load("sweep.h5")["capture_probability"] == pytest.approx(0.887537083982)


@pytest.mark.parametrize("command", ["threat", "sweep threat --vary=x0=1,2"])
def test_a_dry_run_follows_few_particles_and_writes_nothing(command, capsys):
    assert execute([*command.split(), "--samples=1e9", "--dry-run", "--json"]) == 0
    assert set(json.loads(capsys.readouterr().out)) >= {"seconds", "memory", "disk"}
    assert not list(Path().iterdir())
