"""How the final errors of CriPS are distributed over runs (figures D.1 and D.2).

The thesis judges by eye whether a histogram looks normal. We use Shapiro and Wilk's W, which for 51
normal values lies above 0.954 in 95% of samples.

With σ as the box's diagonal (see `crips-cec2013`), 31 of 48 runs on F1 fell below 1e-8.
"""

import numpy as np
from scipy import stats

from hpcswarm.numerics.arrays import Floats
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.crips._panels import FLOOR
from hpcswarm.studies.crips._swarms import RUNS_ON_CEC, cec_protocol, swarms
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import bootstrapped
from hpcswarm.studies.sizes import Size
from hpcswarm.view.colours import BLUE

SIZE = Size(0.1, "51 runs", "default")

NUMBERS, NORMAL = [1, 28], 0.954

CLAIMS = [
    Claim("Figure D.1, F1, decades that the errors span: 'many'", 3, relation="above"),
    Claim("Figure D.1, F1, errors below 1e-8, of 51: 'on occasion'", 1, relation="above"),
    Claim("Figure D.1, F1, skewness of the errors: 'highly skewed'", 1, relation="above"),
    Claim("Figure D.1, F1, W of the logarithms less that of the errors", 0, relation="above"),
    Claim("Figure D.2, F28, W of the errors", NORMAL, relation="below"),
    Claim("Figure D.2, F28, W of their logarithms", NORMAL, relation="below"),
]


def _statistics(errors: Floats) -> Floats:
    sphere, logarithms = errors[0], np.log10(errors)
    plain, logged = np.array(stats.shapiro([errors, logarithms], axis=-1).statistic)
    shape = [np.ptp(logarithms[0]), RUNS_ON_CEC * np.mean(sphere < FLOOR), stats.skew(sphere)]
    return np.array([*shape, logged[0] - plain[0], plain[1], logged[1]])


def run(lab: Lab) -> list[Finding]:
    errors = swarms(lab, "errors", RUNS_ON_CEC, cec_protocol(NUMBERS, 10))["cost"]
    panels = lab.figure("distributions", 9, 5.5).subplots(len(NUMBERS), 2)
    for number, runs, (plain, logged) in zip(NUMBERS, errors, panels, strict=True):
        plain.hist(runs, 20, color=BLUE)
        plain.set(xlabel=f"final error on F{number}", ylabel="runs")
        logged.hist(np.log10(runs), 20, color=BLUE)
        logged.set(xlabel="its log10")
    return list(map(Finding, CLAIMS, bootstrapped(_statistics, errors)))
