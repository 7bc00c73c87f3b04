"""Clocks, and the processes that are timed."""

import json
import os
import secrets
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from benchmarks.tables import ROOT
from hpcswarm.parallel.launch import own_mpiexec

Action = Callable[[], object]

HPCSWARM = [sys.executable, "-m", "hpcswarm"]

# A child's peak counts its parent's memory at the fork, so a small process starts it.
_WATCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
_CALLER = """
import json, pkgutil, sys
from mpi4py import MPI
answer = pkgutil.resolve_name(sys.argv[1])(MPI.COMM_WORLD, *json.loads(sys.argv[2]))
if MPI.COMM_WORLD.rank == 0:
    print(json.dumps(answer))
"""


def fresh_seed() -> int:
    """Nothing can be tuned to a seed that is never used again."""
    return secrets.randbelow(2**31)


def seconds(action: Action, clock: Callable[[], float] = time.perf_counter) -> float:
    """The time of one call, by default on the wall clock."""
    began = clock()
    action()
    return clock() - began


def least_cpu(*actions: Action, budget: float = 0.3) -> list[float]:
    """Each action's least CPU time. They take turns, so that all meet the same disturbances.

    Each gets at least two calls, since the first may compile, and more until its budget is spent.
    """
    times: list[list[float]] = [[seconds(action, time.process_time)] for action in actions]
    while waiting := [k for k, own in enumerate(times) if sum(own[1:]) < budget]:
        for k in waiting:
            times[k].append(seconds(actions[k], time.process_time))
    return [min(own) for own in times]


def race(
    ours: Action, peers: Mapping[str, Action], units: float = 1
) -> tuple[float, dict[str, float]]:
    """The least CPU times of ours and of each peer, for one of the `units` in an action."""
    own, *others = (least / units for least in least_cpu(ours, *peers.values()))
    return own, dict(zip(peers, others, strict=True))


class Cost(NamedTuple):
    """A command's wall time, and the most bytes that one of its processes held."""

    seconds: float
    memory: float


def cost_of(command: Sequence[str], **environment: str) -> Cost:
    """Run a command, on Linux."""
    wall, kibibytes = _output([sys.executable, "-S", "-c", _WATCHER, *command], environment).split()
    return Cost(float(wall), 1024 * int(kibibytes))


def launcher(ranks: int) -> list[str]:
    """The words that start a command on some ranks."""
    return [own_mpiexec() or "mpiexec", "-n", str(ranks)]


def on_ranks(ranks: int, function: Callable[..., Any], *arguments: Any) -> Any:
    """Call `function(comm, *arguments)` on some ranks, and return rank 0's answer."""
    call = f"{function.__module__}:{function.__name__}", json.dumps(arguments)
    return json.loads(_output([*launcher(ranks), sys.executable, "-c", _CALLER, *call], {}))


def _output(command: Sequence[str], environment: Mapping[str, str]) -> str:
    variables = {**os.environ, "PYTHONPATH": str(ROOT), **environment}
    done = subprocess.run(command, env=variables, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"a timed process failed:\n{done.stderr}")
    return done.stdout
