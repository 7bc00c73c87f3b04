"""Every job through Python, the command line and two ranks, at three sizes, and starting up."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.jobs import JOBS, Job, keywords
from benchmarks.tables import Flagged, Table, at_most, duration, megabytes, number
from benchmarks.timing import HPCSWARM, Cost, cost_of, fresh_seed, launcher, seconds
from hpcswarm.cli.main import program

COMMANDS = Table(
    "commands", "Command", "Usual N", "Python, s", "Command line, s", "Two ranks, s", "Memory, MB"
)
STARTING = Table("starting", "Command", "Time", "Memory", "The first time, which compiles")

# Something is out of line if it costs twice what it should, and more than timing can blur.
_FACTOR, _BLUR_SECONDS, _BLUR_BYTES = 2, 0.5, 100e6


class Costs(NamedTuple):
    """Of a job at one size. A command that shares no work is not timed on ranks."""

    python: float
    command: Cost
    ranks: float | None


def command_of(words: list[str]) -> click.Command:
    """The command that some words begin with."""
    command: click.Command = program()
    for word in words:
        if isinstance(command, click.Group):
            command = command.commands[word]
    return command


def completed(job: Job, size: int) -> list[str]:
    """A job's words, with a fresh seed and one thread where it takes them."""
    names = {parameter.name for parameter in command_of(job.words(size)).params}
    usual = {"seed": fresh_seed(), "threads": 1}
    return job.words(size) + [f"--{name}={value}" for name, value in usual.items() if name in names]


@contextlib.contextmanager
def leaving_no_files() -> Iterator[None]:
    """Work in a new folder, which has links to what this one holds."""
    inputs = list(Path.cwd().iterdir())
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for path in inputs:
            Path(path.name).symlink_to(path)
        yield


def _costs(job: Job, size: int, calls: int) -> Costs:
    words, times, ranks = completed(job, size), [], None
    with leaving_no_files():
        job.prepare(size)
        for _ in range(calls):
            with leaving_no_files():
                times.append(seconds(lambda: job.call(**keywords(words))))
        with leaving_no_files():
            command = cost_of([*HPCSWARM, *words])
        if "--threads=1" in words:
            ranks = cost_of([*launcher(2), *HPCSWARM, *words]).seconds
    return Costs(min(times), command, ranks)


def _three_ways(job: Job) -> list[str]:
    # A first call may load or compile kernels, and the large size is too dear to repeat.
    return judged(job, *map(_costs, [job] * 3, job.sizes(), (2, 2, 1)))


def judged(job: Job, small: Costs, usual: Costs, large: Costs) -> list[str]:
    """A job's cells."""
    costs, growth = (small, usual, large), 10**job.power
    python = _cell(
        [each.python for each in costs],
        large.python,
        growth * usual.python,
        _BLUR_SECONDS,
        "time grows faster than the job",
    )
    walls = [each.command.seconds for each in costs]
    command = _cell(
        walls,
        walls[2] - walls[0],
        large.python - small.python,
        _BLUR_SECONDS,
        "the command is much slower than Python",
    )
    ranks = ""
    if small.ranks and usual.ranks and large.ranks:
        shared = [small.ranks, usual.ranks, large.ranks]
        ranks = _cell(
            shared,
            shared[2] - shared[0],
            (walls[2] - walls[0]) / _FACTOR,
            _BLUR_SECONDS,
            "two ranks are slower than one",
        )
    peaks = [each.command.memory / 1e6 for each in costs]
    memory = _cell(
        peaks,
        peaks[2] - peaks[0],
        11 * max(peaks[1] - peaks[0], 0),
        _BLUR_BYTES / 1e6,
        "memory grows faster than the size",
    )
    return [f"{job.usual:,}", python, command, ranks, memory]


def _cell(values: list[float], found: float, expected: float, blur: float, reason: str) -> str:
    text = ", ".join(map(number, values))
    return Flagged(text, reason) if found > _FACTOR * expected + blur else text


for _job in JOBS:
    COMMANDS.add(f"`{_job.command.partition(' --out')[0]}`", _three_ways, _job)


@STARTING.cases("`{}`", *zip(("--help", "recipe", "job flock")))
def _without_kernels(command: str) -> list[str]:
    best = min(cost_of([*HPCSWARM, *command.split()]) for _ in range(3))
    return [at_most(best.seconds, 0.5, duration), megabytes(best.memory), ""]


@STARTING.cases(
    "`{}`",
    *zip(
        (
            "flock --steps=1",
            "vicsek --steps=1",
            "chemistry --steps=1",
            "pso --steps=1",
            "threat --alpha=0.05",
            "futures maze",
        )
    ),
)
def _with_kernels(command: str) -> list[str]:
    cache, costs = str(Path("cache").resolve()), []
    for _ in range(3):
        with leaving_no_files():
            costs.append(cost_of([*HPCSWARM, *command.split()], NUMBA_CACHE_DIR=cache))
    best = min(costs)
    return [
        at_most(best.seconds, 1.5, duration),
        megabytes(best.memory),
        at_most(costs[0].seconds, 60, duration),
    ]
