"""Sayama's Swarm Chemistry, and the cell division of Erskine (2016, chapter 5)."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
