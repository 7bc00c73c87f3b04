"""First passage and optimal escape of a particle near a threat (Charlesworth 2019, chapter 5)."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
