"""Time Swarm Chemistry beside Sayama's Java, as swarms grow, and on ranks and threads.

Arguments: any of java, growth, command, serial and ranks, and --yardstick=SECONDS for this machine.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from timing import HPCSWARM, MPIEXEC, peak_memory, seconds

import hpcswarm
from hpcswarm import Chemistry

# Million particle-steps per second in 2D, on a core where the flock's yardstick takes 0.13 s.
JAVA = {350: 0.77, 5000: 0.076}
# At this density, yellows in the plane neither spread nor shrink.
SETTLED_SIDE = 155

_ON_RANKS = """
import sys, time, hpcswarm
from mpi4py import MPI
from benchmark_chemistry import cell
particles, steps, threads = map(int, sys.argv[1:])
times = []
note = lambda *_: times.append(time.perf_counter())
options = dict(every=10**9, seed=1, threads=threads, comm=MPI.COMM_WORLD, progress=note)
hpcswarm.run(cell(particles, 2), steps=steps + 3, **options)
if times:
    print((times[-1] - times[3]) / steps)
"""


def cell(particles, dim, reds=1 / 7, side=100):
    """The thesis's mixture, as dense at the start as 350 particles within `side`."""
    count, side = round(reds * particles), side * (particles / 350) ** (1 / dim)
    return Chemistry(dim=dim, side=side, count_1=particles - count, count_2=count)


def rate(model, steps, start=None, rounds=3):
    """Million particle-steps per CPU second through `hpcswarm.run`, with measures and verdict."""
    best = np.inf
    for _ in range(rounds):
        began = time.process_time()
        hpcswarm.run(model, steps=steps, every=100, seed=1, start=start, threads=1)
        best = min(best, time.process_time() - began)
    return model.particles * steps / best / 1e6


def with_escapees(model):
    """A start from which one particle in a hundred has strayed very far."""
    state = model.first_state(1, None)
    state["position"][::100] *= 1e7
    return state


def serial_share(model, steps):
    """The share of a step's CPU time that rank 0 cannot hand out, before any messages."""
    shared, state = 0.0, model.first_state(1, None)

    def timed(work, count, *arguments):
        nonlocal shared
        shared -= time.process_time()
        rows = work(np.arange(count), *arguments)
        shared += time.process_time()
        return rows

    began = time.process_time()
    for step in range(1, steps + 1):
        state = model.step(state, step, 1, timed)
        model.measure(state)
    return 1 - shared / (time.process_time() - began)


def step_seconds(particles, steps, ranks, threads):
    command = [MPIEXEC, "-n", str(ranks), sys.executable, "-c", _ON_RANKS]
    arguments = map(str, (particles, steps, threads))
    return float(subprocess.check_output([*command, *arguments], cwd=Path(__file__).parent))


def main(parts, yardstick):
    for particles in JAVA:
        rate(cell(particles, 2), 11, rounds=1)
    if "java" in parts:
        print(f"Million particle-steps per CPU second, and times Java at yardstick {yardstick}")
        for particles, steps in ((350, 10_000), (5000, 500)):
            flat, solid = (rate(cell(particles, dim), steps) for dim in (2, 3))
            times = flat / (JAVA[particles] * 0.13 / yardstick)
            print(f"  {particles:>6}: 2D {flat:.2f} ({times:.1f} times), 3D {solid:.2f}")
        for name in ("blobs", "jelly-fish"):
            print(f"  {name} in 2D: {rate(Chemistry(recipe=name, dim=2), 2000):.2f}")
    if "growth" in parts:
        print("The same at a fixed density: yellows, yellows with escapees, and the mixture, in 2D")
        for particles in (3500, 35_000, 350_000):
            yellows, steps = cell(particles, 2, 0, SETTLED_SIDE), 700_000 // particles + 8
            strayed = rate(yellows.replace(side=None), steps, with_escapees(yellows), 1)
            mixed = rate(cell(particles, 2, side=SETTLED_SIDE), steps // 3, rounds=1)
            alone = rate(yellows, steps, rounds=1)
            print(f"  {particles:>7}: {alone:.2f}, {strayed:.2f}, {mixed:.2f}")
    if "command" in parts:
        print("Whole commands in 3D, with their files")
        large = ["--set=count_1=30000", "--set=count_2=5000", "--side=464"]
        for flags in (
            [],
            ["--steps=20", "--every=10", *large],
            ["red", "--set=count_1=35000", "--steps=5"],
        ):
            with tempfile.TemporaryDirectory() as folder:
                options = ["--seed=1", "--threads=1", "--quiet", f"--out={Path(folder, 'a.h5')}"]
                peaks, command = [], [*HPCSWARM, "chemistry", *flags, *options]
                took = seconds(lambda: peaks.append(peak_memory(command)))  # noqa: B023
            print(f"  chemistry {' '.join(flags)}: {took:.1f} s, {peaks[0] / 1e6:.0f} MB")
    if "serial" in parts:
        print("Rank 0's own share of a step in 2D and 3D, which bounds the speed-up at 1/share")
        for particles, reds in ((5000, 1 / 7), (35_000, 1 / 7), (35_000, 0)):
            models = (cell(particles, dim, reds) for dim in (2, 3))
            flat, solid = (serial_share(model, 350_000 // particles) for model in models)
            print(f"  {particles:>6}, {reds:3.0%} red: {flat:.0%}, {solid:.0%}")
    if "ranks" in parts:
        print(
            "Milliseconds a step in 2D on one core, and the speed-up on two threads and two ranks"
        )
        for particles, steps in ((1500, 1000), (5000, 300), (35_000, 20)):
            one, *two = (step_seconds(particles, steps, *team) for team in ((1, 1), (1, 2), (2, 1)))
            gains = ", ".join(f"{one / taken:.2f}" for taken in two)
            print(f"  {particles:>6}: {1e3 * one:6.2f}, {gains}")


if __name__ == "__main__":
    given = dict(word.partition("=")[::2] for word in sys.argv[1:])
    yardstick = float(given.pop("--yardstick", 0.13))
    main(list(given) or ["java", "growth", "command", "serial", "ranks"], yardstick)
