from . import motion as motion
from . import order as order
from .parameters import Vicsek as Vicsek
