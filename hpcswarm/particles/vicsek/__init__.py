"""The Vicsek model and its metric-free kinds (Charlesworth 2019, §2.4)."""

from hpcswarm.particles.vicsek.parameters import Vicsek

__all__ = ["Vicsek"]
