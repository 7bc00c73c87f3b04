"""How few informed leaders steer a flock.

The flock sets out at right angles to the leaders' direction. Alignment is the cosine between that
direction and the main swarm's course, over the second half of a run. A flock counts as steered if
that is above 0.9, with over 0.9 of the agents in the main swarm. The table is for the default
bias. A stronger one lets the leaders leave the others behind.
"""

from hpcswarm.flock import Flock
from hpcswarm.studies.claims import Result
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import mean_of, share_of
from hpcswarm.studies.sizes import Size
from hpcswarm.view.grids import draw_sweep

SIZE = Size(20)

PARTS, BIASES = (0.02, 0.04, 0.1, 0.2, 0.4), (0.02, 0.05, 0.2)


def run(lab: Lab) -> list[Result]:
    results, sizes = [], lab.size({2: (400, 3)}, {2: (1000, 8), 3: (400, 3)})
    panels = lab.figure("leaders", 9, 3.4 * len(sizes)).subplots(len(sizes), 2, squeeze=False)
    for (dim, (steps, repeats)), row in zip(sizes.items(), panels, strict=True):
        flock, vary = Flock(dim=dim, leaders=PARTS[0]), {"leaders": PARTS, "leader_bias": BIASES}
        options = {"steps": steps, "settle": steps // 2, "repeats": repeats}
        found = lab.sweep(f"leaders-{dim}d", flock, vary, **options)
        for name, axes in zip(("alignment", "main_fraction"), row, strict=True):
            draw_sweep(found, name, axes).set_title(f"{dim}D")
        alignment, kept = (
            found[name][:, BIASES.index(flock.leader_bias)]
            for name in ("alignment", "main_fraction")
        )
        for part, aligned, together in zip(PARTS, alignment, kept, strict=True):
            text = f"with {round(part * flock.agents)} of {flock.agents} informed, {dim}D"
            steered = share_of((aligned > 0.9) & (together > 0.9))
            results.append(Result(f"alignment {text}", mean_of(aligned)))
            results.append(Result(f"share of flocks steered {text}", steered))
    return results
