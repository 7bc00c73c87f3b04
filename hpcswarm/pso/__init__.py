"""Particle swarm optimisation, CriPS and their stability (Erskine 2016, chapters 3 and 4)."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
