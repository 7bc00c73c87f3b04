from .folders import open_samples as open_samples
from .lessons import accuracy as accuracy
from .lessons import train as train
from .samples import Samples as Samples
from .samples import gather as gather
from .trials import compare as compare
from .trials import refine as refine
