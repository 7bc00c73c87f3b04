"""What `hpcswarm sweep threat` sweeps."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from hpcswarm.method import Method
from hpcswarm.model import State
from hpcswarm.parallel.team import Team
from hpcswarm.parameters import Progress
from hpcswarm.tables.text import number_in
from hpcswarm.threat.answers import COURSES, answer, loaded
from hpcswarm.threat.courses import Table, course_of, names_function
from hpcswarm.threat.parameters import Question
from hpcswarm.usercode import located


class Escapes(Method[Question]):
    """Questions about a threat. The tables that are not varied go into `start`."""

    name, kind = "threat", Question

    def __init__(
        self,
        parameters: Mapping[str, Any],
        points: Iterable[Mapping[str, Any]],
        start: State | None = None,
    ) -> None:
        super().__init__(parameters, points, start)
        varied = {str(point[name]) for point in points for name in COURSES if name in point}
        for text in sorted(varied):
            if names_function(text):
                self.functions.append(located(text))
            elif number_in(text) is None:
                self.input_files.append(text)
        for name in COURSES:
            if name in self.start or (given := parameters.get(name)) is None:
                continue
            if names_function(str(given)):
                self.parameters[name] = located(given)
                self.functions.append(located(given))
            elif isinstance(course := course_of(name, given), Table):
                self.start[name] = np.array(course)
            else:
                self.parameters[name] = course

    def settings(self, point: Mapping[str, Any]) -> Question:
        tables = {name: Table(*columns) for name, columns in self.start.items()}
        return loaded(super().settings(tables | dict(point)))

    def results(
        self, settings: Question, team: Team, progress: Progress | None
    ) -> dict[str, float]:
        return answer(settings, team).numbers
