"""A search for reds that divide a flat cell from outside; the thesis omits its recipe (§5.4.3).

The study sweeps the yellows' cohesion and both separations, takes the most reliable point, tests it
with new seeds, and writes it to `recipe.txt`. The reds gather on both sides of the cell and pinch
it in two. At the default size it finds this:

```sh
hpcswarm chemistry --dim 2 --side 50 --steps 2000 \\
    --set cohesion_1=0.6 --set separation_1=40 --set separation_2=60
```
"""

import numpy as np

from hpcswarm.engine.sweeps.storage import Sweep
from hpcswarm.numerics.arrays import Flags
from hpcswarm.particles.chemistry import Chemistry
from hpcswarm.studies.chemistry._drawing import draw_strip
from hpcswarm.studies.chemistry._outcomes import EVERY, is_of, outcome, stages
from hpcswarm.studies.claims import Finding, always
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.sizes import Size

SIZE = Size(12, "one run", "default")


def _from_outside(found: Sweep) -> Flags:
    """The cell has settled first, and the reds are outside it on its way to dividing."""
    divided = (found["divided"] > 0) & ~is_of(found["kind"], "Y", "0")
    return np.asarray(divided & (found["red_reach"] > 1) & (found["split_step"] >= 200))


def run(lab: Lab) -> list[Finding]:
    # The thesis's species are cyan and magenta: the one coheres less, and both repel more.
    vary: dict[str, list[float]] = {
        "cohesion_1": lab.size([0.4, 0.6, 0.8], [0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1]),
        "separation_2": lab.size([15, 25, 40, 60, 100], [15, 20, 25, 30, 40, 50, 60, 80, 100]),
        "separation_1": lab.size([20, 30, 40, 60], [10, 20, 30, 40, 50, 60, 80]),
    }
    flat, options = Chemistry(dim=2, side=50), {"steps": 2000, "every": EVERY}
    search = lab.sweep("search", flat, vary, repeats=lab.size(4, 10), observe=outcome, **options)
    hits = _from_outside(search)
    # Of equally reliable recipes, the one with the most even daughters is taken.
    merit = hits.sum(axis=-1) + np.where(hits, 1 / search["size_ratio"], 0).mean(axis=-1)
    best = flat.replace(
        **search.point(tuple(map(int, np.unravel_index(merit.argmax(), merit.shape))))
    )
    (lab.folder / "recipe.txt").write_text(str(best.as_recipe()._replace(name="Outside In")))
    # These runs have other seeds than those that chose the recipe.
    found = lab.sweep(
        "best", best, {}, repeats=lab.size(20, 100), observe=[outcome, stages], **options
    )

    top, bottom = lab.figure("outside-in", 12, 6).subfigures(2, 1, squeeze=False).ravel()
    panels = top.subplots(1, len(hits), sharey=True)
    for axes, cohesion, share in zip(panels, vary["cohesion_1"], hits.mean(axis=-1), strict=True):
        mesh = axes.pcolormesh(vary["separation_1"], vary["separation_2"], share, vmin=0, vmax=1)
        axes.set(xlabel="yellow separation", title=f"yellow cohesion {cohesion}")
    panels[0].set_ylabel("red separation")
    top.colorbar(mesh, ax=panels, label="share divided from outside")
    shown = int(_from_outside(found).argmax())
    draw_strip(bottom.subplots(1, 5), best, found["stages"][shown], found["stage_steps"][shown])
    return [
        always("the best recipe divides from outside", _from_outside(found)),
        always("its daughters do not part", is_of(found["kind"], "2D")),
    ]
