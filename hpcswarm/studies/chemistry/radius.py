"""Classes of outcome over both species' radius (§5.4.5.1, table 5.6)."""

import numpy as np

from hpcswarm.studies.chemistry._outcomes import is_of
from hpcswarm.studies.chemistry._tables import classes, draw_classes
from hpcswarm.studies.claims import Finding, always
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.sizes import Size

SIZE = Size(7, "one run at each of 44 points")

YELLOWS = (10, 13, 16, 20, 25, 28, 30, 40)


def run(lab: Lab) -> list[Finding]:
    reds = lab.size([50, 75, 100, 125, 200, 300], list(range(50, 301, 25)))
    kinds = classes(lab, "radius", "radius", reds, YELLOWS, lab.size(4, 20))
    draw_classes(lab.figure("radius", 7, 4).subplots(), kinds, "radius", reds, YELLOWS)

    far, yellow = np.array(reds) >= 125, np.array(YELLOWS)
    usual, band = kinds[:, yellow == 20], kinds[far][:, (yellow >= 13) & (yellow <= 25)]
    dividing = ("3D", "2D+", "2D")
    shares = {
        "yellow radius 10 shatters": is_of(kinds[:, yellow == 10], "Y"),
        "yellow radius 13 to 25 divides": is_of(band, *dividing),
        "yellow radius 13 to 25 is of class 3D": is_of(band, "3D"),
        "yellow radius 28 or more stays whole": is_of(kinds[:, yellow >= 28], "0"),
        "red radius 125 or more divides": is_of(usual[far], *dividing),
        "red radius below 125 does not divide": ~is_of(usual[~far], *dividing),
        "red radius below 125 is not of class 3D": ~is_of(usual[~far], "3D"),
    }
    return [always(text, flags.ravel()) for text, flags in shares.items()]
