"""The command `reproduce`, on the cheapest study."""

import csv
import json
import time
from pathlib import Path
from unittest import mock

import pytest
from support import HPCSWARM, call, contents, on_ranks

import hpcswarm
from hpcswarm.cli.main import execute
from hpcswarm.engine.sweeps.grid import Grid
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.sizes import in_words

STUDY = ["reproduce", "pso-escape", "--out=study", "--threads=1", "--quiet"]


def in_brief(*words):
    """The study with 128 particles where it would follow 10,000."""
    with mock.patch.object(Lab, "size", lambda _, quick, full: min(quick, 128)):
        return execute([*STUDY, *words])


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    assert in_brief(f"--out={folder}") == 0
    return folder


def verdicts(folder):
    rows = csv.DictReader(Path(folder, "verdicts.csv").read_text().splitlines())
    return [row["verdict"] for row in rows]


def assert_same(folder, finished):
    assert Path(folder, "verdicts.csv").read_text() == (finished / "verdicts.csv").read_text()
    assert contents(f"{folder}/escape.h5") == contents(finished / "escape.h5")


def test_without_a_name_the_studies_are_listed(capsys):
    assert execute(["reproduce", "--json"]) == 0
    titles = json.loads(capsys.readouterr().out)
    ours = ("dimension", "escape", "gaps", "lyapunov", "performance", "pulls", "slice")
    assert all(titles[f"pso-{name}"] for name in ours)
    assert execute(["reproduce"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == list(titles)


def test_a_study_writes_data_a_figure_and_verdicts(finished):
    names = {path.name for path in finished.iterdir()}
    assert names == {"escape.h5", "neutral.h5", "escape.png", "verdicts.csv", "result.json"}
    assert (finished / "escape.png").read_bytes().startswith(b"\x89PNG")
    # So few particles cannot tell a probability to within 0.05.
    assert "reproduces" not in verdicts(finished)[:2]


def test_a_study_records_what_it_ran(finished):
    record = json.loads((finished / "result.json").read_text())
    assert record["sizes"] == {
        "escape": "14 points, 128 samples",
        "neutral": "28 points, 128 samples",
    }
    assert (record["full"], record["is_published_size"]) == (False, False)
    assert (record["seed"], record["version"]) == (1, hpcswarm.__version__)
    assert 0 < record["cpu_seconds"] < time.process_time()
    assert [row["verdict"] for row in record["findings"]] == verdicts(finished)


def test_a_sweep_of_a_model_is_put_in_words():
    grid = Grid({"count_1": [1000, 100], "count_2": [0, 50, 20]}, repeats=2)
    words = "6 points × 2 runs, 100 to 1,050 agents, 2,000 steps"
    assert in_words(hpcswarm.Chemistry(growth=0.1, capacity=1200), grid, 2000) == words


@pytest.mark.slow
@pytest.mark.parametrize(("repeats", "is_published"), [(None, True), (50, False), (52, True)])
def test_fewer_repeats_are_not_the_published_size(repeats, is_published):
    record = hpcswarm.reproduce("crips-distributions", repeats=repeats, threads=1)
    assert record.is_published_size is is_published


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["pso-escape"], "--overwrite"),
        (["pso-escap"], "did you mean 'pso-escape'"),
        (["pso-escape", "--overwrite", "--seed=-1"], "seed = -1"),
        (["pso-escape", "--overwrite", "--repeats=1"], "repeats = 1"),
    ],
)
def test_a_refusal_leaves_a_finished_study_alone(finished, capsys, words, complaint):
    before = {path: path.read_bytes() for path in finished.iterdir()}
    assert execute(["reproduce", *words, f"--out={finished}"]) == 2
    assert complaint in capsys.readouterr().err
    assert {path: path.read_bytes() for path in finished.iterdir()} == before


def test_a_study_stops_at_the_wall_time_and_goes_on(finished):
    assert in_brief("--walltime=0.05") == 75
    assert not Path("study/verdicts.csv").exists()
    assert in_brief("--seed=2") == 2
    tally = Path("study/cpu-seconds.txt")
    tally.write_text(str(float(tally.read_text()) + 1e6))
    assert in_brief() == 0
    assert json.loads(Path("study/result.json").read_text())["cpu_seconds"] > 1e6
    assert_same("study", finished)
    assert in_brief("--seed=2", "--overwrite") == 0
    assert hpcswarm.load("study/neutral.h5").seed == 2


@pytest.mark.slow
def test_two_ranks_give_the_same_table():
    assert execute([*STUDY, "--out=alone"]) == 0
    call(on_ranks(2, [*HPCSWARM, *STUDY]), timeout=300)
    assert_same("study", Path("alone"))
    assert verdicts("study") == 6 * ["reproduces"]


@pytest.mark.slow
def test_the_known_errata_differ():
    hpcswarm.reproduce("pso-lyapunov", threads=1)
    # The critical α at ω = 0.55 is 5.105, and at negative ω the curve for α1 = 0 is the outer one.
    assert verdicts("pso-lyapunov")[:5] == ["differs", *3 * ["reproduces"], "differs"]
