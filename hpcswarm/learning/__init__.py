"""Small fully connected networks. Training needs scikit-learn; using the weights does not."""

from hpcswarm.learning.network import Network
from hpcswarm.learning.training import Learner, shuffled

__all__ = ["Learner", "Network", "shuffled"]
