"""A shell of pink particles lets larger cells divide (§5.4.6, figures 5.17 and 5.18)."""

from hpcswarm.particles.chemistry import Chemistry
from hpcswarm.studies.chemistry._drawing import draw_strip
from hpcswarm.studies.chemistry._outcomes import stages
from hpcswarm.studies.claims import Claim, Finding, always
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import difference, share_of
from hpcswarm.studies.sizes import Size
from hpcswarm.view.grids import draw_sweep

SIZE = Size(9, "one run at each of 90 mixes")


def run(lab: Lab) -> list[Finding]:
    model = Chemistry(recipe="pink-catalyst", until="division")
    yellows = lab.size([450, 500, 550], list(range(100, 551, 50)))
    reds = lab.size([50, 90], list(range(10, 91, 10)))
    vary = {"count_1": yellows, "count_2": reds, "count_3": [0, 92]}
    found = lab.sweep("catalyst", model, vary, steps=2000, repeats=lab.size(8, 10))
    usual = lab.sweep(
        "usual", model.replace(until="end"), {}, steps=2000, every=10, repeats=8, observe=stages
    )

    panels = lab.figure("catalyst", 9, 3.5).subplots(1, 2, sharey=True)
    for axes, pinks in zip(panels, vary["count_3"], strict=True):
        draw_sweep(found, "divided", axes, at={"count_3": pinks})
        axes.set(xlabel="yellows", title=f"{pinks} pinks")
    strip = lab.figure("stages", 12, 2.8).subplots(1, 5)
    draw_strip(strip, model, usual["stages"][0], usual["stage_steps"][0])

    findings = [always("300:50 still divides with pinks", usual["divided"] > 0)]
    for count, divided in zip(yellows[-3:], found["divided"][-3:] > 0, strict=True):
        alone, helped = (share_of(divided[:, k].ravel()) for k in (0, 1))
        text = f"share of divisions that pinks add, {count} yellows"
        findings.append(Finding(Claim(text, 0, 0, "above"), difference(helped, alone)))
    return findings
