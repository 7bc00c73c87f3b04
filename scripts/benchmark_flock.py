"""Time the flock beside a literal implementation, and through each interface.

Usage: python scripts/benchmark_flock.py FOLDER [kernel] [run] [ranks] [size] [start]

FOLDER holds tools/yardstick.py and the settled flocks in flocks/. Run nothing else meanwhile.
"""

import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import HPCSWARM, MPIEXEC, fastest, peak_memory, seconds

import hpcswarm
from hpcswarm import Flock
from hpcswarm.flock import scores
from hpcswarm.numerics import compiler

FOLDER = Path(sys.argv[1]).resolve()
# Agents, horizon, and the published C++ evaluator's speed in yardsticks on an AMD Zen 5 core.
CASES = ((50, 4, 2.9), (50, 5, 4.9), (200, 5, 8.3), (500, 6, 21.7))


def settled(agents):
    return np.loadtxt(FOLDER / f"flocks/n{agents}.txt")


def scoring(state, **rules):
    return lambda: scores(state[:, :2], state[:, 2], threads=1, **rules)


def kernel():
    yardstick = runpy.run_path(str(FOLDER / "tools/yardstick.py"))["seconds_per_step"]
    print("agents horizon  yardstick     count  multiple  of C++  continuous  entropy")
    for agents, horizon, best_peer in CASES:
        state = settled(agents)
        unit = min(yardstick(state, horizon, max(1, agents**2 // 8000)) for _ in range(2))
        count, continuous, entropy = (
            fastest(scoring(state, horizon=horizon, score=score))
            for score in ("count", "continuous", "entropy")
        )
        print(
            f"{agents:6} {horizon:7} {unit:8.3f} s {count * 1e3:6.2f} ms {unit / count:9.0f} "
            f"{unit / count / best_peer:7.1f} {continuous / count:11.2f} {entropy / count:8.2f}"
        )


class Unmeasured(Flock):
    def measure(self, state):
        return (0.0,) * len(self.measures)


def run():
    options = {"steps": 1000, "seed": 1, "threads": 1}
    bare, full, threaded = np.inf, np.inf, np.inf
    for _ in range(4):
        bare = min(bare, seconds(lambda: hpcswarm.run(Unmeasured(), every=1000, **options)))
        written = options | {"out": "run.h5", "overwrite": True}
        full = min(full, seconds(lambda w=written: hpcswarm.run(Flock(), **w)))
        written["threads"] = 2
        threaded = min(threaded, seconds(lambda w=written: hpcswarm.run(Flock(), **w)))
    print(f"50 agents: {full:.2f} ms a step, {full - bare:.2f} of it to measure and write")
    print(f"50 agents: {threaded:.2f} ms a step on two threads")


def ranks():
    def flight(name, steps, threads=1):
        flags = f"--horizon 5 --seed 1 --quiet --overwrite --threads {threads} --steps {steps}"
        start = FOLDER / "flocks/n200.txt"
        return [*HPCSWARM, "flock", *flags.split(), "--start", start, "--out", name]

    def together(*commands):
        for process in [subprocess.Popen(c, stdout=subprocess.DEVNULL) for c in commands]:
            assert process.wait() == 0

    ways = {
        "two independent processes": lambda n: together(flight("a.h5", n), flight("b.h5", n)),
        "two ranks": lambda n: together([MPIEXEC, "-n", "2", *flight("a.h5", n)]),
        "two threads": lambda n: together(flight("a.h5", n, threads=2)),
    }
    rates = {}
    for name, way in ways.items():
        start_up, whole = (
            min(seconds(lambda n=n, w=way: w(n)) for _ in range(2)) for n in (1, 151)
        )
        rates[name] = 150 / (whole - start_up) * (1 if rates else 2)
        part = rates[name] / next(iter(rates.values()))
        print(f"200 agents, horizon 5, {name}: {rates[name]:.1f} steps/s ({part:.0%})")


def size():
    state = settled(500)
    width, height = np.ptp(state[:, :2], axis=0)
    tiled = np.concatenate(
        [state + np.array([k % 2 * width, k // 2 * height, 0]) for k in range(10)]
    )
    small, large = (fastest(scoring(s, horizon=4)) / len(s) ** 2 / 395 for s in (state, tiled))
    print(f"a pose-agent pair: {small * 1e9:.2f} ns at 500 agents, {large * 1e9:.2f} ns at 5,000")
    for flags in (
        "--agents 5000 --horizon 6 --steps 1",
        "--agents 5000 --horizon 5 --steps 1 --score continuous",
        "--horizon 1 --steps 10000",
        "--horizon 1 --steps 100000",
    ):
        command = [*HPCSWARM, "flock", "--threads=1", "--quiet", "--overwrite", *flags.split()]
        print(f"{flags}: {peak_memory(command) / 1e6:.0f} MB")


def start():
    def command(*words, **environment):
        options = {"check": True, "capture_output": True, "env": os.environ | environment}
        return lambda: subprocess.run([*HPCSWARM, *words], **options)

    step = ("flock", "--steps=1", "--overwrite")
    print(f"--help: {fastest(command('--help')):.2f} s")
    print(f"a cached run of one step: {fastest(command(*step)):.2f} s")
    print(f"the first run: {seconds(command(*step, NUMBA_CACHE_DIR='empty')):.1f} s")


if __name__ == "__main__":
    print(f"{compiler.processor()}, {compiler.vector_bits()}-bit vectors")
    hpcswarm.run(Flock(), steps=1)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for part in (kernel, run, ranks, size, start):
            if part.__name__ in (sys.argv[2:] or [part.__name__]):
                part()
