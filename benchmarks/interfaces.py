"""Every job through Python, the command line and two ranks, at three sizes, and starting up."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.jobs import JOBS, Job, keywords
from benchmarks.tables import Flagged, Table, at_most, duration, megabytes, number
from benchmarks.timing import HPCSWARM, cost_of, fresh_seed, launcher, seconds
from hpcswarm.cli.main import program
from hpcswarm.registry import MODELS

COMMANDS = Table(
    "commands", "Command", "Usual N", "Python, s", "Command line, s", "Two ranks, s", "Memory, MB"
)
STARTING = Table("starting", "Command", "Time", "Memory", "The first time, which compiles")

# Smaller gaps than these may be noise.
_BLUR_SECONDS, _BLUR_BYTES = 0.5, 100e6


class Costs(NamedTuple):
    """Of a job at one size. A command that shares no work has 0 for its time on ranks."""

    python: float
    command: float
    memory: float
    ranks: float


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
    """Work in a copy of this folder."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(".", folder, dirs_exist_ok=True)
        with contextlib.chdir(folder):
            yield


def _costs(job: Job, size: int, calls: int) -> Costs:
    words, times, ranks = completed(job, size), [], 0.0
    with leaving_no_files():
        job.prepare(size)
        for _ in range(calls):
            with leaving_no_files():
                times.append(seconds(lambda: job.call(**keywords(words))))
        with leaving_no_files():
            command = cost_of([*HPCSWARM, *words])
        if "--threads=1" in words:
            ranks = cost_of([*launcher(2), *HPCSWARM, *words]).seconds
    return Costs(min(times), *command, ranks)


def _three_ways(job: Job) -> list[str]:
    # A first call may load or compile kernels, and the large size is too dear to repeat.
    return judged(job, *map(_costs, [job] * 3, job.sizes(), (2, 2, 1)))


def judged(job: Job, *costs: Costs) -> list[str]:
    """A job's cells, from its costs at the three sizes."""
    python, command, memory, ranks = zip(*costs, strict=True)
    # What the large size adds to the small leaves out starting.
    own, added = python[2] - python[0], command[2] - command[0]
    gaps = {
        "time grows faster than the job": python[2] - 2 * 10**job.power * python[1],
        "the command is much slower than Python": added - 2 * own,
        "two ranks are slower than one": any(ranks) * (ranks[2] - ranks[0] - added),
    }
    flags = {reason: gap > _BLUR_SECONDS for reason, gap in gaps.items()}
    flags["memory grows faster than the size"] = (
        memory[2] - memory[0] > 22 * max(memory[1] - memory[0], 0) + _BLUR_BYTES
    )
    figures = python, command, ranks, [peak / 1e6 for peak in memory]
    texts = [", ".join(map(number, sizes)) if any(sizes) else "" for sizes in figures]
    pairs = zip(texts, flags.items(), strict=True)
    return [f"{job.usual:,}", *(Flagged(text, why) if odd else text for text, (why, odd) in pairs)]


for _job in JOBS:
    COMMANDS.add(f"`{_job.command.partition(' --out')[0]}`", _three_ways, _job)


@STARTING.cases("`{}`", *zip(("--help", "recipe", "job flock --out=a.h5", "reproduce")))
def _without_kernels(command: str) -> list[str]:
    best = min(cost_of([*HPCSWARM, *command.split()]) for _ in range(3))
    return [at_most(best.seconds, 0.5, duration), megabytes(best.memory), ""]


@STARTING.cases("`{} --steps=1`", *zip(MODELS))
def _model(name: str) -> list[str]:
    return _with_kernels(f"{name} --steps=1")


@STARTING.cases("`{}`", *zip(("lyapunov --tolerance=1e-3", "threat --alpha=0.05", "futures maze")))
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
