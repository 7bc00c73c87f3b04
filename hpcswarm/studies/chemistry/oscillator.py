"""Two species oscillate: to and fro in the plane, and then round in space (figure 5.3, §5.5).

Figure 5.3 gives no recipe. This is Sayama's linear oscillator, which §5.5 describes. We follow the
offset between the two species' centres over the last 200 steps. Its *roundness* is its second
principal deviation over its first: 0 along a line, and 1 on a circle.
"""

import numpy as np

from hpcswarm.engine.result import Run
from hpcswarm.numerics.arrays import Floats
from hpcswarm.particles.chemistry import Chemistry
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import mean_of
from hpcswarm.studies.sizes import Size

SIZE = Size(0.5, "one run", "default")

DIMS, LAST = (2, 3), 200


def swing(run: Run) -> dict[str, Floats]:
    """An observer: the offset along its two principal axes, its size and its roundness."""
    frames, species = run.frames["position"][-LAST:], run.state["species"]
    offsets = frames[:, species == 1].mean(axis=1) - frames[:, species == 0].mean(axis=1)
    units, lengths, _ = np.linalg.svd(offsets - offsets.mean(axis=0), full_matrices=False)
    radius = np.sqrt(frames.var(axis=1).sum(axis=1).mean())
    return {
        "track": (units * lengths)[:, :2],
        "amplitude": np.sqrt(offsets.var(axis=0).sum()) / radius,
        "roundness": lengths[1] / lengths[0],
    }


def run(lab: Lab) -> list[Finding]:
    model, repeats = Chemistry(recipe="linear-oscillator"), lab.size(16, 100)
    found = lab.sweep("swings", model, {"dim": DIMS}, steps=2000, repeats=repeats, observe=swing)
    panels = lab.figure("oscillator", 9, 4.2).subplots(1, len(DIMS), sharex=True, sharey=True)
    findings = []
    for k, (dim, axes) in enumerate(zip(DIMS, panels, strict=True)):
        axes.plot(*found["track"][k, :3].T, linewidth=0.7)
        axes.set(aspect="equal", title=f"{dim}D, three runs", xlabel="offset along its first axis")
        lasting = Claim(f"{dim}D: the offset's deviation over the swarm's radius", 0.1, 0, "above")
        shape = Claim(f"{dim}D: its roundness", 0.5, 0, "below" if dim == 2 else "above")
        findings += [
            Finding(lasting, mean_of(found["amplitude"][k])),
            Finding(shape, mean_of(found["roundness"][k])),
        ]
    panels[0].set_ylabel("along its second")
    return findings
