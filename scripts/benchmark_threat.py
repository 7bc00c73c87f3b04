"""First passage beside PyDDM at an error of 1e-5, and the times of optima. About a minute."""

import logging
import math
import subprocess
import time

import numpy as np
import paranoid
import pyddm
from timing import HPCSWARM, MPIEXEC, fastest

from hpcswarm import threat

ERROR = 1e-5
CASES = {
    "4(1 - t)": (0.2, lambda t: 4 * (1 - t), 0.505562427981),
    "10 exp(-5t), with math.exp": (0.2, lambda t: 10 * math.exp(-5 * t), 0.266346564174),
    "3 sin 2 pi t": (0.5, lambda t: 3 * np.sin(2 * np.pi * t), 0.595415528242),
    "2 - 6t": (1.0, lambda t: 2 - 6 * t, 0.593870820011),
}


def least_cpu(action, calls):
    times = []
    for _ in range(calls):
        began = time.process_time()
        action()
        times.append(time.process_time() - began)
    return min(times)


def peer(x0, drift, half_width, cells, steps):
    """PyDDM's solver in C, with `cells` per tenth of a unit. Its second bound is far away."""

    class Drift(pyddm.Drift):
        name, required_parameters = "given", ()

        def get_drift(self, t, **_):
            return drift(t)

    model = pyddm.Model(
        drift=Drift(),
        noise=pyddm.NoiseConstant(noise=math.sqrt(2)),
        bound=pyddm.BoundConstant(B=half_width),
        IC=pyddm.ICPoint(x0=x0 - half_width),
        dx=0.1 / cells,
        dt=1 / steps,
        T_dur=1,
    )
    return lambda: model.solve_numerical_c().prob("error")


def tuned_peer(x0, drift):
    """The narrowest domain that will do, and the cheapest grid for an error a·dx² + b·dt."""
    wide = peer(x0, drift, 5, 5, 1000)()
    widths = np.arange(15, 51, 2) / 10
    width = next(w for w in widths if abs(peer(x0, drift, w, 5, 1000)() - wide) < ERROR / 20)
    by_space = abs(peer(x0, drift, width, 10, 1000)() - wide) * 4 / 3
    by_time = abs(peer(x0, drift, width, 5, 2000)() - wide) * 2
    cells = math.ceil(5 * math.sqrt(3 * by_space / ERROR))
    return peer(x0, drift, width, cells, math.ceil(1000 * 1.5 * by_time / ERROR))


def compare(name, x0, drift, exact):
    theirs = tuned_peer(x0, drift)

    def ours():
        return threat.capture_probability(x0, drift, tolerance=ERROR)

    slow, fast = least_cpu(theirs, 3), least_cpu(ours, 300)
    default = least_cpu(lambda: threat.capture_probability(x0, drift), 100)
    print(
        f"{name:<27} PyDDM {slow:.2f} s (off by {abs(theirs() - exact):.0e}), "
        f"ours {1e3 * fast:.2f} ms ({abs(ours() - exact):.0e}): {slow / fast:.0f} times; "
        f"{1e3 * default:.2f} ms at the default tolerance"
    )


def main():
    # Its run-time checks are optional, and it warns of coarse grids.
    paranoid.settings.Settings.set(enabled=False)
    logging.disable(logging.WARNING)
    for name, case in CASES.items():
        compare(name, *case)
    for x0 in (1e-6, 1e-4, 0.01, 0.2, 2):
        times = {
            alpha: least_cpu(lambda: threat.optimal_escape(x0, alpha), 3)  # noqa: B023
            for alpha in (1, 0.05, 1e-4, 1e-8)
        }
        shown = ", ".join(f"{1e3 * cpu:.0f} ms at alpha = {a:g}" for a, cpu in times.items())
        print(f"optimum from x0 = {x0:<8} {shown}")
    for rows in (1000, 10_000):
        noise = np.random.default_rng(0).normal(size=rows)
        table = threat.Table(np.linspace(0, 1, rows), 1 + noise)
        cpu = least_cpu(lambda: threat.capture_probability(0.2, table), 1)  # noqa: B023
        print(f"noisy table of {rows:<12} {cpu:.2f} s")

    command = [*HPCSWARM, "threat", "--x0=0.2", "--alpha=0.05", "--threads=1"]
    sampled = [*command, "--samples=2e6"]
    for name, words in {
        "the command": command,
        "with 2e6 particles": sampled,
        "and on 2 ranks": [MPIEXEC, "-n", "2", *sampled],
    }.items():
        wall = fastest(lambda: subprocess.run(words, check=True, capture_output=True))  # noqa: B023
        print(f"{name:<27} {wall:.2f} s")


if __name__ == "__main__":
    main()
