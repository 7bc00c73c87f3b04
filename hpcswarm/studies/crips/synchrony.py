"""The particles of CriPS burst alike but not together, and so do its dimensions (figure 4.2).

We take "similar but not synchronised" as a correlation between 0 and 0.9, averaged over all pairs,
of the logarithms of the distances from the centroid. The swarm is that of figure 4.1. It runs away
later on, so the runs are short, and count only until it last fitted the domain.
"""

import numpy as np

from hpcswarm.engine.result import Run
from hpcswarm.numerics.arrays import Floats
from hpcswarm.pso.model import ParticleSwarm
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.crips._swarms import until_runaway
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import mean_of
from hpcswarm.studies.sizes import Size

SIZE = Size(0.5)

SWARM = ParticleSwarm(
    function="schwefel", dim=20, bounds="-500:500", epsilon=0.15, sigma=200, limit=1e100
)
STEPS, KINDS = 2000, ("particles", "dimensions")


def synchrony(run: Run) -> dict[str, Floats]:
    """An observer: each kind's mean correlation, and the histories of two of that kind."""
    offsets = run.frames["position"] - run.frames["position"].mean(axis=1, keepdims=True)
    distances, found = np.linalg.norm(offsets, axis=2), {}
    end = len(until_runaway(distances.mean(axis=1)))
    for kind, series in zip(KINDS, (distances, abs(offsets).mean(axis=1)), strict=True):
        table = np.corrcoef(np.log(series[:end].T))
        found[kind] = table[np.triu_indices_from(table, 1)].mean()
        padding = (0, STEPS + 1 - end), (0, 0)
        found[f"two_{kind}"] = np.pad(series[:end, :2], padding, constant_values=np.nan)
    return found


def run(lab: Lab) -> list[Finding]:
    found = lab.sweep("swarms", SWARM, {}, steps=STEPS, repeats=lab.size(16, 64), observe=synchrony)
    panels = lab.figure("synchrony", 10, 5.5).subplots(2, sharex=True)
    for kind, axes in zip(KINDS, panels, strict=True):
        axes.semilogy(found[f"two_{kind}"][0], linewidth=0.6)
        axes.set(title=f"Two {kind}", ylabel="distance from the centroid")
    panels[-1].set_xlabel("iteration")
    return [
        Finding(Claim(f"Figure 4.2, correlation between {kind}", 0.45, 0.45), mean_of(found[kind]))
        for kind in KINDS
    ]
