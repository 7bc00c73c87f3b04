import json
from pathlib import Path

import pytest

import hpcswarm
from hpcswarm.cli.main import execute
from hpcswarm.errors import STOPPED_STATUS
from hpcswarm.pso import stability

PARTICLE = ["lyapunov", "--omega", "-0.5", "--alpha1=0.5", "--alpha2=1.5", "--seed=4"]
EVERYTHING = [
    *PARTICLE,
    *("--tolerance=1e-4", "--order=1.5", "--finite-time=50", "--escape", "--gap=1"),
    *("--samples=500", "--measure"),
]


def answer(capsys, *words):
    assert execute([*words, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_the_command_gives_the_librarys_numbers(capsys):
    found, particle, sizes = (
        answer(capsys, *EVERYTHING),
        (-0.5, 0.5, 1.5),
        {"samples": 500, "seed": 4},
    )
    assert found.items() >= stability.lyapunov(*particle, tolerance=1e-4, seed=4).numbers().items()
    assert found["generalised"] == stability.generalised_exponent(*particle, 1.5, seed=4)._asdict()
    growth = stability.finite_time_exponents(*particle, 50, **sizes)
    assert found["finite_time"]["mean"] == growth.mean
    assert found["escape"] == stability.escape_probability(*particle, **sizes)._asdict()
    assert found["neutral_alpha"] == stability.neutral_alpha(-0.5, 1, 0.25, **sizes)._asdict()
    assert found["measure"]["density"] == stability.invariant_measure(*particle).density.tolist()


@pytest.mark.parametrize("omega", ["-0.5", "0", "1", "1.7e308"])
def test_every_answer_is_printed_for_people_too(capsys, omega):
    assert execute([*EVERYTHING, "--omega", omega]) == 0
    text = capsys.readouterr().out
    assert text.startswith("Unstable" if float(omega) >= 1 else "Stable")
    assert all(word in text for word in ("L(1.5)", "50 steps", "escape", "neutral", "density"))


def test_flags_win_over_the_config_and_a_drawn_seed_is_given(capsys):
    Path("a.toml").write_text("[lyapunov]\nomega = 0.1\nalpha1 = 2\nalpha2 = 2\ntolerance = 1e-3")
    found = answer(capsys, "lyapunov", "--config=a.toml", "--omega=0.7")
    assert found["exponent"] == pytest.approx(-0.06621, abs=1e-3)
    again = stability.lyapunov(0.7, 2, 2, tolerance=1e-3, seed=found["seed"])
    assert found["exponent"] == again.exponent


@pytest.mark.parametrize(
    ("flag", "complaint"),
    [
        ("--omega=fast", "omega = fast"),
        ("--tolerance=1e-9", "sweep lyapunov --repeats"),
        ("--finite-time=1e8", "sweep lyapunov --repeats"),
        ("--method=guess", "'monte-carlo' or 'measure'"),
        ("--threads=0", "threads = 0"),
        ("--picture=taken.png", "--overwrite"),
    ],
)
def test_bad_input_gets_one_line(capsys, flag, complaint):
    Path("taken.png").touch()
    assert execute([*PARTICLE, flag]) == 2
    output = capsys.readouterr()
    assert (output.out, output.err.count("\n")) == ("", 1)
    assert complaint in output.err


def test_a_stopped_sweep_goes_on_and_its_repeats_narrow_the_error(capsys):
    sweep = "sweep lyapunov --omega=0.7 --alpha1=2 --alpha2=2 --escape --samples=99 --repeats=25"
    words = [*sweep.split(), "--tolerance=1e-3", "--seed=1", "--out=a.h5"]
    assert execute([*words, "--walltime=1e-9"]) == STOPPED_STATUS
    assert execute(["resume", "a.h5"]) == 0
    capsys.readouterr()
    (mean,), cells = answer(capsys, *words, "--resume")["points"], hpcswarm.load("a.h5")
    assert mean["exponent_error"] == pytest.approx(cells["exponent_error"].mean() / 5, rel=0.4)
    assert abs(mean["exponent"] + 0.06621) < 4 * mean["exponent_error"]
    alone = stability.escape_probability(0.7, 2, 2, samples=99, seed=int(cells.seeds[3]))
    assert cells["escape"][3] == alone.escaped


@pytest.mark.slow
def test_the_curves_are_listed_and_drawn(capsys):
    found = answer(capsys, *PARTICLE, "--finite-time=20", "--curves", "--picture=a.png")
    curves = found["curves"]
    assert curves["split"] == 0.25
    assert curves["critical"][curves["omega"].index(0)] == stability.critical_alpha(0, 0.25)
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
