import json
import sys
from pathlib import Path

import pytest
from support import SMALL, call, contents

import hpcswarm
from hpcswarm.cli.main import execute

FLOCK = ["flock", *SMALL, "--steps=20"]


@pytest.fixture
def printed(capsys):
    def run(*words, status=0):
        assert execute(list(words)) == status
        output = capsys.readouterr()
        return output.err if status == 2 else output.out

    return run


def test_help_loads_no_heavy_library():
    code = (
        "import sys; from hpcswarm.cli.main import execute; execute(['flock', '--help']);"
        "print({'numpy', 'numba', 'mpi4py', 'h5py', 'matplotlib'} & set(sys.modules))"
    )
    output = call([sys.executable, "-c", code]).stdout
    assert output.endswith("set()\n")
    assert all(f"--{name.replace('_', '-')}" in output for name in hpcswarm.Flock.model_fields)


def test_the_command_gives_the_librarys_numbers_a_file_and_a_picture(printed):
    expected = hpcswarm.run(hpcswarm.Flock(agents=12, horizon=2, noise=3), steps=20, seed=5)
    summary = json.loads(printed(*FLOCK, "--json", "--picture=new/a.png"))
    assert summary.items() >= expected.numbers().items()
    assert Path("new/a.png").read_bytes().startswith(b"\x89PNG")
    text = printed(*FLOCK)
    assert all(word in text for word in ("order", "opacity", "density", "seed 5", "flock-2.h5"))
    assert contents("flock.h5") == contents("flock-2.h5")


@pytest.mark.parametrize("command", ["measure", "movie", "view", "export"])
def test_a_search_in_many_dimensions_is_not_taken_for_a_swarm_in_space(printed, command):
    printed("pso", "--function=sphere", "--dim=5", "--steps=2")
    assert "two or three dimensions" in printed(command, "pso.h5", status=2)


def test_measure_compares_a_run_with_tracks(printed):
    printed(*FLOCK, "--settle=0", "--out=a.h5")
    printed("export", "a.h5", "--out=_$b^$.csv")
    words = ["measure", "a.h5", "_$b^$.csv", "--link=20", "--only=length,opacity"]
    *_, titles, length, opacity = printed(*words).splitlines()
    assert titles.split() == words[1:3]
    assert length.split()[1:4] == length.split()[4:]
    assert opacity.index("needs --radius") == titles.index("_$b")
    found = json.loads(printed(*words, "--json", "--out=both.csv", "--picture=both.svg"))
    assert found["a.h5"]["length"] == pytest.approx(found["_$b^$.csv"]["length"])
    files = [line.partition(",")[0] for line in Path("both.csv").read_text().splitlines()]
    assert files == ["file", *["a.h5"] * 21, *["_$b^$.csv"] * 21]
    assert "a.h5" in Path("both.svg").read_text()


def test_json_is_strict_where_a_measure_is_undefined(printed):
    assert json.loads(printed("flock", "--agents=1", "--steps=0", "--json"))["density"] is None


def test_flags_win_over_the_config(printed):
    Path("a.toml").write_text(
        '\ufeffAgents = 7\nsteps=1e1\nout="x.h5"\n[flock]\nhalf-width = "Tangent"\nhorizon = 1\n'
    )
    summary = json.loads(printed("flock", "--horizon=2", "--config=a.toml", "--json"))
    assert summary["parameters"].items() >= {"agents": 7, "horizon": 2}.items()
    assert (summary["parameters"]["half_width"], summary["steps"]) == ("tangent", 10)
    assert Path("x.h5").exists()


