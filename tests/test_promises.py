"""The five promises, for every command. Each is tried on its lines in commands.py.

`pursuit` is the model in examples/, which comes from a package of its own.
"""

import functools
import json
import os
import re
import sys
import tomllib
from pathlib import Path

import click
import pytest
from commands import CHECKPOINTED, INPUTS, LINES, PICTURES, RUNS, Outcome, fresh_folder, outcome
from support import ROOT, call, on_ranks, script

import hpcswarm
from hpcswarm.cli.main import program
from hpcswarm.engine.sweeps import methods
from hpcswarm.parallel import rehearsal
from hpcswarm.registry import MODELS

EXAMPLE = ROOT / "examples/pursuit"
TRAINING = {"futures train", "mimic train", "mimic refine"}
WITHOUT_LINES = {*TRAINING, "reproduce", "resume", "info", "recipe", "job", "doctor"}
GENERIC_CPU = {"NUMBA_CPU_NAME": "generic", "OPENBLAS_CORETYPE": "Nehalem"}
GENERIC_CPU["NPY_DISABLE_CPU_FEATURES"] = "X86_V3 X86_V4"


@pytest.fixture(autouse=True)
def _example_installed(monkeypatch, tmp_path):
    """What pip would leave, for the processes that a test starts. This one has been loaded."""
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    ((group, entries),) = project["entry-points"].items()
    (record := tmp_path / "site/pursuit-1.0.dist-info").mkdir(parents=True)
    (record / "METADATA").write_text("Name: pursuit\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text(f"[{group}]\npursuit = {entries['pursuit']}\n")
    for folder in (EXAMPLE, record.parent):
        monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    monkeypatch.setattr(sys, "path", [*sys.path, str(EXAMPLE)])
    monkeypatch.setitem(MODELS, "pursuit", entries["pursuit"])


def command_of(line):
    """Its name, and the command."""
    command, name = program(), []
    while isinstance(command, click.Group):
        name.append(line.split()[len(name)])
        command = command.commands[name[-1]]
    return " ".join(name), command


def names_in(command, name=""):
    if not isinstance(command, click.Group):
        return {name.strip()}
    return set().union(*(names_in(c, f"{name} {n}") for n, c in command.commands.items()))


def flags_of(line):
    return {flag.opts[0]: flag for flag in command_of(line)[1].params}


def having(line, *flags):
    """The line with those of these flags that its command has."""
    return " ".join([line, *(flag for flag in flags if flag.split("=")[0] in flags_of(line))])


def each(lines):
    return pytest.mark.parametrize("line", lines, ids=lambda line: line[:48])


def first_of_each(lines):
    """One line per command."""
    return list({line.partition(" -")[0]: line for line in reversed(lines)}.values())[::-1]


def numbers(done):
    assert done.status == 0, done.complaints
    return json.loads(done.printed) if done.printed[0] == "{" else done.printed, done.files


def in_fresh_folder(line):
    with fresh_folder(line):
        return outcome(line)


@functools.cache
def alone(line):
    return numbers(in_fresh_folder(having(line, "--json", "--threads=1")))


def test_every_command_has_a_line():
    tried = {command_of(line)[0] for line in [*LINES, *PICTURES]}
    assert tried == names_in(program()) - WITHOUT_LINES
    for name in (tried | TRAINING) - {"plot", "movie", "view", "export"}:
        assert flags_of(name).keys() >= {"--config", "--json"}, name


@each(LINES)
def test_same_numbers_on_threads_and_nothing_replaced(line):
    shared = having(line, "--json", "--threads=3")
    with fresh_folder(line):
        assert numbers(first := outcome(shared)) == alone(line)
        # Run again, `gather` adds the runs that are missing.
        if "--out" in line and "gather" not in line:
            again = outcome(shared)
            assert (again.status, again.printed, again.files) == (2, "", first.files)
            assert "--overwrite" in again.complaints


ON_RANKS = """
    import json, sys
    from mpi4py import MPI
    from commands import fresh_folder, outcome
    from hpcswarm.parallel import team as teams

    team, evaluate, called = teams.Team(MPI.COMM_WORLD), teams.evaluate, []
    # However small, the work is to be shared.
    teams._LOSSES_IN_A_ROW = -1

    def failing(work, share, pool):
        called.extend(share.indices)
        return 1 / 0 if len(share.indices) else []

    def plan(line):
        with fresh_folder(line):
            return outcome(line, team)

    lines, failing_lines = json.loads(sys.argv[1])
    found = [team.lead(lambda: plan(line)) for line in lines]
    teams.evaluate = failing if team.wire.rank else evaluate
    for line in failing_lines:
        called.clear()
        done = team.lead(lambda: plan(line))
        found.append([*done, any(MPI.COMM_WORLD.allgather(bool(called)))])
    if team.wire.rank == 0:
        print(json.dumps(found))
"""


@pytest.mark.slow
@pytest.mark.parametrize("cpu", [{}, GENERIC_CPU], ids=["this CPU", "generic CPU"])
def test_same_numbers_on_ranks_and_no_hang_if_one_fails(cpu):
    """One launch runs all lines, and then again with a second rank whose every share raises."""
    lines = LINES if cpu else [*LINES, *PICTURES]
    shared = [having(line, "--json", "--threads=2") for line in lines]
    failing = [] if cpu else shared
    launch = on_ranks(2, [*script(ON_RANKS), json.dumps([shared, failing])])
    found = json.loads(call(launch, timeout=1500, **cpu).stdout)
    for line, done in zip(lines, found, strict=False):
        assert numbers(Outcome(*done)) == alone(line), line
    for line, (status, _, complaints, _, has_failed) in zip(
        failing, found[len(lines) :], strict=True
    ):
        if not has_failed:
            assert status == 0, line
            assert not line.startswith(tuple(MODELS)), line
        elif line.startswith("sweep"):
            assert status == 3, line
        else:
            assert (status, complaints.count("ZeroDivisionError: ")) == (1, 1), line


@each(CHECKPOINTED)
def test_stopped_work_goes_on_from_its_file_alone_to_the_same_numbers(line):
    with fresh_folder(line):
        assert outcome(f"{line} --threads=1 --walltime=1e-9").status == 75
        assert not Path("out.h5").exists()
        for name in INPUTS:
            Path(name).unlink(missing_ok=True)
        assert numbers(outcome("resume out.h5 --json")) == alone(line)


@each(first_of_each(LINES + PICTURES))
def test_a_bad_value_of_any_flag_gets_one_line_and_leaves_nothing(line):
    outputs = {"--out", "--survivors"}
    flags = [n for n, f in flags_of(line).items() if n[0] == "-" and not f.is_flag]
    with fresh_folder(line):
        for flag in flags:
            value = "/dev/null/nan" if flag in outputs else "nan"
            done = outcome(f"{line} {flag}={value}")
            assert (done.status, done.printed, done.files) == (2, "", {}), flag
            (complaint,) = done.complaints.splitlines()
            # Where two options clash, a complaint may name the other.
            assert "nan" in complaint or re.search("decide =|both set", complaint)


@pytest.mark.parametrize(
    "line",
    [
        "flock --horizon=12 --score=continuous --agents=1e6 --threads=999",
        "vicsek --agents=1e9 --dim=3",
        "chemistry --set=count_1=9e6 --steps=1e9 --every=1e9 --threads=1024",
        "pso --particles=1e6 --dim=100000",
        "pursuit --agents=1e12",
    ],
)
def test_work_that_cannot_fit_is_refused_with_the_estimate(line):
    for words in (line, f"{line} --dry-run", f"sweep {line} --repeats=2"):
        done = in_fresh_folder(words)
        assert (done.status, done.files) == (2, {})
        assert "B of memory" in done.complaints


@each([line for line in first_of_each(LINES) if "run.h5" not in line])
def test_a_dry_run_estimates_and_leaves_nothing(line, monkeypatch):
    for module in (rehearsal, methods):
        monkeypatch.setattr(module, "TRIAL_SECONDS", 0)
    printed, files = numbers(in_fresh_folder(f"{line} --dry-run --json"))
    assert min(printed[name] for name in ("seconds", "memory")) > 0
    assert not files


@each(first_of_each(RUNS))
def test_a_drawn_seed_is_told_and_stored_and_averages_have_errors(line):
    with fresh_folder(line):
        drawn = outcome(f"{line} --steps=20 --out=out.h5 --json")
        told, run = json.loads(drawn.printed), hpcswarm.load("out.h5")
        assert run.schedule.seed == told["seed"]
        again = f"{line} --steps=20 --out=out.h5 --json --seed={told['seed']} --overwrite"
        assert numbers(outcome(again)) == numbers(drawn)
    for name in run.model.measures if run.model.averaged else ():
        assert told[f"{name}_error"] >= 0


def test_the_example_model_has_flags_a_config_a_start_and_every_view():
    assert "Deviation of a random step" in outcome("pursuit --help").printed
    Path("square.csv").write_text("x,y\n0,0\n1,0\n1,1\n0,1\n")
    Path("calm.toml").write_text("noise = 0\nspeed = 0.25\nstart = 'square.csv'\n")
    numbers(outcome("pursuit --config=calm.toml --steps=2 --picture=a.png"))
    run = hpcswarm.load("pursuit.h5")
    assert run.frames["position"][1].tolist() == [[0.25, 0], [1, 0.25], [0.75, 1], [0, 0.75]]
    assert run.measures["gap"][1] == pytest.approx((0.75**2 + 0.25**2) ** 0.5)
    assert json.loads(outcome("measure pursuit.h5 --json").printed)["speed"] == pytest.approx(0.25)
    for command in ("export", "view"):
        numbers(outcome(f"{command} pursuit.h5"))
    assert all(Path(name).stat().st_size for name in ("a.png", "pursuit.csv", "pursuit.html"))
    job = call([sys.executable, "-m", "hpcswarm", "job", "--", "pursuit", "--out=a.h5"])
    assert "pursuit --out=a.h5 --resume" in job.stdout
