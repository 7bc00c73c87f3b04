"""The Vicsek model.

Section 2.4 of Charlesworth (2019) reviews how each neighbour rule loses its order. Chaté, Ginelli,
Grégoire and Raynaud (arXiv:0712.2062) find the metric transition discontinuous, and Schubring and
Ohmann (arXiv:1306.0570) find a Voronoi model's continuous. The statistics and thresholds that test
this are ours. Both studies use vectorial noise, a density of 2 and a speed of 0.5. The rule of the
nearest neighbours is drawn, but no claim is made for its kind of transition.
"""
