import csv
import json
import math
import shlex
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import contents

import hpcswarm
from hpcswarm import futures
from hpcswarm.cli.main import execute
from hpcswarm.learning import Network


def words(text):
    return shlex.split(text if text.startswith("sweep") else f"futures {text}")


@pytest.fixture
def run(capsys):
    def command(text):
        assert execute([*words(text), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return command


def table(path):
    return list(csv.reader(Path(path).read_text().splitlines()))


def test_the_well(run):
    found = run("well --horizon 154 --picture a.png --out a.csv")
    assert (found["walk"][0], found["end"]) == ([24, 29], [16, 15])
    assert table("a.csv")[1 + 24 + 40 * 29] == ["24", "29", str(found["start_height"])]
    assert Image.open("a.png").width > 500


def test_a_sweep_of_a_users_graph_knows_that_graph(run, capsys):
    Path("a.csv").write_text("from,to\n=a,$b\n$b,c\nc,d\nc,e\nd,e\n")
    found = run("graph a.csv --horizon 2 --start =a --picture a.png --out b.csv")
    assert found["walk"] == ["=a", "$b", "c"]
    assert found["end_height"] == pytest.approx(math.log(6))
    assert table("b.csv")[2][0] == "'=a"
    scan = "sweep graph a.csv --start =a --vary horizon=0,2 --out a.h5"
    assert [point["steps"] for point in run(scan)["points"]] == [0, 2]
    no_places = "sweep graph a.csv --start c --measure difference --vary distance=path,euclidean"
    assert execute(words(no_places)) == 2
    assert not Path("sweep.h5").exists()
    Path("a.csv").write_text("=a,b\n")
    assert execute([*words(scan), "--resume"]) == 2
    assert "has start =" in capsys.readouterr().err


def test_an_ensemble_of_mazes_grows_and_each_can_be_seen(run):
    mazes = "sweep maze --side 6 --vary measure=paths,end-states --paired --seed 1"
    whole = run(f"{mazes} --repeats 20 --out whole.h5")
    run(f"{mazes} --repeats 5 --out grown.h5")
    assert run(f"{mazes} --repeats 20 --out grown.h5 --resume")["points"] == whole["points"]
    found = hpcswarm.load("whole.h5")
    assert (found["length"][0] == found["length"][1]).all()
    assert whole["points"][0]["horizon"] == found["horizon"][0].mean()
    one = run(f"maze --side 6 --seed {found.seeds[0, 3]} --picture a.png")
    assert one["horizon"] == found["horizon"][0, 3]


@pytest.mark.parametrize(
    "text",
    [
        "graph a.csv --start a --measure difference --samples 9 --vary horizon=1:3",
        "lava --network a.npz --sequences 9 --vary value=exact,network",
    ],
)
def test_a_stopped_sweep_goes_on_from_its_file_alone(text, run):
    Path("a.csv").write_text("a,b,1\nb,c,2\nc,a,3\nc,d,1\n")
    Network.of([np.linspace(0, 1, 11)[:, None]], [[9]]).save("a.npz")
    scan = f"sweep {text} --repeats 3 --seed 1 --threads 1"
    run(f"{scan} --out whole.h5")
    assert execute([*words(scan), "--out=cut.h5", "--walltime=1e-9"]) != 0
    assert not Path("cut.h5").exists()
    for name in ("a.csv", "a.npz"):
        Path(name).unlink()
    for _ in ("unfinished", "finished"):
        assert execute(["resume", "cut.h5"]) == 0
        assert contents("cut.h5") == contents("whole.h5")


@pytest.mark.parametrize(
    "text",
    [
        "graph map.txt --horizon 1e6",
        "empowerment map.txt --graph --failure 0.1 --horizon 3 --out a.csv",
        "box --moves 1e6 --picture a.png",
        "train --states 1000 --epochs 1e4",
        "sweep lava --sequences 99 --repeats 10000000",
    ],
)
def test_a_dry_run_only_tries_long_work(text, run):
    Path("map.txt").write_text(("." * 300 + "\n") * 300)
    assert run(f"{text} --dry-run")["core_seconds"] > 0
    assert list(Path().iterdir()) == [Path("map.txt")]


def test_channels_and_actions(run):
    Path("z.csv").write_text("1,0\n0.5,0.5\n")
    assert run("capacity z.csv --picture z.png")["inputs"] == pytest.approx([0.6, 0.4])
    Path("t.csv").write_text("a,wait,a,1\na,go,a,0.5\na,go,b,0.5\n")
    assert run("empowerment t.csv")["bits"] == pytest.approx([0.3219280949, 0])
    Path("map.txt").write_text("...\n...\n...\n")
    found = run("empowerment map.txt --graph --failure 0.2 --state 1,1 --picture e.png")
    assert found["bits"] == pytest.approx(1.6)
    found = run("actions map.txt --graph --stay --horizon 1 --picture a.png --out a.csv")
    assert found["entropies"][0] == [None, None, *map(pytest.approx, np.log([4, 4, 3]))]
    assert table("a.csv")[0] == ["x", "y", "south", "west", "east", "north", "stay"]


def test_the_box(run):
    found = run("box --position 0.1,1.5 --sides 1,2 --samples 2000 --seed 1 --picture a.png")
    trail = futures.entropic_drift([0.1, 1.5], [1, 2], samples=2000, seed=1)
    assert found["force"] == trail.forces[0].tolist()
    assert found["position"] == trail.positions[-1].tolist()


def test_the_movie_shows_the_lava_spreading(run):
    found = run("lava --seed 1 --sequences 300 --movie a.gif --picture a.png")
    game, movie, lava = futures.lava.play(seed=1, sequences=300), Image.open("a.gif"), []
    assert found["survived"] == game.survived
    for step in range(found["steps"] + 1):
        movie.seek(step)
        corners = np.asarray(movie.convert("RGB"), int)[51:420:64, 51:420:64]
        lava.append((corners[..., 0] - corners[..., 2] > 100)[::-1])
    assert not np.any(lava[:51])
    assert (lava[51:] == game.lava).all()


@pytest.mark.slow
def test_survival_for_each_value(run):
    assert 0 < run("train --states 20000 --epochs 1 --seed 1 --out a.npz")["misfit"] < 0.03
    found = run(
        "sweep lava --vary value=exact,sampled,network --network a.npz --sequences 99 --repeats 3"
    )
    assert [point["value"] for point in found["points"]] == ["exact", "sampled", "network"]
    assert all(0 <= point["survived"] <= 1 for point in found["points"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("well --horizon -1", "horizon = -1"),
        ("well --start 50,50", "not a free cell"),
        ("well --picture a.png --out a.png", "a name of its own"),
        ("sweep maze --vary side=5,1", "side = 1"),
        ("sweep maze --vary sides=5", "did you mean 'side'"),
        ("sweep maze --repeats 0", "repeats = 0"),
        ("graph missing.csv", "No such file"),
        ("empowerment t.csv --stay", "only with --graph"),
        ("box --position left", "position = left"),
        ("sweep box --vary position=0.5,2", "within the walls"),
        ("sweep lava --vary value=exact,network", "give a network"),
        ("lava --movie a.avi", ".mp4 or .gif"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(text, message, capsys):
    assert execute(words(text)) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not list(Path().iterdir())
