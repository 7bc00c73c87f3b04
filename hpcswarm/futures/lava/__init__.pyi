from .games import Play as Play
from .games import outcome as outcome
from .games import play as play
from .network import misfit as misfit
from .network import train as train
from .rules import Board as Board
from .rules import flood as flood
from .values import value as value
