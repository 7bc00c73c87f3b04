from .paths import path_between as path_between
from .paths import path_through as path_through
from .paths import turning_radius as turning_radius
from .plane import Pose as Pose
from .routes import Planner as Planner
from .walls import read_walls as read_walls
