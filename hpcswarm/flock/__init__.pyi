from .decisions import scores as scores
from .parameters import Flock as Flock
from .rollouts import sampled_moves as sampled_moves
from .rules import MOVES as MOVES
from .rules import Rules as Rules
