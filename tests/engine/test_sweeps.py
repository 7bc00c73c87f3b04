import csv
import functools
import hashlib
import os
import signal
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import xarray
from numpy.testing import assert_array_equal
from support import Toy, contents

import hpcswarm
from hpcswarm import Flock, InputError, Stopped, sweep
from hpcswarm.engine.sweeps.grid import parse_values

FLOCK = Flock(agents=8, horizon=2)


def draw(a, seed):
    return a + np.random.default_rng(seed).random()


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("4, 5,6", [4, 5, 6]),
        ("100:200:50", [100, 150, 200]),
        ("0:0.5:0.1", [0, 0.1, 0.2, 0.3, 0.4, 0.5]),
        ("1:-1.5:-1", [1, 0, -1]),
        ("2:4,1e1", [2, 3, 4, 10]),
        ("count,entropy", ["count", "entropy"]),
    ],
)
def test_ranges_are_decimal_and_include_their_end(text, values):
    assert parse_values("a", text) == values


@pytest.mark.parametrize(
    ("vary", "options", "complaint"),
    [
        ({"horizon": "4:2"}, {}, "first:last:step"),
        ({"horizon": "1:2:0"}, {}, "first:last:step"),
        ({"box": "1:1e12"}, {}, "at most"),
        ({"horizon": [2, 30]}, {}, "horizon = 30"),
        ({"horizn": [2]}, {}, "did you mean 'horizon'"),
        ({"horizon": [2, 2.0]}, {}, "given twice"),
        ({"box": [1, np.nan]}, {}, "finite"),
        ({"box": []}, {}, "finite"),
        ({"seed": [1, 2]}, {}, "use repeats"),
        ({"box": [1, 2], "turn": [1]}, {"zipped": [("box", "turn")]}, "equally many"),
        ({"box": [1, 2], "turn": [1]}, {"zipped": ["box", "turn"]}, "equally many"),
        ({"box": [1]}, {"observe": lambda: 0}, r"must take \(run\)"),
        ({"box": [1]}, {"start": {"position": np.eye(8, 2), "heading": [0] * 8}}, "no effect"),
        ({"box": [1]}, {"repeats": 0}, "repeats = 0"),
        ({"box": [1]}, {"repeats": 10**9}, "limit"),
    ],
)
def test_a_bad_grid_is_refused_before_any_output(vary, options, complaint):
    with pytest.raises(InputError, match=complaint):
        sweep(FLOCK, vary, out="a.h5", **options)
    assert not list(Path().iterdir())


def test_seeds_follow_the_documented_hash():
    result = sweep(lambda b, a, seed: seed, {"b": ["x"], "a": [100.0, 0.5]}, repeats=3, seed=7)
    assert result.seeds[0, 0, 2] == int(hashlib.sha256(b"7;2;a=100,b='x'").hexdigest()[:12], 16)
    assert_array_equal(result["value"], result.seeds)
    assert len(np.unique(result.seeds)) == 6
    paired = sweep(draw, {"a": [1, 2]}, repeats=3, seed=7, paired=True).seeds
    assert_array_equal(paired[0], paired[1])
    assert len(np.unique(paired)) == 3


def test_any_cell_can_be_run_alone():
    result = sweep(FLOCK, {"turn": [10, 20], "score": "count,entropy"}, repeats=2, steps=20)
    alone = hpcswarm.run(FLOCK.replace(turn=20), steps=20, seed=result.seeds[1, 0, 1])
    assert (result["order"][1, 0, 1], result["order_error"][1, 0, 1]) == alone.summary["order"]


@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
def test_xarray_opens_crossed_and_zipped_axes_with_arrays_and_errors(engine):
    def cell(size, word, scale):
        return {"letters": len(word) / scale, "ramp": np.arange(size) / scale}

    vary = {"size": [2, 3], "scale": [0.5, 0], "word": ["a", "été"]}
    sweep(cell, vary, zipped=[("size", "word")], out="a.h5")
    with xarray.open_dataset("a.h5", engine=engine) as data:
        assert data.letters.dims == ("size", "scale", "repeat")
        assert data.coords["word"].values.tolist() == ["a", "été"]
        assert_array_equal(data.letters[..., 0], [[2, np.nan], [6, np.nan]])
        assert_array_equal(data.ramp.sel(scale=0.5, repeat=0), [[0, 2, np.nan], [0, 2, 4]])
        assert data.error.sel(size=2, scale=0, repeat=0).item().startswith("ZeroDivisionError")


