"""Measures of any swarm."""
