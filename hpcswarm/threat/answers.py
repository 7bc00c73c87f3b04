"""A question's answer as plain numbers, for the command and for the cells of a sweep."""

import math
from typing import Any, NamedTuple

import numpy as np

from hpcswarm import threat
from hpcswarm.errors import InputError
from hpcswarm.parallel.team import Team, team_of
from hpcswarm.threat.courses import Course, course_of, sample
from hpcswarm.threat.parameters import Question
from hpcswarm.threat.passage import Passage, first_passage

COURSES = ("drift", "boundary", "diffusivity")


class Answer(NamedTuple):
    """The numbers, the densities, and any simulation."""

    numbers: dict[str, float]
    passage: Passage
    simulated: "threat.Simulated | None"


def loaded(question: Question) -> Question:
    """The question with its files read, once it is clear that it can be asked."""
    given = {name: getattr(question, name) for name in COURSES}
    courses = {name: course_of(name, value) for name, value in given.items() if value is not None}
    is_steady = courses["boundary"] == 0 and isinstance(courses["diffusivity"], float)
    if question.alpha is not None and not is_steady:
        raise InputError("the best drift needs the boundary at 0, and a number for the diffusivity")
    if isinstance(courses["boundary"], float) and question.x0 <= courses["boundary"]:
        raise InputError(f"x0 = {question.x0:g}: must be greater than the boundary")
    return question.model_copy(update=courses)


def answer(question: Question, team: Team) -> Answer:
    """Solve a question that is `loaded`, and make any checks."""
    x0, tolerance, drift = question.x0, question.tolerance, question.drift
    units: dict[str, Any] = {"diffusivity": question.diffusivity, "duration": question.duration}
    if question.alpha is None:
        drift = 0.0 if drift is None else drift
        units["boundary"] = question.boundary
        passage = first_passage(x0, drift, **units, tolerance=tolerance)
        numbers = {"capture_probability_error": passage.error}
        numbers["initial_speed"] = _initial_speed(drift, passage)
    else:
        find = threat.optimal_escape if question.optimum == "full" else threat.approximate_escape
        escape = find(x0, question.alpha, **units, tolerance=tolerance)
        passage, drift = escape.passage, escape.drift
        numbers = {"capture_probability_error": escape.relative_error * escape.capture_probability}
        for name in ("initial_speed", "energy", "fitness", "relative_error"):
            numbers[name] = getattr(escape, name)

    simulated = None
    if steps := question.thesis_steps:
        numbers["thesis_scheme"] = threat.thesis_scheme(x0, drift, **units, steps=steps)[0]
    if question.samples:
        sampling = question.model_dump(include={"samples", "seed"})
        simulated = threat.simulate(x0, drift, **units, **sampling, comm=team)
        numbers |= {"simulated": simulated.capture_probability, "simulated_error": simulated.error}
    numbers = {"capture_probability": passage.capture_probability} | numbers
    return Answer(numbers, passage, simulated)


def _initial_speed(drift: Course, passage: Passage) -> float:
    """NaN for a function that has no value at 0, such as 1/√t."""
    try:
        return float(
            sample("drift", drift, np.zeros(1))[0] if callable(drift) else passage.drift(0)
        )
    except InputError:
        return math.nan


def summary(**settings: Any) -> dict[str, float]:
    """The command's numbers, from its flags as keywords. It is the function to sweep."""
    with team_of(None, 1) as team:
        return answer(loaded(Question(**settings)), team).numbers
