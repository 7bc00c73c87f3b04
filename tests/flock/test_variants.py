import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from support import HPCSWARM, call, contents, on_ranks

import hpcswarm
from hpcswarm import Flock, InputError, run
from hpcswarm.cli.main import execute
from hpcswarm.consistency import self_consistent
from hpcswarm.flock import Rules, sampled_moves, scores
from hpcswarm.flock.inspection import branches
from hpcswarm.flock.rollouts import roll_outs
from hpcswarm.view.decision import draw_decision

OWN = Path(__file__).with_name("own_rules.py")
SETTLED = np.loadtxt(Path(__file__).with_name("settled.txt"))
SNAPSHOT = SETTLED[:, :2], SETTLED[:, 2]
MIXES = [
    {"predictor": "order", "elongation": 2, "blind_spot": 90, "actions": "sampled", "samples": 9},
    {"predictor": "topological", "blind_spot": 90, "score": "continuous"},
    {"predictor": f"{OWN}:jittery", "actions": f"{OWN}:eleven_moves", "score": f"{OWN}:entropy"},
]


def test_sampled_moves_are_uniform_and_independent():
    rules = Rules(actions="sampled", samples=3, roll_outs=2, horizon=3)
    drawn = roll_outs(rules, np.arange(3000), range(3), 1, 1)
    assert (
        stats.kstest(np.degrees(drawn[:, :, 0, :, 0]).ravel(), "uniform", (-15, 30)).pvalue > 1e-3
    )
    assert stats.kstest(drawn[:, :, 0, :, 1].ravel(), "uniform", (8, 4)).pvalue > 1e-3
    assert_array_equal(drawn[:, :, 0, 0], drawn[:, :, 1, 0])
    later = roll_outs(rules, np.arange(3000), range(3), 1, 2)
    parts = drawn[:, :, 0], drawn[:, :, 1, 1:], later[:, :, 0], np.roll(drawn[:, :, 0], 1, axis=0)
    columns = np.hstack([part.reshape(3000, -1) for part in parts])
    assert abs(np.corrcoef(columns.T) - np.eye(columns.shape[1])).max() < 5 / 3000**0.5


def test_agents_fly_the_best_sampled_move():
    flock = Flock(agents=20, actions="sampled", samples=11, roll_outs=5)
    frames = run(flock, steps=1, seed=7).frames
    position, heading, move = frames["position"], frames["heading"], frames["move"][1]
    table = scores(position[0], heading[0], actions="sampled", samples=11, roll_outs=5, seed=7)
    assert_array_equal(table[range(20), move], table.max(axis=1))
    turn, distance = sampled_moves(flock, range(20), 7, 1)[range(20), move].T
    assert_allclose(heading[1], heading[0] + turn, atol=1e-15)
    assert_allclose(np.diff(position, axis=0)[0] @ [1, 1j], distance * np.exp(1j * heading[1]))


@pytest.mark.parametrize(
    ("own", "built_in"),
    [
        ({"predictor": f"{OWN}:ballistic"}, {}),
        ({"actions": f"{OWN}:usual_moves"}, {}),
        ({"score": f"{OWN}:entropy"}, {"score": "entropy"}),
    ],
)
def test_a_users_copy_of_a_built_in_rule_gives_its_scores(own, built_in):
    shared = {"horizon": 3, "blind_spot": 100, "sensors": 70}
    expected = scores(*SNAPSHOT, **shared, **built_in)
    assert_allclose(scores(*SNAPSHOT, **shared, **own), expected, rtol=1e-12)


def test_a_users_score_sees_each_agents_own_roll_outs():
    Path("own.py").write_text(
        "def first_left(futures):\n    return 50 + futures.positions[futures.depths == 1, 1][0]"
    )
    rules = {"actions": "sampled", "samples": 9, "roll_outs": 3, "collisions": "none", "radius": 2}
    turns, distances = sampled_moves(Rules(**rules), range(len(SETTLED)), 0, 1).transpose(2, 0, 1)
    found = scores(*SNAPSHOT, score="own.py:first_left", **rules)
    assert_allclose(found, 50 + distances * np.sin(turns))


@pytest.mark.parametrize(
    ("choice", "source", "complaint"),
    [
        ("predictor", "lambda positions: 0", r"must take \(positions, headings, rules, rng\)"),
        ("predictor", "lambda p, h, rules, rng: p", r"shape \(3, 2\).*\(4, 3, 2\)"),
        ("predictor", "lambda p, h, rules, rng: [p * float('nan')] * 4", "NaN"),
        ("predictor", "lambda p, h, rules, rng: [p + 1e30] * 4", "within"),
        ("predictor", "lambda p, h, rules, rng: None", "NoneType"),
        ("actions", "lambda rules: []", "from 1 to 127 pairs"),
        ("actions", "lambda rules: [(0, 1), (2,)]", "equal length"),
        ("actions", "lambda rules: [(0, 0)]", "not all 0"),
        ("actions", "lambda rules: [(0, 1), (0, -1)]", "distances from 0"),
        ("score", "lambda futures: -1", "0 or more"),
        ("score", "lambda futures: futures.paths", "one number"),
        ("score", "3", "no function"),
    ],
)
def test_a_users_mistake_is_named(choice, source, complaint):
    Path("own.py").write_text(f"mine = {source}")
    with pytest.raises(InputError, match=complaint):
        run(Flock(agents=3, **{choice: "own.py:mine"}), steps=1)


