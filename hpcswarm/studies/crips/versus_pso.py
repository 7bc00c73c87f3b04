"""CriPS against plain PSO on five classic functions (tables 4.1 and 4.2).

On Ackley, CriPS does better than published, which changes signs here and in table 4.6. Two
published signs do not follow from the thesis's own numbers: against PSO(0.815, 1, 1), Ackley's 0
has t = 3.2 and Griewank's + has t = 1.2.
"""

from hpcswarm.studies.claims import Finding
from hpcswarm.studies.crips import _panels
from hpcswarm.studies.crips._statistics import Summary, same_mean, welch
from hpcswarm.studies.crips._swarms import BRATTON_KENNEDY, swarms
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.sizes import Size

SIZE = Size(0.3, "30 runs of 10,000 iterations", "default")

RUNS = 30
NAMES = ("PSO(0.7, 2, 2)", "PSO(0.815, 1, 1)", "CriPS")
SWARMS = {
    "method": ["pso", "pso", "crips"],
    "omega": [0.7, 0.815, 0.815],
    "alpha1": [2, 1, 1],
    "alpha2": [2, 1, 1],
}
# Each swarm's mean error and its deviation, and whether CriPS beats each PSO.
PUBLISHED: dict[str, tuple[list[tuple[float, float]], str]] = {
    "sphere": ([(7111, 12444), (0.00031, 0.00016), (0.00044, 0.0011)], "+0"),
    "schwefel": ([(5061, 1411), (4072, 253), (2884, 522.1)], "++"),
    "rastrigin": ([(204.31, 67.53), (185.33, 37.168), (34.07, 23.1707)], "++"),
    "ackley": ([(20.23, 0.6614), (19.794, 0.0585), (19.6452, 0.2503)], "+0"),
    "griewank": ([(94.08, 181.1), (1.262, 5.6732), (0.02486, 0.0288)], "++"),
}


def run(lab: Lab) -> list[Finding]:
    functions = {"objective": list(PUBLISHED), **BRATTON_KENNEDY}
    errors = swarms(lab, "errors", RUNS, functions, SWARMS)["cost"]
    panels = lab.figure("errors", 13, 4).subplots(1, len(PUBLISHED))
    means, tests = [], []
    for (function, (cells, signs)), ours, axes in zip(
        PUBLISHED.items(), errors, panels, strict=True
    ):
        for name, cell, runs in zip(NAMES, cells, ours, strict=True):
            text = f"Table 4.1, {function}, {name}, mean error"
            means.append(same_mean(text, Summary(*cell, RUNS), runs))
        for name, sign, runs in zip(NAMES, signs, ours, strict=False):
            text = f"Table 4.2, {function}, CriPS against {name}"
            tests.append(welch(text, sign, Summary.of(runs), Summary.of(ours[-1])))
        labels = [name.replace("(", "\n(").replace(" ", "") for name in NAMES]
        published = {label: mean for label, (mean, _) in zip(labels, cells, strict=True)}
        _panels.compare(axes, published, dict(zip(labels, ours, strict=True)))
        axes.set_title(function)
    panels[0].set_ylabel(_panels.ERROR)
    _panels.legend(panels[0])
    return means + tests
