"""Particle swarms and their stability (Erskine 2016, chapters 3 and 4)."""
