"""The stability of a particle, as a product of random matrices (Erskine 2016, chapter 3)."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
