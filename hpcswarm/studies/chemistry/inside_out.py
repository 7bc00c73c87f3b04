"""In the plane, the reds divide the cell from inside, and the daughters stay (§5.4.3)."""

from hpcswarm.particles.chemistry import Chemistry
from hpcswarm.studies.chemistry._drawing import draw_strip
from hpcswarm.studies.chemistry._outcomes import EVERY, is_of, outcome, stages
from hpcswarm.studies.claims import Claim, Finding, always
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import mean_of
from hpcswarm.studies.sizes import Size

SIZE = Size(1, "one run", "default")


def run(lab: Lab) -> list[Finding]:
    model, repeats = Chemistry(dim=2), lab.size(20, 200)
    found = lab.sweep(
        "flat", model, {}, steps=2000, every=EVERY, repeats=repeats, observe=[outcome, stages]
    )
    panels = lab.figure("stages", 12, 2.8).subplots(1, 5)
    draw_strip(panels, model, found["stages"][0], found["stage_steps"][0])
    rejoined = found["reds_to_larger"] + found["reds_to_smaller"] > 0
    inside = Claim("the reds' distance from the centre over the yellows'", 1, 0, "below")
    return [
        always("the cell divides", found["divided"] > 0),
        Finding(inside, mean_of(found["red_reach"])),
        always("the daughters do not part", is_of(found["kind"], "2D")),
        always("the reds join neither", ~rejoined),
    ]
