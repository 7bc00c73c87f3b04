"""Hysteresis, from runs that each start where the last one ended (§2.4).

The noise rises from 0.57 to 0.66 and falls again, in stages of 0.01. The steps are those of one
stage, and stages as short as the default's leave some lag under any rule.
"""

import numpy as np

import hpcswarm
from hpcswarm.numerics.arrays import Floats
from hpcswarm.particles.vicsek import Vicsek
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import mean_of
from hpcswarm.studies.sizes import Size
from hpcswarm.view.colours import BLUE, ORANGE

SIZE = Size(360)

NOISES = np.linspace(0.57, 0.66, 10).round(2)
RULES = ["metric", "metric", "nearest", "voronoi"]
# About half the order that the metric rule loses in its jump.
WIDE_GAP = 0.3


def loop(neighbours: str, agents: int, steps: int, seed: int) -> dict[str, Floats]:
    """The order at each noise, as that rises from an aligned start and then falls again."""
    state, orders = None, []
    for stage, noise in enumerate([*NOISES, *NOISES[::-1]]):
        model = Vicsek(
            agents=agents, neighbours=neighbours, vectorial_noise=noise, headings="aligned"
        )
        # One seed would give every stage the same noise.
        run = hpcswarm.run(
            model, steps=steps, every=steps, seed=seed ^ stage, start=state, threads=1
        )
        state = run.state
        orders.append(run.summary["order"].mean)
    return {
        "rising": np.array(orders[: len(NOISES)]),
        "falling": np.array(orders[::-1][: len(NOISES)]),
    }


def run(lab: Lab) -> list[Finding]:
    sizes = lab.size([4096, 1024, 1024, 1024], [32_768, 8192, 8192, 8192])
    found = lab.sweep(
        "loops",
        loop,
        {"neighbours": RULES, "agents": sizes, "steps": [lab.size(400, 10_000)]},
        zipped=[["neighbours", "agents"]],
        repeats=lab.size(4, 8),
    )
    rising, falling = (found[name][:, 0] for name in ("rising", "falling"))
    panels = lab.figure("hysteresis", 13, 3.8).subplots(1, len(RULES), sharey=True)
    for k, axes in enumerate(panels):
        for orders, name, style in (
            (rising[k], "rising", ("^-", ORANGE)),
            (falling[k], "falling", ("v-", BLUE)),
        ):
            means, errors, _ = zip(*map(mean_of, orders.T), strict=True)
            axes.errorbar(
                NOISES, means, errors, fmt=style[0], color=style[1], label=f"{name} noise"
            )
        axes.set(title=f"{RULES[k]}, {sizes[k]} particles", xlabel="vectorial noise")
    panels[0].set_ylabel("order")
    panels[0].legend()

    gaps = [mean_of(gap[:, gap.mean(axis=0).argmax()]) for gap in rising - falling]
    text = "the widest gap in order between the branches"
    return [
        Finding(Claim(f"metric, {sizes[0]} particles: {text}", WIDE_GAP, 0, "above"), gaps[0]),
        Finding(Claim(f"metric, {sizes[1]} particles: {text}", WIDE_GAP, 0, "above"), gaps[1]),
        Finding(Claim(f"voronoi, {sizes[3]} particles: {text}", WIDE_GAP, 0, "below"), gaps[3]),
    ]
