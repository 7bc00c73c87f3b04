"""A toy model for the engine's tests, and ways to start real processes."""

import contextlib
import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import h5py
import numpy as np

from hpcswarm.model import Model
from hpcswarm.parallel.launch import own_mpiexec

ROOT = Path(__file__).parents[1]
HPCSWARM = [sys.executable, "-m", "hpcswarm"]
MPIEXEC = os.environ.get("MPIEXEC") or own_mpiexec() or "mpiexec"
SMALL = ["--agents=12", "--horizon=2", "--noise=3", "--seed=5"]


def _kicks(agents, toy, seed, step):
    if step == toy.fails_at and toy.agents - 1 in agents:
        raise ArithmeticError("the toy broke")
    time.sleep(toy.pause * len(agents))
    return np.array([np.random.default_rng([seed, step, k]).normal(size=3) for k in agents])


class Toy(Model):
    """Random walkers of two species in a periodic cube. One more appears at each step."""

    name = "toy"
    recorded = ("position", "species", "present")
    measures = ("height",)

    agents: int = 4
    stride: float = 1.0
    pause: float = 0.0
    fails_at: int = -1

    def first_state(self, seed, start):
        index = np.arange(self.agents)
        return {"position": np.zeros((self.agents, 3)), "species": index % 2, "present": index < 1}

    def step(self, state, step, seed, spread):
        kicks = spread(_kicks, self.agents, self, seed, step)
        position = (state["position"] + self.stride * kicks) % 10
        return state | {"position": position, "present": np.arange(self.agents) <= step}

    def measure(self, state):
        return (state["position"][:, 2].mean(),)

    def work(self):
        return self.agents

    def memory(self):
        return 100 * self.agents

    def link_distance(self):
        return 1.0

    def periodic_box(self):
        return (10.0, 10.0, 10.0)


def on_ranks(ranks, command):
    return [MPIEXEC, "-n", str(ranks), *command] if ranks else command


def script(code):
    Path("script.py").write_text(textwrap.dedent(code))
    return [sys.executable, "script.py"]


def call(command, status=0, timeout=120, **environment):
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=timeout, env=os.environ | environment
    )
    assert status is None or done.returncode == status, done.stdout + done.stderr
    return done


@contextlib.contextmanager
def running(command):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        try:
            yield process
        finally:
            process.terminate()


def wait_for(condition, seconds=60, nap=0.005):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(nap)


def checkpoints(out):
    return sorted(Path(f"{out}.parts").glob("[0-9]*.npz"))


def contents(path):
    """Every dataset of a file, bit for bit."""
    found = {}

    def note(name, item):
        if isinstance(item, h5py.Dataset):
            data = item[...]
            found[name] = data.tolist() if data.dtype == object else (data.shape, data.tobytes())

    with h5py.File(path) as file:
        file.visititems(note)
    assert found
    return found