def test_a_tree_that_cannot_fit_is_refused():
    Path("own.py").write_text("def many(rules): return [(k**0.5, 10) for k in range(100)]")
    with pytest.raises(InputError, match="memory"):
        run(Flock(actions="own.py:many", horizon=5), steps=1)
    with pytest.raises(InputError, match="too long for 100 moves"):
        run(Flock(actions="own.py:many", horizon=6), steps=1)


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({"predictor": "vicsec"}, "choose from ballistic, order, topological"),
        ({"score": "cont"}, "did you mean 'count'"),
        ({"target_order": 0.9}, "no effect unless predictor is order or topological"),
        ({"samples": 20}, "no effect unless actions is sampled"),
        ({"predictor": "topological", "target_order": 0.9, "predictor_noise": 9}, "not both"),
        ({"blind_spot": 360}, "blind_spot = 360"),
        ({"elongation": 0.5}, "elongation = 0.5"),
    ],
)
def test_bad_choices_are_named(values, complaint):
    with pytest.raises(InputError, match=complaint):
        Flock(**values)


@pytest.mark.parametrize("mix", MIXES, ids=range(3))
def test_threads_and_a_resume_change_no_bit(mix):
    flock = Flock(agents=12, horizon=2, **mix)
    run(flock, steps=8, seed=3, out="whole.h5", threads=3)
    run(flock, steps=3, seed=3, out="parts.h5", threads=1)
    run(flock, steps=8, out="parts.h5", resume=True, threads=1)
    assert contents("parts.h5") == contents("whole.h5")


@pytest.mark.slow
@pytest.mark.parametrize("mix", MIXES, ids=range(3))
def test_ranks_change_no_bit(mix):
    values = {"agents": 30, "horizon": 3, **mix}
    run(Flock(**values), steps=8, seed=3, out="one.h5")
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in values.items()]
    call(on_ranks(3, [*HPCSWARM, "flock", *flags, "--steps=8", "--seed=3", "--out=three.h5"]))
    assert contents("three.h5") == contents("one.h5")


def test_looking_at_a_file_runs_none_of_its_functions():
    Path("own.py").write_text(
        "def moves(rules):\n    open('ran', 'w').close()\n    return [(0, 9)]"
    )
    run(Flock(agents=3, actions="own.py:moves"), steps=2, out="run.h5")
    Path("ran").unlink()
    hpcswarm.flock.custom.moves.cache_clear()
    for command in ("info", "measure", "view", "export"):
        assert execute([command, "run.h5"]) == 0
    assert not Path("ran").exists()


@pytest.mark.parametrize("mix", [MIXES[0], {"actions": f"{OWN}:eleven_moves"}], ids=range(2))
def test_a_drawn_decision_has_the_live_moves_of_the_scores(mix):
    rules, crowded = mix | {"horizon": 2}, SNAPSHOT[0] / 2
    alive = scores(crowded, SNAPSHOT[1], **rules) > 0
    agent = int(abs(alive.mean(axis=1) - 0.5).argmin())
    tree = branches(crowded, SNAPSHOT[1], agent, Rules(**rules))
    assert 0 < alive[agent].mean() < 1
    assert_array_equal(tree.first_moves[~tree.collides].any(axis=0), alive[agent])
    draw_decision(crowded, SNAPSHOT[1], agent, Rules(**rules)).figure.savefig("decision.png")


def test_each_iteration_targets_the_last_order():
    flock = Flock(agents=15, horizon=3, predictor="order", target_order=0.9)
    found = self_consistent(flock, iterations=3, tolerance=0, steps=40, seed=1)
    assert_allclose(found.targets, [0.9, *found.orders[:2]], atol=5e-6)
    last = run(flock.replace(target_order=found.targets[2]), steps=40, seed=1)
    assert (last.summary["order"].mean, found.converged) == (found.orders[2], False)
    assert self_consistent(flock, tolerance=0.1, steps=40, seed=1).targets.tolist() == [0.9]
    with pytest.raises(InputError, match="set predictor to order or topological"):
        self_consistent(Flock())


ITERATE = ["self-consistent", "--agents=12", "--horizon=2", "--tolerance=0", "--json"]


def test_the_iteration_goes_on_from_its_files_as_it_began(capsys):
    def answer(*words):
        assert execute([*ITERATE, *words]) == 0
        return json.loads(capsys.readouterr().out)

    seed = answer("--iterations=2", "--steps=20", "--settle=3")["seed"]
    assert execute([*ITERATE, "--iterations=3"]) == 2
    assert execute([*ITERATE, "--steps=40", "--resume"]) == 2
    assert "has steps = 20, not 40" in capsys.readouterr().err
    whole = answer("--iterations=3", "--steps=20", "--settle=3", f"--seed={seed}", "--out=whole")
    assert answer("--iterations=3", "--resume")["orders"] == whole["orders"]
    assert contents("self-consistent/iteration-3.h5") == contents("whole/iteration-3.h5")


def test_overwriting_leaves_no_old_iteration_unless_it_is_refused_or_requeued(monkeypatch):
    def files_after(*words):
        status = execute([*ITERATE, "--steps=5", "--overwrite", "--out=all", *words])
        return status, len(list(Path("all").iterdir()))

    monkeypatch.setenv("SLURM_JOB_ID", "7")
    assert files_after("--iterations=3") == (0, 3)
    assert files_after("--iterations=1", "--score=missing.py:score") == (2, 3)
    with monkeypatch.context() as requeued:
        requeued.setenv("SLURM_RESTART_COUNT", "1")
        assert files_after("--iterations=1") == (0, 3)
    assert files_after("--iterations=1") == (0, 1)


@pytest.mark.parametrize("seed", [None, 1.5, -1, 2**64])
def test_scores_refuse_a_bad_seed(seed):
    with pytest.raises(InputError, match="must be a whole number"):
        scores(*SNAPSHOT, predictor="order", seed=seed)


def test_fixed_moves_have_no_samples():
    with pytest.raises(InputError, match="not sampled"):
        sampled_moves(Flock(), [0], 1, 1)
