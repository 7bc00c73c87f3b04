import re
import shutil
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from support import ROOT, call

from benchmarks import interfaces, tables
from benchmarks.catalogue import TABLES
from benchmarks.command import main
from benchmarks.jobs import JOBS, keywords
from hpcswarm.cli.main import execute, program


def test_the_page_has_one_place_for_each_table():
    page = tables.PAGE.read_text()
    assert {page.count(f"<!-- {name} -->") for name in TABLES} == {1}


def test_every_command_is_timed():
    names = " ".join([*interfaces.COMMANDS.rows, *interfaces.STARTING.rows])
    assert set(program().commands) - set(re.findall(r"[\w-]+", names)) == {"doctor", "info"}


def test_the_command_writes_whole_tables_and_names_what_is_amiss(monkeypatch):
    Path("page.md").write_text(
        "A\n<!-- pso -->\nold\n<!-- end -->\n<!-- flock -->\nB\n<!-- end -->\n"
    )
    monkeypatch.setattr(tables, "PAGE", Path("page.md").resolve())
    monkeypatch.setattr(
        TABLES["pso"], "rows", {"x": lambda: tables.beside(2e-3, {"a": 1, "b": 3e-3})}
    )
    monkeypatch.delenv("YARDSTICK", raising=False)
    output = CliRunner().invoke(main, ["pso", "flock", "--write"]).output
    assert "Out of line: x: 1.5, under 2.0" in output and "Left out: 50, 4: YARDSTICK" in output
    page = Path("page.md").read_text()
    assert "| x | 2.0 ms | b | **1.5** | a 500 |" in page and "old" not in page
    assert page.startswith("A\n<!-- pso -->\n") and page.endswith(
        "<!-- flock -->\nB\n<!-- end -->\n"
    )


@pytest.mark.parametrize(
    ("python", "command", "ranks", "megabytes", "flagged"),
    [
        (2, 3, 3, 300, []),
        (6, 7, 7, 300, [1]),
        (2, 7, 7, 300, [2]),
        (2, 3, 5, 300, [3]),
        (2, 3, 3, 900, [4]),
    ],
)
def test_each_kind_of_gap_is_flagged(python, command, ranks, megabytes, flagged):
    costs = [(0.02, 1, 1.5, 200), (0.2, 1.2, 1.6, 210), (python, command, ranks, megabytes)]
    cells = interfaces.judged(
        JOBS[1], *(interfaces.Costs(a, b, d * 1e6, c) for a, b, c, d in costs)
    )
    assert [k for k, cell in enumerate(cells) if isinstance(cell, tables.Flagged)] == flagged


@pytest.mark.slow
@pytest.mark.parametrize("job", JOBS, ids=lambda job: job.command)
def test_a_job_runs_in_python_and_as_a_command(job):
    size = job.sizes()[0]
    job.prepare(size)
    words = interfaces.completed(job, size)
    with interfaces.leaving_no_files():
        job.call(**keywords(words))
    assert execute(words) == 0


@pytest.mark.slow
def test_the_first_row_of_each_table_is_measured(monkeypatch):
    for folder in ("flocks", "tools"):
        Path(folder).mkdir()
    shutil.copy(ROOT / "tests/flock/settled.txt", "flocks/n50.txt")
    Path("tools/yardstick.py").write_text("def seconds_per_step(*_): return 0.1")
    monkeypatch.setenv("YARDSTICK", str(Path.cwd()))
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    *printed, remarks = (
        call([sys.executable, "-m", "benchmarks", "--first"], timeout=900)
        .stdout.strip()
        .split("\n\n")
    )
    for table, text in zip(TABLES.values(), printed, strict=True):
        heading, _, *rows = text.splitlines()
        is_left_out = f"Left out: {next(iter(table.rows))}: No module" in remarks
        assert [row.count("|") for row in rows] == [heading.count("|")] * (not is_left_out)
