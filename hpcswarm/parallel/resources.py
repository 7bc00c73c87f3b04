"""The cores and memory that this process may use."""

import contextlib
import functools
import math
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple


class Seat(NamedTuple):
    """Where a rank runs: its node, the CPUs it may use, and the node's limits for the job."""

    node: str
    cpus: frozenset[int]
    cpu_limit: float
    memory: float


def own_seat() -> Seat:
    """This process's seat."""
    if hasattr(os, "sched_getaffinity"):
        cpus = frozenset(os.sched_getaffinity(0))
    else:
        cpus = frozenset(range(os.cpu_count() or 1))
    cpu_limit, memory = _limits()
    # Without task affinity, SLURM's allocation shows only here.
    cpu_limit = min(cpu_limit, float(os.environ.get("SLURM_CPUS_ON_NODE", math.inf)))
    return Seat(os.uname().nodename, cpus, cpu_limit, memory)


@functools.cache
def _limits() -> tuple[float, float]:
    """The cores and bytes that a container or a batch system allows."""
    quotas, periods = (_group_limits("cpu", f"cpu.cfs_{name}_us") for name in ("quota", "period"))
    cores = [quota / period for quota, period in zip(quotas, periods, strict=False) if quota > 0]
    cores += _group_limits("cpu", "cpu.max")
    memory: list[float] = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for file in ("memory.max", "memory.limit_in_bytes"):
        memory += _group_limits("memory", file)
    return min(cores, default=math.inf), min(memory)


def cores_of(seat: Seat, seats: list[Seat]) -> float:
    """A rank's fair part of its node's cores. Below 1, ranks outnumber cores."""
    neighbours = [other for other in seats if other.node == seat.node]
    sharing = sum(not other.cpus.isdisjoint(seat.cpus) for other in neighbours)
    return min(len(seat.cpus) / sharing, seat.cpu_limit / len(neighbours))


def _group_limits(controller: str, file: str) -> Iterator[float]:
    """A limit of this process's control group and of each above it (Linux, versions 1 and 2)."""
    with contextlib.suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if controllers and controller not in controllers.split(","):
                continue
            group = Path(name.lstrip("/"))
            for level in (group, *group.parents):
                # A missing file or the word "max" means no limit.
                with contextlib.suppress(OSError, ValueError):
                    amount, *per = (
                        Path("/sys/fs/cgroup", controllers, level, file).read_text().split()
                    )
                    yield float(amount) / float(per[0] if per else 1)


def in_bytes(amount: float) -> str:
    """An amount of memory or disk for people to read."""
    power = min(int(math.log10(max(amount, 1)) + 0.001) // 3, 5)
    return f"{amount / 1000**power:.3g} {('B', 'kB', 'MB', 'GB', 'TB', 'PB')[power]}"
