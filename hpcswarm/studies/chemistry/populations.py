"""The populations at which a cell divides (§5.4.4, figures 5.13 to 5.15)."""

import numpy as np

from hpcswarm.particles.chemistry import Chemistry
from hpcswarm.studies.claims import Finding, always
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.sizes import Size
from hpcswarm.view.grids import draw_sweep

SIZE = Size(11, "5 runs of each of 13 populations, and one at each of 90 mixes")


def run(lab: Lab) -> list[Finding]:
    until_divided, repeats = Chemistry(until="division"), lab.size(6, 40)
    yellows = np.arange(300, 601, 25)
    longer = lab.size(np.array([375, 400, 450, 500, 550]), yellows)
    plane = {"count_1": "100:550:50", "count_2": lab.size("10:90:20", "10:90:10")}
    short = lab.sweep("2000", Chemistry(), {"count_1": yellows}, steps=2000, repeats=repeats)
    long = lab.sweep("10000", until_divided, {"count_1": longer}, steps=10_000, repeats=repeats)
    both = lab.sweep("plane", until_divided, plane, steps=2000, repeats=lab.size(2, 10))

    panels = lab.figure("populations", 10, 6.5).subplots(2, 2).ravel()
    views = [(short, "divided"), (long, "divided"), (short, "kl_divergence")]
    for axes, (found, name) in zip(panels, views, strict=False):
        draw_sweep(found, name, axes)
        axes.set(xlabel="yellows", title=f"{'10,000' if found is long else '2,000'} steps")
    mesh = panels[3].pcolormesh(*both.grid.vary.values(), both["divided"].mean(axis=-1).T)
    panels[3].figure.colorbar(mesh, label="divided")
    panels[3].set(xlabel="yellows", ylabel="reds", title="2,000 steps")

    soon, ever = short["divided"] > 0, long["divided"] > 0
    shares = {
        "below 375 yellows divide in 2,000 steps": soon[yellows < 375],
        "475 and 500 yellows do not": ~soon[(yellows > 450) & (yellows <= 500)],
        "over 500 yellows do not": ~soon[yellows > 500],
        "below 425 yellows divide in 10,000 steps": ever[longer < 425],
        "above 475 yellows do not": ~ever[longer > 475],
        "10 reds do not divide 300 yellows or more": both["divided"][4:, 0] == 0,
    }
    return [always(text, flags.ravel()) for text, flags in shares.items()]
