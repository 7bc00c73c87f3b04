"""The spread of the mean speed marks changes of behaviour (§5.5, figure 5.21)."""

import numpy as np

from hpcswarm.engine.result import Run
from hpcswarm.numerics.arrays import Array, Floats
from hpcswarm.particles.chemistry import Chemistry, speed_spread
from hpcswarm.studies.claims import Claim, Finding, mean_of
from hpcswarm.studies.lab import Lab
from hpcswarm.view.colours import BLUE, GREY

RECIPES = ("red", "jelly-fish", "linear-oscillator", "cell-division")
SERIES = {"kl_divergence": "KL divergence", "density": "density", "mean_speed": "mean speed"}
WINDOW = 30


def series(run: Run) -> dict[str, Array]:
    """An observer: measures at every step."""
    return {f"{name}_series": run.measures[name] for name in SERIES}


def _spike(speed: Floats, step: float) -> float:
    """The greatest spread within 60 steps of a division, over the median from step 40 to those."""
    spread, first = speed_spread(speed, WINDOW), int(step) - 60
    return float(np.nanmax(spread[first : first + 121]) / np.median(spread[WINDOW + 10 : first]))


def run(lab: Lab) -> list[Finding]:
    options = {"steps": 1000, "every": 1000, "repeats": lab.size(16, 100), "observe": series}
    found = lab.sweep("speeds", Chemistry(), {"recipe": RECIPES}, **options)
    speeds, steps = found["mean_speed_series"], found["division_step"][-1]
    # A cell that divides sooner has no quiet time to compare with.
    late = np.flatnonzero(steps >= 120)
    shown = late[0] if len(late) else 0

    panels = lab.figure("speeds", 11, 8).subplots(len(RECIPES), len(SERIES), sharex=True)
    for (row, column), axes in np.ndenumerate(panels):
        name = list(SERIES)[column]
        axes.plot(found[f"{name}_series"][row, shown], color=BLUE, linewidth=0.7)
        axes.set(ylabel=SERIES[name], yscale="log" if name == "density" else "linear")
        axes.set(title=RECIPES[row] * (column == 1), xlabel="step" * (row == len(RECIPES) - 1))
    for axes in panels[-1]:
        axes.axvline(steps[shown], color=GREY, linestyle=":")

    fall = speeds[..., 10:110].std(axis=-1) / speeds[..., -100:].std(axis=-1)
    spikes = np.array([_spike(speeds[-1, k], steps[k]) for k in late])
    return [
        *(
            Finding(Claim(f"early over late spread, {name}", 1, 0, "above"), mean_of(fall[k]))
            for k, name in enumerate(RECIPES[:-1])
        ),
        Finding(Claim("spread at the division over that before", 1, 0, "above"), mean_of(spikes)),
    ]
