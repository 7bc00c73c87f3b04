"""The flock's decisions, its variants and its mimic."""

import functools
from typing import Any

import numpy as np

import hpcswarm
from benchmarks import yardstick
from benchmarks.tables import Table, at_least, at_most, duration, number
from benchmarks.timing import fresh_seed, least_cpu
from hpcswarm import Flock
from hpcswarm.flock import flight, mimic, scores
from hpcswarm.flock.actions import batches
from hpcswarm.flock.decisions import surroundings
from hpcswarm.flock.kernel import list_futures
from hpcswarm.flock.predictors import predict
from hpcswarm.flock.steering import Planner, Pose, read_walls
from hpcswarm.model import State
from hpcswarm.parallel.serial import alone

_SCORES = ("count", "continuous", "entropy")
# Ten multiplications, at the 16 a cycle and 3.2 GHz of a Zen 3 core.
_LEAST_SECONDS_A_PAIR = 10 / (16 * 3.2e9)

FLOCK = Table(
    "flock",
    "Agents, horizon",
    "`count`",
    "Times the yardstick",
    "Times the best C++",
    "Of the arithmetic limit",
    "`continuous` over `count`",
    "`entropy` over `count`",
)
SPACE = Table("space", "Score", "Time", "Yardsticks of 50 agents")
VARIANTS = Table("variants", "Variant", *(f"`{score}`" for score in _SCORES))
FLIGHT = Table("flight", "Task", "Time")


# The last number is the speed of the best published C++, in yardsticks.
@FLOCK.cases("{}, {}", (50, 4, 2.9), (50, 5, 4.9), (200, 5, 8.3), (500, 6, 21.7))
def _decisions(agents: int, horizon: int, compiled: float) -> list[str]:
    state, unit = yardstick.settled(agents), yardstick.step_seconds(agents, horizon)
    scoring = functools.partial(scores, state[:, :2], state[:, 2], horizon=horizon, threads=1)
    count, *others = least_cpu(*(functools.partial(scoring, score=score) for score in _SCORES))
    speed, costs = unit / count, (at_most(other / count, 2) for other in others)
    snapshot = {"position": state[:, :2].copy(), "heading": state[:, 2].copy()}
    pairs = _surviving_poses(Flock(agents=agents, horizon=horizon), snapshot) * (agents - 1)
    of_limit = f"{pairs * _LEAST_SECONDS_A_PAIR / count:.0%}"
    return [duration(count), number(speed), at_least(speed / compiled, 20), of_limit, *costs]


@SPACE.cases("`{}`", *zip(_SCORES))
def _in_space(score: str) -> list[str]:
    unit, flock = yardstick.step_seconds(), Flock(agents=200, dim=3, score=score)
    state = _flown(flock, 50)
    [time] = least_cpu(lambda: flock.measure(flock.step(state, 51, fresh_seed(), alone)))
    return [duration(time), at_most(time / unit, 1.5)]


@VARIANTS.cases(
    "{}",
    *(
        (f"`predictor={name}`", {"predictor": name})
        for name in ("order", "topological", "turning", "network")
    ),
    ("A blind spot of 64°", {"blind_spot": 64}),
    ("A blind spot of 350°", {"blind_spot": 350}),
    ("Sampled actions", {"actions": "sampled"}),
    ("Ellipses of elongation 3", {"elongation": 3}),
    ("An elongation of 20, across the heading", {"elongation": 20, "long_axis": "across"}),
)
def _variant(_: str, rules: dict[str, Any]) -> list[str]:
    flocks = [Flock(agents=100, **rules), Flock(agents=100)]
    states = [_flown(flock) for flock in flocks]
    poses = [_surviving_poses(*pair) for pair in zip(flocks, states, strict=True)]
    cells = []
    for score in _SCORES:
        steps = [
            functools.partial(flight.scores_at, flock.replace(score=score), state, 1, 1, alone)
            for flock, state in zip(flocks, states, strict=True)
        ]
        own, base = np.divide(least_cpu(*steps, budget=0.05), poses)
        cells.append(at_most(own / base, 3))
    return cells


@functools.cache
def _flown(flock: Flock, steps: int = 30) -> State:
    return hpcswarm.run(flock, steps=steps, every=steps, seed=fresh_seed(), threads=1).state


def _surviving_poses(flock: Flock, state: State) -> int:
    snapshot = state["position"], state["heading"]
    seen = surroundings(*snapshot, flock, predict(flock, state, 1, 1), np.empty((0, 4)))
    agents, poses = np.arange(flock.agents), 0
    for rows, _, graphs, columns in batches(flock, agents, state["heading"], 1, 1):
        for row, agent in enumerate(agents[rows]):
            poses += len(list_futures(agent, row, graphs, columns, *seen)[0])
    return poses


@FLIGHT.cases(
    "A step of 50 agents {}, measured and written",
    ("by the default rules", {}),
    ("on the network alone", {"decide": "network"}),
    ("in the maze", {"walls": "maze"}),
    ("with two predators", {"predators": 2, "attack_step": 1}),
    ("in an arena, with an obstacle", {"arena": 300, "obstacles": "150,0,30"}),
    ("with leaders and noise", {"leaders": 0.1, "noise": 3, "prediction_error": 3}),
    ("in space", {"dim": 3}),
)
def _whole_step(_: str, rules: dict[str, Any]) -> list[str]:
    steps = 20 if "dim" in rules else 200
    run = functools.partial(
        hpcswarm.run, Flock(**rules), steps=steps, out="a.h5", overwrite=True, threads=1
    )
    return [duration(least_cpu(lambda: run(seed=fresh_seed()))[0] / steps)]


@FLIGHT.cases("The decisions per pair of agents, among {:,} at horizon 3", (500,), (5000,))
def _pairs(agents: int) -> list[str]:
    settled = yardstick.settled(500)
    width, height = np.ptp(settled[:, :2], axis=0)
    state = np.concatenate(
        [settled + np.array([k % 2 * width, k // 2 * height, 0]) for k in range(agents // 500)]
    )
    [time] = least_cpu(lambda: scores(state[:, :2], state[:, 2], horizon=3, threads=1))
    return [duration(time / agents**2)]


@FLIGHT.cases("100 meta-steps through the maze, looking 20 ahead")
def _plan() -> list[str]:
    def route() -> object:
        return Planner(read_walls("maze"), Pose.of(0, 0, 0), Flock(walls="maze"), 100).route(
            0, 1000
        )

    return [duration(*least_cpu(route))]


@FLIGHT.cases("A sample for the mimic: to gather it, and to learn from it once")
def _lessons() -> list[str]:
    runs, steps, seed = 2, 100, fresh_seed()
    gather = functools.partial(mimic.gather, Flock(), runs=runs, steps=steps, seed=seed, threads=1)
    many = (samples := gather())._replace(runs=10 * samples.runs)
    gathering, training = least_cpu(gather, lambda: mimic.train(many, epochs=1, seed=seed))
    count = runs * steps * Flock().agents
    # A tenth of the runs is held out.
    return [f"{duration(gathering / count)}, and {duration(training / count / 9)}"]
