import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import hpcswarm
from hpcswarm import Flock, InputError
from hpcswarm.cli.main import execute
from hpcswarm.engine.files import replacing
from hpcswarm.flock import mimic
from hpcswarm.flock.mimic import folders, lessons, pilot, senses
from hpcswarm.flock.predictors import predict
from hpcswarm.learning import Network
from hpcswarm.parallel.team import team_of

SMALL = Flock(agents=10, horizon=2)
GATHER = "mimic gather --agents 10 --horizon 2 --steps 8 --quiet"


def command(text, capsys):
    assert execute([*text.split(), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def always(move):
    return Network.of([np.zeros((80, 5))], [np.eye(5)[move]])


def files(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_views_match_rays():
    rng = np.random.default_rng(1)
    positions, headings = rng.uniform(0, 60, (20, 2)), rng.uniform(-3, 3, 20)
    readings = senses.views(np.arange(20), positions, headings, Flock())
    rays = np.exp(2j * np.pi * (np.arange(40_000) + 0.5) / 40_000)
    for agent in (0, 7, 19):
        others = np.delete(positions - positions[agent], agent, axis=0) @ [1, 1j]
        apart = np.angle(rays[:, None] * np.exp(1j * headings[agent]) / others)
        covered = (abs(apart) < np.arctan(1 / abs(others))).any(axis=1)
        assert readings[agent] == pytest.approx(255 * covered.reshape(40, -1).mean(1), abs=1.1)


def test_a_mirrored_sample_is_the_sample_of_the_mirrored_flock():
    state, everyone = SMALL.first_state(1, None), np.arange(10)
    flocks = [(state["position"] * [1, side], side * state["heading"]) for side in (1, -1)]
    seen, mirrored = (senses.views(everyone, *flock, SMALL) for flock in flocks)
    scores, mirrored_scores = (hpcswarm.flock.scores(*flock, horizon=2) for flock in flocks)
    swap = lessons._mirrored_moves(SMALL)
    inputs, moves = lessons._half_mirrored(seen.copy(), seen.copy(), scores.argmax(axis=1), swap)
    assert np.array_equal(inputs[::2], senses.as_inputs(mirrored, mirrored)[::2])
    assert np.array_equal(inputs[1::2], senses.as_inputs(seen, seen)[1::2])
    assert np.array_equal(mirrored_scores[everyone, moves][::2], scores.max(axis=1)[::2])


def test_labels_are_fsm_s_while_a_network_flies():
    (own, _), (led, _) = (
        mimic.gather(SMALL, runs=2, steps=6, seed=1, network=network).runs
        for network in (None, always(0))
    )
    assert own[:2].tobytes() == led[:2].tobytes()
    assert not np.array_equal(own["view"][2], led["view"][2])
    chosen = np.take_along_axis(led["scores"], led["move"][..., None], axis=2)[..., 0]
    assert np.array_equal(chosen, led["scores"].max(axis=2))
    assert len(np.unique(led["move"][1:])) == 5


def invented(runs):
    """Runs whose label can be read only from the view before: is its left or its right fuller?"""
    rows = np.zeros((runs, 41, 50), mimic.gather(SMALL, runs=2, steps=1, seed=1).runs[0].dtype)
    rows["view"] = np.random.default_rng(1).integers(256, size=rows["view"].shape)
    halves = rows["view"][:, :-1].reshape(runs, 40, 50, 2, 20).sum(axis=4)
    rows["move"][:, 1:] = halves[..., 0] > halves[..., 1]
    return rows


def test_training_learns_from_the_earlier_view_and_never_from_held_out_runs():
    rows = invented(10)
    settings = {"seed": 1, "hidden": [8], "epochs": 8, "rate": 0.01}
    trained = mimic.train(mimic.Samples(SMALL, list(rows)), **settings)
    assert (trained.samples, trained.held_out.samples) == (18_000, 2000)
    assert trained.held_out.accuracy.mean > 0.95
    assert trained.held_out.baseline.mean == np.bincount(rows["move"][0, 1:].ravel()).max() / 2000
    rows["move"][0] = 4
    again = mimic.train(mimic.Samples(SMALL, list(rows)), **settings)
    assert np.array_equal(again.network.values, trained.network.values)


def test_the_predictor_foresees_a_flock_on_the_network():
    flock = Flock(agents=20, predictor="network")
    run = hpcswarm.run(flock.replace(decide="network"), steps=7, seed=1)
    state = hpcswarm.run(flock.replace(decide="network"), steps=3, seed=1).state
    flown = run.frames["position"][3:] - state["position"]
    np.testing.assert_allclose(predict(flock, state, 1, 4), flown, atol=1e-9)
    assert hpcswarm.flock.scores(state["position"], state["heading"], predictor="network").any()


def test_the_predictor_serves_any_body_and_actions():
    usual = SMALL.replace(predictor="network")
    other = usual.replace(actions="sampled", blind_spot=64)
    first, second = (predict(flock, flock.first_state(1, None), 1, 1) for flock in (usual, other))
    assert np.array_equal(first, second)


@pytest.mark.parametrize("use", ["decide", "predictor"])
def test_a_run_resumes_without_the_network_s_file(use):
    shutil.copy(pilot.SHIPPED, "own.npz")
    flock = SMALL.replace(**{use: "network"}, network="own.npz")
    whole = hpcswarm.run(flock, steps=12, seed=1)
    hpcswarm.run(flock, steps=5, seed=1, out="run.h5")
    Path("own.npz").unlink()
    resumed = hpcswarm.resume("run.h5", steps=12)
    assert np.array_equal(resumed.frames["position"], whole.frames["position"])


def test_flying_needs_no_extra_and_training_names_it(monkeypatch, capsys):
    always(1).save("left.npz")
    command(f"{GATHER} --runs 2", capsys)
    for module in ("sklearn", "sklearn.neural_network"):
        monkeypatch.setitem(sys.modules, module, None)
    flown = command("mimic fly --network left.npz --steps 3", capsys)
    assert (hpcswarm.load(flown["out"]).frames["move"][1:] == 1).all()
    assert execute(["mimic", "train", "samples"]) == 2
    assert "pip install scikit-learn" in capsys.readouterr().err


def test_gathering_goes_on_and_keeps_other_samples(capsys):
    seed = command(f"{GATHER} --runs 2", capsys)["seed"]
    Path("samples/run-000000.npy").unlink()
    assert command(f"{GATHER} --runs 3", capsys)["samples"] == 3 * 8 * 10
    command(f"{GATHER} --runs 3 --seed {seed} --out whole --threads 2", capsys)
    assert files("samples") == files("whole")
    assert execute(f"{GATHER} --noise 1".split()) == 2
    assert "noise = 0.0, not 1.0" in capsys.readouterr().err
    assert files("samples") == files("whole")
    assert command(f"{GATHER} --noise 1 --runs 2 --overwrite", capsys)["runs"] == 2


def test_a_dry_run_costs_the_missing_runs_and_writes_nothing(capsys):
    dry = f"{GATHER} --steps 200 --decide network --dry-run"
    whole = command(f"{dry} --runs 6", capsys)
    assert whole["core_seconds"] > 0
    assert not list(Path().iterdir())
    command(f"{GATHER} --steps 200 --decide network --runs 2", capsys)
    size = Path("samples/run-000000.npy").stat().st_size
    assert whole["disk"] == pytest.approx(6 * size, rel=0.01)
    assert command(f"{dry} --runs 6", capsys)["disk"] == pytest.approx(4 * size, rel=0.01)
    assert command(f"{dry} --runs 2", capsys)["seconds"] == 0
    assert execute(f"{dry} --noise 1".split()) == 2


def test_samples_never_mix_two_networks(capsys):
    gather = f"{GATHER} --predictor network --network own.npz --threads 1"
    always(1).save("own.npz")
    command(f"{gather} --runs 2", capsys)
    label, before = folders.Label.read(Path("samples")), files("samples")
    always(2).save("own.npz")
    assert execute(f"{gather} --runs 3".split()) == 2
    assert "another network" in capsys.readouterr().err
    assert execute(["mimic", "refine", "own.npz", "samples"]) == 2
    assert "own.npz has changed" in capsys.readouterr().err
    # As if the file were replaced while gathering goes on.
    with team_of(None, 1) as team, pytest.raises(InputError, match=r"own\.npz has changed"):
        list(folders.fill(Path("samples"), label, 3, False, team, replacing))
    assert files("samples") == before


def test_a_folder_s_functions_run_only_if_they_are_named_again(capsys):
    Path("own.py").write_text("def moves(rules):\n    return [(0, 10), (20, 10), (0, 8)]\n")
    command(f"{GATHER} --actions own.py:moves --runs 2", capsys)
    assert execute(["mimic", "train", "samples"]) == 2
    assert f"add --function={Path('own.py').absolute()}:moves" in capsys.readouterr().err
    command("mimic train samples --function own.py:moves --hidden 4 --epochs 1", capsys)
    small = "--rounds 1 --runs 2 --steps 4 --flocks 2 --flight 4 --out next.npz"
    command(f"mimic refine mimic.npz samples --function own.py:moves {small}", capsys)
    assert Network.load("next.npz").sizes.tolist() == [80, 4, 3]
    Path("other.py").write_text("raise SystemError('this ran')")
    label = Path("samples/samples.json")
    label.write_text(label.read_text().replace("own.py", "other.py"))
    with pytest.raises(InputError, match="you must name"):
        mimic.open_samples("samples", "own.py:moves")


def test_the_commands_train_refine_and_compare(capsys):
    command(f"{GATHER} --runs 11 --seed 1", capsys)
    trained = command("mimic train samples --hidden 6,4 --epochs 1", capsys)
    assert (trained["samples"], trained["held_out"]) == (9 * 80, 2 * 80)
    assert trained["baseline"] >= 0.2
    assert execute(["mimic", "train", "samples"]) == 2
    small = "--runs 2 --steps 8 --flocks 2 --flight 100 --seed 1 --whole 1"
    refined = command(f"mimic refine mimic.npz samples --rounds 2 {small} --out next.npz", capsys)
    assert (refined["rounds"], refined["samples"]) == (2, 11 * 80)
    assert "whole" in refined["failures"]
    assert Network.load("next.npz").sizes.tolist() == [80, 6, 4, 5]


def test_a_trial_reports_the_runs_that_its_seeds_give():
    trial = mimic.compare(SMALL, always(3), seed=5, flocks=2, flight=20)
    always(3).save("steady.npz")
    flocks = SMALL.replace(decide="network", network="steady.npz"), SMALL
    for flights, flock in zip(trial[:2], flocks, strict=True):
        measures = hpcswarm.run(flock, steps=20, seed=6).measures
        assert flights.opacity[1] == pytest.approx(measures["opacity"][[10, 20]].mean())
        assert flights.kept[1] == measures["main_fraction"][-1]


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ("mimic fly --sensors 20", "for 40 sensors"),
        ("mimic fly --network none.npz", "none.npz"),
        ("mimic fly --steer 1", "naive"),
        ("flock --network any.npz", "decide or predictor"),
        ("mimic train nowhere", "mimic gather"),
        ("mimic train nowhere --hidden 10,x", "hidden = 10,x"),
        ("mimic gather --runs 1", "runs = 1"),
        ("mimic gather --actions sampled --dry-run", "fixed set of moves"),
        ("mimic gather --blind-spot 90", "sees discs all round"),
        ("mimic gather --walls maze", "cannot see"),
        ("mimic gather --predictor own.py:predict", "own.py"),
    ],
)
def test_bad_input_gets_one_line_and_no_file(flags, complaint, capsys):
    assert execute(flags.split()) == 2
    assert complaint in (message := capsys.readouterr().err)
    assert message.count("\n") == 1
    assert not list(Path().iterdir())


def test_a_damaged_run_is_named(capsys):
    command(f"{GATHER} --runs 2", capsys)
    Path("samples/run-000001.npy").write_bytes(b"\x93NUMPY")
    with pytest.raises(InputError, match=r"run-000001\.npy is damaged"):
        mimic.train(mimic.open_samples("samples"), seed=1)


@pytest.mark.slow
def test_the_shipped_network_flies_as_fsm_does():
    """FSM's order, opacity and density here come from an independent program."""
    runs = [hpcswarm.run(Flock(decide="network"), seed=seed, every=1000) for seed in range(1, 11)]
    assert sum(run.measures["main_fraction"][-1] >= 0.9 for run in runs) >= 8
    order, opacity, density = (
        np.mean([run.summary[name].mean for run in runs]) for name in Flock().measures[:3]
    )
    assert order == pytest.approx(0.984, abs=0.01)
    assert (opacity, density) == pytest.approx((0.385, 0.0105), rel=0.2)


def test_the_shipped_network_beats_the_baseline_on_fresh_runs():
    found = mimic.accuracy(Network.load(pilot.SHIPPED), mimic.gather(Flock(), runs=2, seed=77).runs)
    assert found.accuracy.mean > 1.5 * found.baseline.mean
