"""The spread of the mean speed marks changes of behaviour (§5.5, figure 5.21).

The spread is the deviation of the mean speed over 30 steps. Its spike comes as the reds rejoin a
daughter, and not as the yellows part.
"""

import numpy as np

from hpcswarm.engine.result import Run
from hpcswarm.numerics.arrays import Array, Floats
from hpcswarm.particles.chemistry import Chemistry, speed_spread
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import mean_of
from hpcswarm.studies.sizes import Size
from hpcswarm.view.colours import BLUE, GREY

SIZE = Size(1, "one run of each swarm", "default")

RECIPES = ("red", "jelly-fish", "linear-oscillator", "cell-division")
SERIES = {"kl_divergence": "KL divergence", "density": "density", "mean_speed": "mean speed"}
WINDOW = 30


def series(run: Run) -> dict[str, Array]:
    """An observer: measures at every step."""
    return {f"{name}_series": run.measures[name] for name in SERIES}


def _spike(speed: Floats, division: float, event: float) -> float:
    """The greatest spread near an event, over the median from step 40 until the division nears."""
    spread, step = speed_spread(speed, WINDOW), int(event)
    quiet = np.median(spread[WINDOW + 10 : int(division) - 60])
    return float(spread[step - WINDOW : step + WINDOW + 1].max() / quiet)


def run(lab: Lab) -> list[Finding]:
    options = {"steps": 1000, "every": 1000, "repeats": lab.size(16, 100), "observe": series}
    found = lab.sweep("speeds", Chemistry(), {"recipe": RECIPES}, **options)
    speeds, steps = found["mean_speed_series"], found["division_step"][-1]
    rejoinings = found["rejoining_step"][-1]
    # A cell that divides sooner has no quiet time to compare with.
    late = np.flatnonzero(steps >= 120)
    shown = late[0] if len(late) else 0

    panels = lab.figure("speeds", 11, 8).subplots(len(RECIPES), len(SERIES), sharex=True)
    for (row, column), axes in np.ndenumerate(panels):
        name = list(SERIES)[column]
        # The first speeds are drawn at random, and would hide the rest.
        values = found[f"{name}_series"][row, shown, 5:]
        axes.plot(5 + np.arange(len(values)), values, color=BLUE, linewidth=0.7)
        axes.set(ylabel=SERIES[name], yscale="log" if name == "density" else "linear")
        axes.set(title=RECIPES[row] * (column == 1), xlabel="step" * (row == len(RECIPES) - 1))
    for axes in panels[-1]:
        axes.axvline(steps[shown], color=GREY, linestyle=":", label="division")
        axes.axvline(rejoinings[shown], color=GREY, linestyle="--", label="rejoining", zorder=0)
    panels[-1, 0].legend(frameon=False, fontsize="small")

    fall = speeds[..., 10:110].std(axis=-1) / speeds[..., -100:].std(axis=-1)
    findings = [
        Finding(Claim(f"early over late spread, {name}", 1, 0, "above"), mean_of(fall[k]))
        for k, name in enumerate(RECIPES[:-1])
    ]
    for name, events in (("yellows part", steps), ("reds rejoin", rejoinings)):
        spikes = [_spike(speeds[-1, k], steps[k], events[k]) for k in late if events[k] > 0]
        claim = Claim(f"spread as the {name}, over that before", 2, 0, "above")
        findings.append(Finding(claim, mean_of(np.array(spikes))))
    return findings
