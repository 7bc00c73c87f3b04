"""Check a machine or a job, with a remedy for each problem."""

import collections
import importlib.metadata
import os
import shutil
import statistics
import subprocess
import time
from typing import NamedTuple

from hpcswarm.engine.words import counted
from hpcswarm.numerics import compiler
from hpcswarm.parallel import launch
from hpcswarm.parallel.resources import in_bytes
from hpcswarm.parallel.team import Comm, Team, team_of

_SLOW_EXCHANGE = 2e-3


class Finding(NamedTuple):
    """What was found, and the remedy if it is a problem."""

    topic: str
    found: str
    remedy: str = ""


def examine(comm: Comm = None, threads: int | None = None) -> list[Finding]:
    """Examine this process, or all ranks of a communicator, which must all make the call."""
    with team_of(comm, threads) as team:
        return team.lead(lambda: [_library(), _launcher(), *_nodes(team), _latency(team)])


def _library() -> Finding:
    if not (library := launch.library()):
        return Finding(
            "MPI library", "none, so one process only", f"for ranks, {launch.INSTALL_MPI}"
        )
    from_wheel = library.startswith("MPICH") and any(importlib.metadata.distributions(name="mpich"))
    hides = from_wheel and shutil.which("sbatch")
    remedy = "it hides the site's MPI and fast network: pip uninstall mpich" if hides else ""
    return Finding("MPI library", library + (" from the mpich wheel" if from_wheel else ""), remedy)


def _launcher() -> Finding:
    if (started := launch.current()).launcher:
        return Finding("launcher", f"{started.launcher} started {counted(started.size, 'rank')}")
    library, found, own = launch.library(), shutil.which("mpiexec"), launch.own_mpiexec()
    if not found:
        remedy = f"use {own}, or activate its environment" if own else ""
        return Finding("launcher", "none in use, and no mpiexec on the PATH", remedy)
    version = subprocess.run(
        [found, "--version"], capture_output=True, text=True, check=False
    ).stdout
    is_open_mpi = "OpenRTE" in version or "Open MPI" in version
    differs = library and is_open_mpi != library.startswith("Open MPI")
    remedy = f"it is not {library}'s: use {own or 'the one that is'}" if differs else ""
    return Finding("launcher", f"none in use; mpiexec is {found}", remedy)


def _nodes(team: Team) -> list[Finding]:
    """Nodes that are alike are reported once."""
    ranks = collections.defaultdict(list)
    for rank, seat in enumerate(team.seats):
        ranks[seat.node].append(rank)
    processors, alike = team.everywhere(_gather_processors), collections.Counter[Finding]()
    for members in ranks.values():
        cores, threads = (
            sum(each[rank] for rank in members) for each in (team.cores, team.threads)
        )
        found = (
            f"{counted(len(members), 'rank')} and {counted(threads, 'thread')} on "
            f"{counted(round(cores, 2), 'core')}, {in_bytes(team.seats[members[0]].memory)}"
        )
        crowded = "threads outnumber cores: use fewer ranks or threads, or ask for more cores"
        alike[Finding("node", found, crowded if threads > cores + 1e-6 else "")] += 1
        alike.update(processors[members[0]])
    return [
        finding._replace(found=finding.found + (f" ({count} nodes)" if len(ranks) > 1 else ""))
        for finding, count in alike.items()
    ]


def _gather_processors(team: Team) -> list[list[Finding]]:
    bits, folder = compiler.vector_bits(), compiler.cache_root()
    forced = "unset NUMBA_CPU_NAME" if os.environ.get("NUMBA_CPU_NAME") else ""
    slow = forced or "prefer nodes with AVX2 or AVX-512"
    narrow = bits < 256 and os.uname().machine == "x86_64"
    lost = "each node compiles for itself: set NUMBA_CACHE_DIR to a folder that you can write to"
    return team.wire.gather(
        [
            Finding("vectors", f"{bits} bits ({compiler.processor()})", slow if narrow else ""),
            Finding("kernel cache", str(folder), lost if compiler.cache_is_temporary() else ""),
        ]
    )


def _latency(team: Team) -> Finding:
    if team.wire.size == 1:
        return Finding("broadcast", "one process; run this under mpiexec or srun to time one")
    times = []
    for _ in range(100):
        began = time.perf_counter()
        team.everywhere(_acknowledge, bytes(12_000))
        times.append(time.perf_counter() - began)
    seconds = statistics.median(times)
    remedy = "check that MPI uses the fast network, and that ranks have a core each"
    found = f"{seconds * 1e6:.0f} us to send 12 kB (500 agents) to all ranks and hear back"
    return Finding("broadcast", found, remedy if seconds > _SLOW_EXCHANGE else "")


def _acknowledge(team: Team, _: bytes) -> None:
    team.wire.gather(None)
