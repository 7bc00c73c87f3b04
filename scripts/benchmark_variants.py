"""Time each variant of the flock beside the base model, per pair of a pose and another agent.

Usage: python scripts/benchmark_variants.py [AGENTS HORIZON]...

Each variant decides in a flock that has flown for 30 steps under its own rules. Only poses that
survive are counted, since only they are looked from. Times include the prediction.
"""

import sys
import time

import numpy as np

import hpcswarm
from hpcswarm import Flock
from hpcswarm.flock import flight
from hpcswarm.flock.actions import batches
from hpcswarm.flock.decisions import surroundings
from hpcswarm.flock.kernel import list_futures
from hpcswarm.flock.predictors import predict
from hpcswarm.parallel.serial import alone

VARIANTS = (
    {},
    {"predictor": "order"},
    {"predictor": "topological"},
    {"predictor": "turning"},
    {"predictor": "network"},
    {"blind_spot": 64},
    {"blind_spot": 350},
    {"blind_spot": 210, "blind_sensors": "rescaled"},
    {"actions": "sampled"},
    {"actions": "sampled", "samples": 20, "roll_outs": 10},
    {"actions": f"{__file__}:nine_moves"},
    {"elongation": 3},
    {"elongation": 3, "long_axis": "across"},
    {"elongation": 10},
    {"elongation": 20, "long_axis": "across"},
    {"elongation": 3, "blind_spot": 64, "actions": "sampled", "predictor": "topological"},
)


def nine_moves(rules):
    return [(turn, distance) for turn in (-15, 0, 15) for distance in (8, 10, 12)]


def pairs(flock, state):
    seen = surroundings(state["position"], state["heading"], flock, predict(flock, state, 1, 1))
    agents, poses = np.arange(flock.agents), 0
    for rows, _, graphs, columns in batches(flock, agents, 1, 1):
        for row, agent in enumerate(agents[rows]):
            poses += len(list_futures(agent, row, graphs, columns, *seen)[0])
    return poses * (flock.agents - 1)


def step_time(flock, state):
    times = []
    while len(times) < 3 or sum(times) < 0.15:
        began = time.process_time()
        flight.scores_at(flock, state, 1, 1, alone)
        times.append(time.process_time() - began)
    return min(times)


def compare(agents, horizon):
    print(f"{agents} agents, horizon {horizon}: ns per pair, and as a multiple of the base model's")
    print(f"{'count':>11} {'continuous':>11} {'entropy':>11}  ms a step")
    base = {}
    for variant in VARIANTS:
        flock = Flock(agents=agents, horizon=horizon, **variant)
        flown = flock.replace(horizon=min(horizon, 4))
        state = hpcswarm.run(flown, steps=30, every=30, seed=1, threads=1).state
        count = pairs(flock, state)
        for score in ("count", "continuous", "entropy"):
            cost = step_time(flock.replace(score=score), state) / count
            print(f"{cost * 1e9:5.2f} {cost / base.setdefault(score, cost):5.2f}", end=" ")
        name = ", ".join(f"{key} {str(value).split(':')[-1]}" for key, value in variant.items())
        print(f"{step_time(flock, state) * 1e3:7.1f}    {name or 'base'}", flush=True)


if __name__ == "__main__":
    sizes = [int(word) for word in sys.argv[1:]] or [50, 4, 200, 4]
    for agents, horizon in zip(sizes[::2], sizes[1::2], strict=True):
        compare(agents, horizon)
