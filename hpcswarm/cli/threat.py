"""The command for a particle that escapes from a threat."""

from collections.abc import Iterator

from hpcswarm.cli import report
from hpcswarm.cli.calculations import PICTURE, Output, Request, calculation
from hpcswarm.cli.methods import sweep_of
from hpcswarm.cli.options import flags_of
from hpcswarm.threat.parameters import Question


@calculation(
    *flags_of(Question),
    Output("--out", "Also write the drift, the first-passage density and its integral as CSV."),
    Output("--survivors", "Also write the surviving density at the end as CSV."),
    PICTURE,
)
def threat(request: Request) -> None:
    """Find how likely a diffusing particle is to be captured, or its best way to escape."""
    from hpcswarm.threat.answers import answer, loaded

    question = request.settings(Question)
    numbers, passage, simulated = request.compute(lambda team, _: answer(loaded(question), team))
    if "out" in request.files:
        names, times = ("drift", "density", "captured"), passage.times
        request.tabulate(("time", *names), times, *(getattr(passage, n)(times) for n in names))
    if "survivors" in request.files:
        places = passage.positions()
        density = passage.surviving_density(places)
        request.tabulate(("position", "density"), places, density, flag="survivors")
    if "picture" in request.files:
        from hpcswarm.view.figures import save
        from hpcswarm.view.threat import passage_figure

        save(passage_figure(passage, simulated), request.files["picture"])

    aim = "the given drift" if question.drift is not None else "no drift"
    if question.alpha is not None:
        aim = f"the {question.optimum} optimum for alpha = {question.alpha:g}"
    numbers |= {"seed": simulated.seed} if simulated else {}
    request.finish(
        numbers | {"parameters": question.model_dump(exclude={"seed"})},
        f"from x0 = {question.x0:g} over a time of {question.duration:g}, with {aim}",
        ((name.replace("_", " "), text) for name, text in _lines(numbers)),
    )


def _lines(numbers: dict[str, float]) -> Iterator[tuple[str, str]]:
    for name, value in numbers.items():
        if name == "simulated":
            yield name, report.with_error(value, numbers["simulated_error"])
        elif name == "capture_probability":
            yield name, f"{value:.10g} +/- {numbers['capture_probability_error']:.1e}"
        elif name == "relative_error":
            yield name, f"{value:.1e}"
        elif not name.endswith("_error"):
            yield name, str(value) if name == "seed" else f"{value:.8g}"


SWEEPS = [sweep_of(threat, "threat", flags_of(Question))]
