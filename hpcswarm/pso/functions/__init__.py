"""Functions to test optimisers on: the CEC2013 suite, and the classics of Erskine's tables."""

from hpcswarm.pso.functions.catalogue import TestFunction, by_name, cec2013
from hpcswarm.pso.functions.evaluation import evaluate
from hpcswarm.pso.functions.parts import Problem

__all__ = ["Problem", "TestFunction", "by_name", "cec2013", "evaluate"]
