"""Time the Vicsek model beside pyvicsek and scipy, on two cores, and weigh a million particles."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy import spatial
from timing import HPCSWARM, MPIEXEC, peak_memory
from vicsek.models.particle import Particle
from vicsek.models.vicsek import Vicsek as Peer

import hpcswarm
from hpcswarm.particles.vicsek import Vicsek

NOISE, ROUNDS = 0.5, 5

_ON_RANKS = """
import sys, time, hpcswarm
from mpi4py import MPI
from hpcswarm.particles.vicsek import Vicsek
rule, (agents, steps, threads) = sys.argv[1], map(int, sys.argv[2:])
model, times = Vicsek(agents=agents, neighbours=rule, vectorial_noise=0.5), []
note = lambda *_: times.append(time.perf_counter())
options = dict(every=10**9, seed=1, threads=threads, comm=MPI.COMM_WORLD, progress=note)
hpcswarm.run(model, steps=steps + 3, **options)
if times:
    print((times[-1] - times[3]) / steps)
"""


def cpu_seconds(action):
    began = time.process_time()
    action()
    return time.process_time() - began


def run(model, steps, start=None):
    return hpcswarm.run(model, steps=steps, every=10**9, seed=1, start=start, threads=1)


def rate(model, steps, start):
    """Million particle-steps per CPU second, through `hpcswarm.run`."""
    return model.count * steps / cpu_seconds(lambda: run(model, steps, start)) / 1e6


def beside_the_peer(agents, settling, dim=2):
    """Both go on from one state, in turns. Settled particles cluster, and have more neighbours."""
    model = Vicsek(agents=agents, dim=dim, vectorial_noise=NOISE)
    start, steps = run(model, settling).state, max(2, 200_000 // agents)
    pairs = zip(start["position"], start["velocity"], strict=True)
    particles = [Particle(position, velocity, name="", type="") for position, velocity in pairs]
    peer = Peer(model.side, particles, 1.0, model.speed, NOISE, seed=1)
    peer.step()
    ours, theirs = [], []
    for _ in range(ROUNDS):
        peer.positions, peer.velocities = start["position"], start["velocity"]
        seconds = cpu_seconds(lambda: [peer.step() for _ in range(steps)])
        theirs.append(agents * steps / seconds / 1e6)
        ours.append(rate(model, 15 * steps, start))
    ours, theirs = np.median(ours), np.median(theirs)
    case = f"{dim}D {agents:>7} after {settling:>3} steps"
    print(f"  {case}: {ours:5.1f} and {theirs:4.2f}, {ours / theirs:4.1f} times")


def beside_scipy(rule, agents):
    """Our whole step against scipy's search alone. Its triangulation knows no box."""
    boundary = "open" if rule == "voronoi" else "periodic"
    model = Vicsek(agents=agents, neighbours=rule, boundary=boundary, vectorial_noise=NOISE)
    start, steps = run(model, 40).state, 20_000 // agents
    points = start["position"]

    def search():
        if rule == "voronoi":
            return spatial.Delaunay(points).vertex_neighbor_vertices
        return spatial.cKDTree(points, boxsize=model.side).query(points, model.nearest + 1)

    ours, theirs = [], []
    for _ in range(ROUNDS):
        theirs.append(agents * steps / cpu_seconds(lambda: [search() for _ in range(steps)]) / 1e6)
        ours.append(rate(model, 5 * steps, start))
    ours, theirs = np.median(ours), np.median(theirs)
    print(f"  {rule:<8}{agents:>7}: {ours:5.2f} and {theirs:4.2f}, {ours / theirs:4.1f} times")


def step_seconds(rule, agents, steps, ranks, threads):
    command = [MPIEXEC, "-n", str(ranks), sys.executable, "-c", _ON_RANKS, rule]
    return float(subprocess.check_output([*command, *map(str, (agents, steps, threads))]))


def serial_part(rule, agents=100_000):
    """The part of a step that one rank does alone. Its inverse bounds the gain from any cores."""
    model, shared = Vicsek(agents=agents, neighbours=rule, vectorial_noise=NOISE), []

    def spread(work, count, *arguments):
        began, rows = time.process_time(), work(np.arange(count), *arguments)
        shared.append(time.process_time() - began)
        return rows

    state = run(model, 2).state
    whole = cpu_seconds(lambda: [model.measure(model.step(state, 1, 1, spread)) for _ in range(5)])
    return 1 - sum(shared) / whole


def main(parts):
    if "peer" in parts:
        print("Million particle-steps per CPU second, here and in pyvicsek")
        for case in [
            (400, 300),
            (10**4, 0),
            (10**4, 300),
            (10**5, 0),
            (10**5, 300),
            (10**4, 100, 3),
        ]:
            beside_the_peer(*case)
    if "scipy" in parts:
        print("The same here and in scipy")
        for rule in ("nearest", "voronoi"):
            for agents in (400, 10**4):
                beside_scipy(rule, agents)
    if "rules" in parts:
        print("The same for other cases, from a random start")
        for agents, steps, options in [
            (10**6, 20, {}),
            (10**4, 300, {"boundary": "open"}),
            (10**4, 50, {"neighbours": "nearest", "dim": 3}),
            (10**4, 30, {"neighbours": "voronoi"}),
        ]:
            model = Vicsek(agents=agents, vectorial_noise=NOISE, **options)
            run(model, 1)
            print(f"  {agents:>7} {options}: {rate(model, steps, None):.1f}")
    if "memory" in parts:
        with tempfile.TemporaryDirectory() as folder:
            flags = ["--agents=1e6", "--steps=20", "--every=10", "--threads=1", "--quiet"]
            peak = peak_memory([*HPCSWARM, "vicsek", *flags, f"--out={Path(folder, 'a.h5')}"])
        print(f"A million particles into a file: {peak / 1e6:.0f} MB")
    if "serial" in parts:
        print("The serial part of a step of 100,000 particles")
        for rule in ("metric", "nearest", "voronoi"):
            print(f"  {rule:<8} {serial_part(rule):.0%}")
    if "ranks" in parts:
        print("Milliseconds a step on one core, and the speed-up on two threads and on two ranks")
        for rule, work in (("metric", 2e7), ("nearest", 2e6), ("voronoi", 6e5)):
            for agents in (2000, 10**5):
                steps = int(work / agents)
                one, *two = (
                    step_seconds(rule, agents, steps, *team) for team in ((1, 1), (1, 2), (2, 1))
                )
                gains = ", ".join(f"{one / seconds:.2f}" for seconds in two)
                print(f"  {rule:<8}{agents:>7}: {1e3 * one:7.3f}, {gains}")


if __name__ == "__main__":
    main(sys.argv[1:] or ["peer", "scipy", "rules", "memory", "serial", "ranks"])
