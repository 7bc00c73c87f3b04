"""Sweeps: a model or a function over a grid of parameters."""
