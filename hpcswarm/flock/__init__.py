"""Flocks by future state maximisation (Charlesworth 2019, chapter 4)."""

from typing import TYPE_CHECKING

from hpcswarm import lazy
from hpcswarm.flock.parameters import Flock
from hpcswarm.flock.rules import MOVES, Rules

if TYPE_CHECKING:
    from hpcswarm.flock.decisions import scores
    from hpcswarm.flock.rollouts import sampled_moves
else:
    __getattr__ = lazy.exports(__name__, {"scores": "decisions", "sampled_moves": "rollouts"})

__all__ = ["MOVES", "Flock", "Rules", "sampled_moves", "scores"]