def test_a_wider_grid_computes_only_what_is_new():
    calls = []

    def counted(a, seed):
        calls.append(a)
        return draw(a, seed)

    sweep(counted, {"a": [1, 3]}, repeats=2, out="a.h5")
    wider = sweep(counted, {"a": [3.0, 2.0, 1.0]}, repeats=3, out="a.h5", resume=True)
    assert len(calls) == 9
    sweep(draw, {"a": [3.0, 2.0, 1.0]}, repeats=3, seed=wider.seed, out="b.h5")
    assert contents("a.h5") == contents("b.h5")
    with pytest.raises(InputError, match="cells that this grid lacks"):
        sweep(counted, {"a": [1, 2]}, repeats=3, out="a.h5", resume=True)
    with pytest.raises(InputError, match="paired = False"):
        sweep(counted, {"a": [1, 2, 3]}, repeats=3, out="a.h5", resume=True, paired=True)


def test_a_failed_cell_fails_alone_and_is_the_only_one_redone(caplog):
    calls, broken = [], {2}

    def fragile(a):
        calls.append(a)
        if a in broken:
            raise SystemExit("no")
        return a

    first = sweep(fragile, {"a": [1, 2, 3]}, out="a.h5")
    assert first.errors == {(1, 0): "SystemExit: no"}
    assert "1 of 3 cells failed" in caplog.text
    assert hpcswarm.info("a.h5")["failed"] == 1
    broken.clear()
    second = sweep(fragile, {"a": [1, 2, 3]}, out="a.h5", resume=True)
    assert (calls, second.errors) == ([1, 2, 3, 2], {})
    assert second["value"].ravel().tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    "returned", [None, "1.5", 1j, {"a": 1}, {"seed": 1}, {"x/y": 1}, [[1], []]]
)
def test_a_result_that_cannot_be_stored_fails_its_cell(returned):
    assert list(sweep(lambda a: returned, {"a": [1]}, out="a.h5").errors) == [(0, 0)]


def test_batches_get_arrays_and_a_failure_is_traced_to_its_cell():
    sizes = []

    def vectorised(a, seed):
        sizes.append(len(a))
        assert 77 not in a
        return np.stack([a, seed], axis=1)

    result = sweep(vectorised, {"a": range(100)}, batch=16)
    assert max(sizes) == 16
    assert list(result.errors) == [(77, 0)]
    assert_array_equal(result["value"][:77, 0], np.stack([range(77), result.seeds[:77, 0]], axis=1))


def test_a_users_function_runs_in_one_thread_unless_asked():
    def thread(a):
        time.sleep(0.01)
        return threading.get_ident() % 2**40

    assert len(np.unique(sweep(thread, {"a": range(9)})["value"])) == 1
    assert len(np.unique(sweep(thread, {"a": range(9)}, threads=3)["value"])) == 3


def test_a_stopped_sweep_repeats_no_cell():
    calls = []

    def slow(a, seed):
        calls.append(a)
        if a == 5:
            signal.raise_signal(signal.SIGTERM)
        time.sleep(0.02)
        return draw(a, seed)

    with pytest.raises(Stopped):
        sweep(slow, {"a": range(30)}, seed=1, out="a.h5")
    assert hpcswarm.info("a.h5")["done"] == len(calls) < 30
    with pytest.raises(InputError, match="script"):
        hpcswarm.resume("a.h5")
    sweep(slow, {"a": range(30)}, out="a.h5", resume=True)
    assert sorted(calls) == list(range(30))
    sweep(draw, {"a": range(30)}, seed=1, out="b.h5")
    assert contents("a.h5") == contents("b.h5")


def scaled(a, factor):
    return a * np.sum(factor)


@pytest.mark.parametrize(
    "bind", [lambda k: functools.partial(scaled, factor=np.full(2, k)), lambda k: lambda a: a * k]
)
def test_a_function_with_other_bound_values_cannot_continue_a_sweep(bind):
    sweep(bind(1), {"a": [1]}, out="a.h5")
    sweep(bind(1), {"a": [1, 2]}, out="a.h5", resume=True)
    with pytest.raises(InputError, match="keep its settings"):
        sweep(bind(100), {"a": [1, 2, 3]}, out="a.h5", resume=True)


def test_an_axis_may_be_named_function():
    assert sweep(lambda function: function, {"function": [7]})["value"].item() == 7


def test_changed_code_is_pointed_out(caplog):
    sweep(lambda a: a, {"a": [1]}, out="a.h5")
    sweep(lambda a: -a, {"a": [1, 2]}, out="a.h5", resume=True)
    assert "code has changed" in caplog.text


