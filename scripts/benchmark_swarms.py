"""Time measuring and showing a swarm.

Usage: python scripts/benchmark_swarms.py [movie] [table] [stream]

`stream` writes a trajectory of 10,000 agents and 10,000 frames, and needs 10 GB of disk.
"""

import os
import subprocess
import sys
import tempfile

import numpy as np
from timing import HPCSWARM, peak_memory, seconds

import hpcswarm


class Drifting(hpcswarm.Flock):
    """A flock that only flies straight on, to make large files quickly."""

    def step(self, state, step, seed, spread):
        return state | {"position": state["position"] + state["velocity"] / 1000}

    def measure(self, state):
        return (0.0,) * len(self.measures)


def command(*words):
    return lambda: subprocess.run([*HPCSWARM, *words], check=True, capture_output=True)


def movie():
    hpcswarm.run(hpcswarm.Flock(agents=500, horizon=1, turn=1), steps=999, out="a.h5")
    command("movie", "a.h5", "--every=500", "--out=warm.mp4")()
    for out in ("a.mp4", "a.gif"):
        wall = seconds(command("movie", "a.h5", f"--out={out}"))
        print(f"{out}, 1,000 frames of 500 agents: {wall:.1f} s")


def table():
    hpcswarm.export(np.random.default_rng(1).random((10_000, 100, 2)), "a.csv")
    print(
        f"reading a table of a million rows: {seconds(lambda: hpcswarm.open_tracks('a.csv')):.1f} s"
    )


def stream():
    hpcswarm.run(Drifting(agents=10_000), steps=9999, seed=1, out="b.h5")
    for flags in ("--only=order,milling --every=4", "--every=500"):
        peak = []
        words = [*HPCSWARM, "measure", "b.h5", "--settle=0", "--quiet", *flags.split()]
        wall = seconds(lambda found=peak, w=words: found.append(peak_memory(w)))
        print(f"measure {flags}: {wall:.0f} s, {peak[0] / 1e6:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for part in (movie, table, stream):
            if part.__name__ in (sys.argv[1:] or [part.__name__]):
                part()