@pytest.mark.parametrize(
    ("words", "config", "complaint"),
    [
        ("flock --horizon 30", "", "horizon = 30: must be less than or equal to 12"),
        ("flock --agents -5", "", "agents = -5"),
        ("flock --speed nan", "", "speed = nan"),
        ("flock --score best", "", "count, continuous, entropy"),
        ("flock --threads 0", "", "threads = 0"),
        ("flock --horizn 3", "", "--horizon"),
        ("flock --walltime soon", "", "walltime = soon"),
        ("flock --start nowhere.txt", "", "nowhere.txt"),
        ("flock --picture a.doc", "", ".png"),
        ("flock --out a.png --picture a.png", "", "another name"),
        ("flock --out .", "", "name of a file"),
        ("flock --out a.toml/b.h5", "", "not a folder"),
        ("flock --out a.toml", "", "--overwrite"),
        ("flock --horizon 12 --score continuous --agents 1e6 --threads 999", "", "B of memory"),
        ("flock --config a.toml", "horizn = 3", "did you mean 'horizon'"),
        ("flock --config a.toml", "horizon = 3.7", "horizon = 3.7"),
        ("flock --config a.toml", "horizon = [3, 4]", "horizon = [3, 4]: must be a valid integer"),
        ("flock --config a.toml", "out = ['a', 'b']", "give one value"),
        ("flock --config a.toml", "score = count", "line 1"),
        ("flock --config a.toml", "flock = 3", "unknown key"),
        ("sweep flock --vary horizon", "", "horizon=4,5,6"),
        ("sweep flock --vary horizon=2 --observe none.py:f", "", "cannot be loaded"),
        ("sweep flock --turn 9 --vary turn=5,6", "", "turn is both set and varied"),
        ("sweep", "", "command"),
        ("resume nothing.h5", "", "no such file"),
        ("info a.toml", "", "not an HDF5 file"),
        ("flok", "", "flok"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(printed, words, config, complaint):
    Path("a.toml").write_text(config)
    (line,) = printed(*words.split(), status=2).splitlines()
    assert complaint in line
    assert [path.name for path in Path().iterdir()] == ["a.toml"]


def test_stop_info_resume_plot_and_export(printed):
    printed(*FLOCK, "--out=a.h5", "--walltime=1e-9", status=75)
    assert "stopped, 1 of 20 steps" in printed("info", "a.h5")
    assert "hpcswarm resume a.h5" in printed("plot", "a.h5", status=2)
    assert json.loads(printed("resume", "a.h5", "--steps=25", "--json"))["steps"] == 25
    assert json.loads(printed("info", "a.h5", "--json"))["status"] == "finished"
    printed("plot", "a.h5", "--out=a.svg")
    assert "opacity" in Path("a.svg").read_text()
    printed("export", "a.h5", "--measures")
    lines = Path("a.csv").read_text().splitlines()
    assert lines[0] == "step,order,opacity,density,main_fraction"
    assert float(lines[26].split(",")[1]) == hpcswarm.load("a.h5").measures["order"][25]
    assert "--overwrite" in printed("export", "a.h5", status=2)


def test_a_sweep_with_an_observer_reports_failed_cells_in_its_status(printed):
    Path("mine.py").write_text(
        "def inverse(run):\n    print(1)\n    return 1 / (run.model.turn - 10)\n"
    )
    Path("a.toml").write_text(
        'repeats = 2\nzip = [["turn", "box"]]\n[vary]\nturn = [10, 20]\nbox = "50:60:10"'
    )
    words = ["sweep", *FLOCK, "--config=a.toml", "--observe=mine.py:inverse", "--json"]
    summary = json.loads(printed(*words, status=3))
    assert (summary["shape"], summary["failed"]) == ({"turn": 2, "repeat": 2}, 2)
    assert hpcswarm.load("sweep.h5")["inverse"][1].tolist() == [0.1, 0.1]
    assert (hpcswarm.load("sweep.h5")["order"] > 0).all()
    assert "2 of 4 cells saved, 2 failed" in printed("info", "sweep.h5")
    assert "--observe=" in printed("resume", "sweep.h5", status=2)
    printed("resume", "sweep.h5", "--observe=mine.py:inverse", status=3)
    assert (hpcswarm.load("sweep.h5")["order"] > 0).all()


@pytest.mark.parametrize("words", [FLOCK, ["sweep", *FLOCK, "--vary=turn=5:15:5", "--keep"]])
def test_a_dry_run_foresees_the_disk(printed, words):
    assert "core-hours" in printed(*words, "--dry-run")
    estimate = json.loads(printed(*words, "--steps=600", "--dry-run", "--json"))
    printed(*words, "--steps=600")
    written = sum(path.stat().st_size for path in Path().rglob("*.h5"))
    assert estimate["disk"] == pytest.approx(written, rel=0.5)
