"""Each species alone: only large yellow swarms split (§5.4.2.1, §5.4.2.2).

35 particles start in a side of 30, so that they see each other.
"""

import numpy as np

from hpcswarm.analysis.groups import group_labels
from hpcswarm.engine.result import Run
from hpcswarm.particles.chemistry import Chemistry
from hpcswarm.studies.chemistry._drawing import draw_strip, last_frame
from hpcswarm.studies.claims import Claim, Finding, always
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import share_of
from hpcswarm.studies.sizes import Size

SIZE = Size(40, "10 runs of up to 3,500 particles, and one each of 10,000 and 35,000 reds")

COUNTS = (35, 350, 1000, 3500)
SIZES = {"count_1": COUNTS, "side": (30, 100, 100, 100)}


def whole(run: Run) -> bool:
    """An observer: whether one cluster holds nine tenths at the end."""
    position = run.state["position"]
    # The reds' shell is sparser than the yellows' ball, and far smaller than their radius.
    link = min(run.model.link_distance(), 100.0)
    return bool(np.mean(group_labels(position, link) == 0) >= 0.9)


def run(lab: Lab) -> list[Finding]:
    options = {"steps": 1000, "every": 1000, "observe": [whole, last_frame]}
    panels, stays = lab.figure("large", 11, 5.8).subplots(2, len(COUNTS)), {}
    for name, repeats, row in zip(
        ("yellow", "red"), lab.size((12, 3), (40, 10)), panels, strict=True
    ):
        model = Chemistry(recipe=name)
        found = lab.sweep(name, model, SIZES, zipped=[list(SIZES)], repeats=repeats, **options)
        draw_strip(row, model, found["last_frame"][:, 0], [f"{n} {name}s" for n in COUNTS])
        stays[name] = found["whole"] > 0
    findings = [
        always("up to 1,000 yellows stay one cluster", stays["yellow"][:-1].ravel()),
        Finding(
            Claim("3,500 yellows split, share of runs", 0.5, 0.25), share_of(~stays["yellow"][-1])
        ),
        always("up to 3,500 reds stay one cluster", stays["red"].ravel()),
    ]
    if not lab.full:
        return findings
    huge = lab.sweep("huge", model, {"count_1": [10_000, 35_000]}, repeats=4, **options)
    return [*findings, always("10,000 and 35,000 reds do too", np.ravel(huge["whole"] > 0))]
