"""Steering a flock by what its agents expect (Charlesworth 2019, §4.9)."""