def test_a_cell_may_change_the_current_folder(tmp_path):
    Path("elsewhere").mkdir()
    sweep(lambda a: os.chdir(tmp_path / "elsewhere") or a, {"a": [1, 2]}, out="a.h5", checkpoint=0)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.h5", "elsewhere"]


@pytest.mark.parametrize("lengths", [[0, 2], [2, 0]])
def test_nan_may_stand_for_an_array(lengths):
    result = sweep(lambda n: np.ones(n) if n else np.nan, {"n": lengths})
    assert not result.errors
    assert_array_equal(result["value"][:, 0], [[1, 1] if n else [np.nan] * 2 for n in lengths])


def test_the_narrower_command_does_not_discard_a_widening():
    toy, options = Toy(agents=1, pause=0.01), {"steps": 40, "out": "a.h5", "resume": True}
    sweep(toy, {"stride": [1]}, **options)
    with pytest.raises(Stopped):
        sweep(toy, {"stride": [1, 2]}, **options, walltime=0.2)
    with pytest.raises(InputError, match="this grid lacks"):
        sweep(toy, {"stride": [1]}, **options)


def test_overwriting_leaves_no_trajectory_of_the_old_sweep():
    for stride in (1, 2):
        sweep(Toy(), {"stride": [stride]}, steps=2, keep=True, out="a.h5", overwrite=True)
    assert [path.name for path in Path("a.h5.cells").iterdir()] == ["stride=2_repeat=0.h5"]


def travel(run):
    return np.diff(run.frames["position"], axis=0).sum(axis=(0, 1))


@pytest.mark.parametrize("keep", [False, True])
def test_observers_and_kept_trajectories_survive_stops(keep):
    arguments = Toy(agents=1, pause=0.01), {"stride": [2]}
    options = {
        "steps": 60,
        "seed": 1,
        "observe": travel,
        "keep": keep,
        "out": "a.h5",
        "resume": True,
    }
    for _ in range(3):
        with pytest.raises(Stopped):
            sweep(*arguments, **options, walltime=0.06)
    result = sweep(*arguments, **options)
    alone = hpcswarm.run(Toy(agents=1, stride=2), steps=60, seed=result.seeds[0, 0], out="b.h5")
    assert_array_equal(result["travel"][0, 0], travel(alone))
    if keep:
        assert contents("a.h5.cells/stride=2_repeat=0.h5") == contents("b.h5")


def test_a_sweep_keeps_its_start_for_later_cells():
    start = hpcswarm.run(FLOCK, steps=3, seed=1).state
    sweep(FLOCK, {"turn": [10]}, steps=5, seed=2, start=start, out="a.h5")
    sweep(FLOCK, {"turn": [10, 20]}, steps=5, out="a.h5", resume=True)
    sweep(FLOCK, {"turn": [10, 20]}, steps=5, seed=2, start=start, out="b.h5")
    assert contents("a.h5") == contents("b.h5")


def test_a_sweep_of_format_1_opens_and_widens():
    Path("a.h5").write_bytes(Path(__file__).with_name("format1_sweep.h5").read_bytes())
    assert hpcswarm.load("a.h5")["order"].shape == (2, 1)
    for out in ("a.h5", "b.h5"):
        sweep(FLOCK, {"turn": [10, 20]}, repeats=2, steps=20, seed=1, out=out, resume=True)
    assert contents("a.h5") == contents("b.h5")


def test_csv_has_a_row_per_cell_and_keeps_text_as_text():
    def cell(word, n):
        return {"pair": [n, 1 / n]}

    result = sweep(cell, {"word": ['=SUM(1,"2")'], "n": [-4, 0]})
    hpcswarm.export(result, "a.csv")
    seeds = [str(seed) for seed in result.seeds.ravel()]
    assert list(csv.reader(Path("a.csv").read_text().splitlines())) == [
        ["word", "n", "repeat", "seed", "pair[0]", "pair[1]", "error"],
        ['\'=SUM(1,"2")', "-4", "0", seeds[0], "-4.0", "-0.25", ""],
        ['\'=SUM(1,"2")', "0", "0", seeds[1], "", "", "ZeroDivisionError: division by zero"],
    ]


@pytest.mark.slow
def test_a_million_cells():
    result = sweep(lambda a, b: a * b, {"a": range(1000), "b": range(1000)}, out="a.h5")
    assert_array_equal(result["value"][..., 0], np.outer(range(1000), range(1000)))
