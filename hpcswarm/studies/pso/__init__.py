"""Particle swarms.

These redo chapter 3 and appendices A and B of Erskine (2016). Where the thesis has only words or a
figure, the statistic and its tolerance are ours. The *critical curve* is λ = 0, and the
*mean-square curve* is the one that the thesis calls Jiang's.

Swarms have 25 particles, start in [−100, 100] with velocities in the same range, are never clamped,
and stop beyond 1e12. Maps combine the 28 CEC2013 functions by eq. 3.15, and need the extra
`hpcswarm[cec]`. The error of a statistic of a map comes from resampling each point's runs.
"""
