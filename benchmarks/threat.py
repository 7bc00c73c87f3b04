"""First passage beside PyDDM, each to an error of 1e-5, and the times of optimal escapes."""

import logging
import math
from collections.abc import Callable

import numpy as np

from benchmarks.tables import BESIDE, Table, alone, beside
from benchmarks.timing import least_cpu, race
from hpcswarm import threat

THREAT = Table("threat", "Task", *BESIDE)

_ERROR = 1e-5
Drift = Callable[[float], float]


@THREAT.cases("The optimum from x0 = {:g}, at the dearest α down to 10⁻⁸", (0.2,), (1e-6,))
def _optimum(x0: float) -> list[str]:
    calls = [
        lambda alpha=alpha: threat.optimal_escape(x0, alpha) for alpha in (1, 0.05, 1e-4, 1e-8)
    ]
    return alone(max(least_cpu(*calls, budget=0.1)), limit=0.1)


@THREAT.cases("Capture under the drift 4(1 − t), to the default tolerance")
def _by_default() -> list[str]:
    return alone(*least_cpu(lambda: threat.capture_probability(0.2, lambda t: 4 * (1 - t))))


@THREAT.cases("Capture under a noisy table of {:,} drifts", (1000,))
def _tabulated(rows: int) -> list[str]:
    table = threat.Table(np.linspace(0, 1, rows), np.random.default_rng().normal(1, 1, rows))
    return alone(*least_cpu(lambda: threat.capture_probability(0.2, table)))


@THREAT.cases(
    "Capture under {}, to 10⁻⁵",
    ("4(1 − t)", 0.2, lambda t: 4 * (1 - t), 0.505562427981),
    ("10 exp(−5t), a function of one number", 0.2, lambda t: 10 * math.exp(-5 * t), 0.266346564174),
    ("3 sin 2πt", 0.5, lambda t: 3 * np.sin(2 * np.pi * t), 0.595415528242),
)
def _capture(_: str, x0: float, drift: Drift, exact: float) -> list[str]:
    def ours() -> float:
        return threat.capture_probability(x0, drift, tolerance=_ERROR)

    np.testing.assert_allclose(ours(), exact, atol=_ERROR)
    return beside(*race(ours, {"PyDDM": _tuned_peer(x0, drift)}), target=1000)


def _tuned_peer(x0: float, drift: Drift) -> Callable[[], float]:
    """The narrowest domain that will do, and the cheapest grid for an error a·dx² + b·dt."""
    wide, widths = _peer(x0, drift, 5, 5, 1000)(), np.arange(15, 51, 2) / 10
    width = next(w for w in widths if abs(_peer(x0, drift, w, 5, 1000)() - wide) < _ERROR / 20)
    by_space = abs(_peer(x0, drift, width, 10, 1000)() - wide) * 4 / 3
    by_time = abs(_peer(x0, drift, width, 5, 2000)() - wide) * 2
    cells = math.ceil(5 * math.sqrt(3 * by_space / _ERROR))
    return _peer(x0, drift, width, cells, math.ceil(1000 * 1.5 * by_time / _ERROR))


def _peer(
    x0: float, drift: Drift, half_width: float, cells: int, steps: int
) -> Callable[[], float]:
    """PyDDM's solver in C, with `cells` per tenth of a unit. Its second bound is far away."""
    import paranoid
    import pyddm

    # Its run-time checks are optional, and it warns of coarse grids.
    paranoid.settings.Settings.set(enabled=False)
    logging.getLogger("pyddm").disabled = True

    class Given(pyddm.Drift):
        name, required_parameters = "given", ()

        def get_drift(self, t: float, **_: object) -> float:
            return drift(t)

    model = pyddm.Model(
        drift=Given(),
        noise=pyddm.NoiseConstant(noise=math.sqrt(2)),
        bound=pyddm.BoundConstant(B=half_width),
        IC=pyddm.ICPoint(x0=x0 - half_width),
        dx=0.1 / cells,
        dt=1 / steps,
        T_dur=1,
    )
    return lambda: model.solve_numerical_c().prob("error")
