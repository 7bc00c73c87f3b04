"""Classes of outcome over both species' separation, c3 (table 5.7)."""

from hpcswarm.studies.chemistry._tables import against_table
from hpcswarm.studies.claims import Finding
from hpcswarm.studies.lab import Lab

TABLE = """
3D  2D+ 2D+ 2D+ 2D+ Y
0   3D  2D+ 2D+ 2D+ 2D+
0   0   0   3D  3D  2D+
0   0   0   0   3D  2D
0   0   0   0   0   Y
0   0   0   0   3D  Y
0   0   0   0   0   Y
0   0   0   0   3D  Y
"""


def run(lab: Lab) -> list[Finding]:
    return against_table(lab, "separation", range(5, 41, 5), range(10, 61, 10), TABLE)
