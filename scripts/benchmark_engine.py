"""Time what the engine adds: the sweep's queue, and rank 0's serial part of a step.

Usage: python scripts/benchmark_engine.py [busy] [tiny] [serial]

Run nothing else meanwhile.
"""

import ctypes
import os
import subprocess
import sys
import tempfile
import time

import numba
import numpy as np
from timing import MPIEXEC, fastest, peak_memory, seconds

import hpcswarm
from hpcswarm import Flock
from hpcswarm.parallel import launch


@numba.njit(nogil=True)
def spin(turns):
    total = 0.0
    for k in range(turns):
        total = total * 0.5 + k
    return total


def keep_busy(kind, duration):
    """Work for that much of the thread's own time, so that what the queue takes is not counted."""
    if kind == "sleeping":
        time.sleep(duration)
        return
    if kind == "GIL-holding":
        # Like a numba function without nogil.
        ctypes.PyDLL(None).usleep(round(duration * 1e6))
        return
    end = time.thread_time() + duration
    while time.thread_time() < end:
        (spin if kind == "compiled" else spin.py_func)(200_000 if kind == "compiled" else 2000)


def sweep_on_ranks(kind):
    """On each rank: cells whose costs run over a factor of 100, the dearest last."""
    comm = launch.world()
    spin(1)
    shortest, cells = (0.01, 60 * comm.size) if kind == "sleeping" else (0.002, 400)
    costs = shortest * np.logspace(0, 2, cells)

    def cell(cost):
        keep_busy(kind, cost)
        return 0

    hpcswarm.sweep(cell, {"cost": [0]}, comm=comm)
    wall = seconds(lambda: hpcswarm.sweep(cell, {"cost": costs}, comm=comm, out=f"{kind}.h5"))
    if comm.rank == 0:
        print(f"{comm.size} ranks, {kind} cells: {costs.sum() / comm.size / wall:.0%} busy")


def million_cells():
    comm, grid = launch.world(), {"a": range(1000), "b": range(1000)}
    options = {"out": "tiny.h5", "overwrite": True, "comm": comm}
    hpcswarm.sweep(lambda a, b, seed: a * b, {"a": [1], "b": [1]}, **options)
    for batch in (None, 1000):
        wall = seconds(
            lambda n=batch: hpcswarm.sweep(lambda a, b, seed: a * b, grid, batch=n, **options)
        )
        if not comm or comm.rank == 0:
            ranks = comm.size if comm else 1
            print(
                f"a million cells, {ranks} ranks, batch={batch}: {wall:.1f} us each",
                file=sys.stderr,
            )


def on_ranks(ranks, *words):
    return [MPIEXEC, "-n", str(ranks), sys.executable, SCRIPT, "--rank", *words]


def busy():
    for ranks, kind in ((2, "compiled"), (2, "pure-Python"), (2, "GIL-holding"), (32, "sleeping")):
        subprocess.run(on_ranks(ranks, kind), check=True)


def tiny():
    print(f"peak memory: {peak_memory([sys.executable, SCRIPT, '--rank', 'tiny']) / 1e6:.0f} MB")
    subprocess.run(on_ranks(2, "tiny"), check=True)


def no_decisions(agents, *_):
    return np.zeros((len(agents), 5))


class Hollow(Flock):
    """A flock whose ranks do no work, which leaves messages, moving and writing."""

    def step(self, state, step, seed, spread):
        return super().step(state, step, seed, lambda _, *rest: spread(no_decisions, *rest))

    def measure(self, state):
        return (0.0,) * len(self.measures)


def serial_on_ranks():
    comm = launch.world()
    for agents, steps in ((500, 2000), (10_000, 200)):
        options = {"steps": steps, "comm": comm, "out": "hollow.h5", "overwrite": True}
        hollow = Hollow(agents=agents, horizon=6)
        own = (
            min(seconds(lambda h=hollow, o=options: hpcswarm.run(h, **o)) for _ in range(3)) / steps
        )
        if comm.rank == 0:
            flock = Flock(agents=agents, horizon=6)
            deciding = hpcswarm.estimate(flock, steps=1).core_seconds
            state = flock.first_state(1, None)
            measuring = fastest(lambda f=flock, s=state: f.measure(s))
            print(
                f"{agents} agents: rank 0 alone {own * 1e3:.2f} ms, deciding {deciding:.2f} s "
                f"({own / deciding:.4%}), measuring {measuring * 1e3:.1f} ms"
            )


def serial():
    subprocess.run(on_ranks(2, "serial"), check=True)


SCRIPT = os.path.abspath(__file__)

if __name__ == "__main__" and sys.argv[1:2] == ["--rank"]:
    parts = {"tiny": million_cells, "serial": serial_on_ranks}
    parts.get(sys.argv[2], lambda: sweep_on_ranks(sys.argv[2]))()
elif __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for part in (busy, tiny, serial):
            if part.__name__ in (sys.argv[1:] or [part.__name__]):
                part()
