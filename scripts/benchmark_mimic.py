"""What the mimic and steering cost, in CPU time on one thread."""

import time

import hpcswarm
from hpcswarm import Flock
from hpcswarm.flock import mimic
from hpcswarm.flock.steering import Planner, Pose, read_walls


def cpu_seconds(action):
    """The shorter of two calls, since the first may compile."""
    times = []
    for _ in range(2):
        began = time.process_time()
        action()
        times.append(time.process_time() - began)
    return min(times)


def step_time(flock):
    return cpu_seconds(lambda: hpcswarm.run(flock, steps=100, seed=1, threads=1)) / 100


def plan():
    Planner(read_walls("maze"), Pose.of(0, 0, 0), Flock(walls="maze"), 100).route(0, 1000)


def main():
    for rules in (
        {},
        {"decide": "network"},
        {"predictor": "network"},
        {"horizon": 5},
        {"walls": "maze"},
    ):
        print(f"a step and its measures, {rules}: {1e3 * step_time(Flock(**rules)):.2f} ms")
    samples = mimic.gather(Flock(), runs=2, seed=1, threads=1)
    seconds = cpu_seconds(lambda: mimic.gather(Flock(), runs=2, seed=1, threads=1))
    print(f"gathering a million samples: {seconds / 0.025:.0f} s")
    many = samples._replace(runs=10 * samples.runs)
    seconds = cpu_seconds(lambda: mimic.train(many, epochs=1, seed=1))
    print(f"an epoch of a million samples: {seconds / 0.225:.1f} s")
    print(f"100 meta-steps through the maze, looking 20 ahead: {cpu_seconds(plan):.2f} s")


if __name__ == "__main__":
    main()
