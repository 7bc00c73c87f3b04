"""What a second core gives one run, and what caps the gain from any number."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

import hpcswarm
from benchmarks.particles import NOISE, mixture
from benchmarks.tables import Table, at_least, duration, number
from benchmarks.timing import fresh_seed, on_ranks, seconds
from hpcswarm import Flock, Vicsek
from hpcswarm.model import Model
from hpcswarm.numerics.arrays import Array

CORES = Table(
    "cores", "Run", "A step on one core", "Two runs at once", "Two threads", "Two ranks", "Cap"
)

_RUNS: dict[str, tuple[Model, int]] = {
    "Flock, 50": (Flock(), 100),
    "Flock, 200 at horizon 5": (Flock(agents=200, horizon=5), 10),
    "Flock in space, 200": (Flock(agents=200, dim=3), 6),
    "The mixture, 5,000": (mixture(5000), 200),
    "The mixture, 35,000": (mixture(35_000), 15),
    **{
        f"Vicsek, {rule}, 100,000": (
            Vicsek(agents=10**5, neighbours=rule, vectorial_noise=NOISE),
            steps,
        )
        for rule, steps in (("metric", 60), ("nearest", 12), ("voronoi", 6))
    },
}
_WARMING = 3
# Within the noise of timing, another core must never slow a run.
_NO_LOSS = 0.9


@CORES.cases("{}", *zip(_RUNS))
def _gains(name: str) -> list[str]:
    seed = fresh_seed()
    one, threads = (_step(name, seed, None, threads) for threads in (1, 2))
    apart, ranks = on_ranks(2, apart_and_together, name, seed)
    gains = (at_least(one / step, _NO_LOSS) for step in (threads, ranks))
    return [duration(one), number(2 * one / apart), *gains, number(1 / _serial_part(name, seed))]


def apart_and_together(comm: Any, name: str, seed: int) -> tuple[float, float]:
    """A step's time while each rank has a run of its own, and while they share one."""
    return _step(name, seed, comm.Split(comm.rank), 1), _step(name, seed, comm, 1)


def _step(name: str, seed: int, comm: Any, threads: int) -> float:
    (model, steps), times = _RUNS[name], []

    def note(*_: object) -> None:
        times.append(time.perf_counter())

    hpcswarm.run(
        model,
        steps=_WARMING + steps,
        every=10**9,
        seed=seed,
        comm=comm,
        threads=threads,
        progress=note,
    )
    return (times[-1] - times[_WARMING]) / steps if times else 0.0


def _serial_part(name: str, seed: int) -> float:
    """The part of a step that rank 0 cannot hand out, before any messages."""
    model, steps = _RUNS[name]
    state, shared = model.first_state(seed, None), 0.0

    def spread(work: Callable[..., Array], count: int, /, *arguments: Any) -> Array:
        nonlocal shared
        shared -= time.process_time()
        rows = work(np.arange(count), *arguments)
        shared += time.process_time()
        return rows

    def advance() -> None:
        nonlocal state
        for step in range(1, steps // 3 + 1):
            state = model.step(state, step, seed, spread)
            if model.quick_measures:
                model.measure(state)

    whole = seconds(advance, time.process_time)
    return 1 - shared / whole
