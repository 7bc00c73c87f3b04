"""CriPS.

These redo chapter 4 and appendices C and D of Erskine (2016), and need the extra
`hpcswarm[studies]`. Where the thesis is silent, each function has its customary box, and first
velocities span the whole domain.

| Claim | Agrees if |
|---|---|
| A mean | Ours lies within one published deviation between runs, plus the table's rounding |
| A +, − or 0 from Welch's test | Our t lies on that side of the one-sided 5% point |
| An effect by Kruskal and Wallis's test | Our H exceeds the 5% point |

Welch's t has an error of about 1, so a t of 3 is significant and still too noisy for a verdict.
"""
