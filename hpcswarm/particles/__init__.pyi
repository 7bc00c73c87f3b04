from . import chemistry as chemistry
from . import vicsek as vicsek
