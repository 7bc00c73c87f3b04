"""Order against noise in the headings, and in the prediction of the others, under each score.

Order is that of the main swarm, which stays high in a flock that breaks up. Read it with the main
swarm's part of the agents.
"""

from hpcswarm.flock import Flock
from hpcswarm.studies.claims import Result
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import mean_of
from hpcswarm.studies.sizes import Size
from hpcswarm.view.grids import draw_sweep

SIZE = Size(14)

SCORES, DEGREES = ("count", "continuous", "entropy"), (0, 2, 5, 10, 20, 40)
_KINDS = {"noise": "heading noise", "prediction_error": "prediction error"}


def run(lab: Lab) -> list[Result]:
    results, (steps, repeats) = [], lab.size((200, 2), (600, 8))
    panels = lab.figure("noise", 9, 6.4).subplots(2, 2, sharey="col")
    for (kind, words), row in zip(_KINDS.items(), panels, strict=True):
        vary = {kind: DEGREES, "score": SCORES}
        found = lab.sweep(words.replace(" ", "-"), Flock(), vary, steps=steps, repeats=repeats)
        for name, axes in zip(("order", "main_fraction"), row, strict=True):
            draw_sweep(found, name, axes).set(xlabel=f"{words} (°)")
            for degrees in (5, 20):
                for score, values in zip(SCORES, found[name][DEGREES.index(degrees)], strict=True):
                    text = f"{name.replace('_', ' ')} at a {words} of {degrees}°, {score}"
                    results.append(Result(text, mean_of(values)))
    return results
