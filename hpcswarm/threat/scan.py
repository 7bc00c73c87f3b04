"""The function that `hpcswarm sweep threat` sweeps, which is a `Method` of the engine."""

import functools
import time
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from hpcswarm.model import State
from hpcswarm.threat.answers import COURSES, answer, loaded
from hpcswarm.threat.brownian import seconds_to_simulate
from hpcswarm.threat.courses import Table, course_of, names_function
from hpcswarm.threat.parameters import Question, ToleranceError
from hpcswarm.usercode import located


class Scan:
    """A question with some settings left to vary. Its fixed tables go into the sweep's file."""

    name = "threat"

    def __init__(
        self,
        parameters: Mapping[str, Any],
        points: Iterable[Mapping[str, Any]],
        start: State | None = None,
    ) -> None:
        self.parameters, tables = dict(parameters), dict(start or {})
        varied = {point.get(name) for point in points for name in COURSES}
        functions = {located(text) for text in map(str, varied) if names_function(text)}
        for name in COURSES:
            if name in tables or (given := parameters.get(name)) is None:
                continue
            if names_function(str(given)):
                self.parameters[name] = located(given)
                functions.add(located(given))
            elif isinstance(course := course_of(name, given), Table):
                tables[name] = np.array(course)
            else:
                self.parameters[name] = course
        self.start, self.functions = tables or None, sorted(functions)
        self._tables = {name: Table(*columns) for name, columns in tables.items()}

    def __call__(self, **point: Any) -> dict[str, float]:
        return answer(self._question(point), threads=1).numbers

    def check(self, points: Iterable[Mapping[str, Any]]) -> None:
        """Refuse now what could not be asked at one of the points."""
        read_once = functools.cache(course_of)
        for point in points:
            question = Question(**self.parameters | dict(point))
            loaded(question, lambda name, given: self._tables.get(name) or read_once(name, given))

    def seconds(self, **point: Any) -> float:
        """About how long a cell takes. Only a few of its particles are followed."""
        question, began = self._question(point), time.perf_counter()
        try:
            path = answer(question.model_copy(update={"samples": None})).passage.path
        except ToleranceError:
            return time.perf_counter() - began
        solving = time.perf_counter() - began
        return solving + (seconds_to_simulate(path, question.samples) if question.samples else 0)

    def _question(self, point: Mapping[str, Any]) -> Question:
        return Question(**self.parameters | self._tables | dict(point))
