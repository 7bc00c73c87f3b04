import importlib
import json
import warnings
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray
from numpy.testing import assert_allclose, assert_array_equal
from support import Toy, contents

import hpcswarm
from hpcswarm import Flock, InputError, run
from hpcswarm.engine import loop
from hpcswarm.engine.settings import Pace

FLOCK = Flock(agents=12, horizon=2)


def universe(path, agents):
    with warnings.catch_warnings(action="ignore"):
        import MDAnalysis

        return MDAnalysis.Universe.empty(agents).load_new(path, format="H5MD", convert_units=False)


def test_what_is_recorded_changes_no_number():
    whole = run(FLOCK, steps=25, seed=3)
    thinned = run(FLOCK, steps=25, seed=3, every=4, out="a.h5", checkpoint=0)
    for name in FLOCK.recorded:
        assert_array_equal(thinned.frames[name], whole.frames[name][::4])
        assert_array_equal(thinned.state[name], whole.frames[name][25])
    assert_array_equal(thinned.measures["opacity"], whole.measures["opacity"])
    assert thinned.summary == whole.summary == hpcswarm.load("a.h5").summary
    assert whole.summary["order"].mean == pytest.approx(whole.measures["order"][12:].mean())
    assert [path.name for path in Path().iterdir()] == ["a.h5"]


def test_a_drawn_seed_is_stored_and_repeats_the_run():
    first, second = run(FLOCK, steps=3, out="a.h5"), run(FLOCK, steps=3)
    assert first.schedule.seed != second.schedule.seed
    run(FLOCK, steps=3, seed=hpcswarm.info("a.h5")["schedule"]["seed"], out="b.h5")
    assert contents("a.h5") == contents("b.h5")


@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
def test_xarray_opens_a_trajectory(engine, monkeypatch):
    monkeypatch.setenv("SLURM_JOB_ID", "4711")
    flown = run(FLOCK, steps=10, every=5, seed=1, out="a.h5")
    with xarray.open_dataset("a.h5", engine=engine) as data:
        assert data.position.dims == ("time", "agent", "space")
        assert data.time.values.tolist() == [0, 5, 10]
        assert_array_equal(data.position.sel(time=10, space=["x", "y"]), flown.state["position"])
        assert (data.position.sel(space="z") == 0).all()
        assert_array_equal(data.order.sel(step=7), flown.measures["order"][7])
        header = json.loads(data.attrs["hpcswarm"])
    assert Flock(**header["parameters"]).model_dump() == FLOCK.model_dump()
    assert header["jobs"][0]["job_id"] == "4711"
    assert header["jobs"][0]["versions"]["numpy"] == np.__version__


def test_mdanalysis_opens_a_trajectory():
    flown = run(FLOCK, steps=11, every=5, seed=1, out="a.h5")
    frames = universe("a.h5", 12).trajectory
    assert len(frames) == 3
    assert_allclose(frames[2].positions[:, :2], flown.frames["position"][2], rtol=1e-6)
    assert (frames[2].time, frames[2].data["order"]) == (10, flown.measures["order"][10])


def test_the_format_holds_three_dimensions_a_box_species_and_presence():
    flown = run(Toy(), steps=2, seed=1, out="a.h5")
    last = universe("a.h5", 4).trajectory[2]
    assert_allclose(last.positions, flown.state["position"], rtol=1e-6)
    assert_allclose(last.dimensions, [10, 10, 10, 90, 90, 90])
    with xarray.open_dataset("a.h5", engine="h5netcdf") as data:
        assert data.present.sum("agent").values.tolist() == [1, 2, 3]
        assert data.species[0].values.tolist() == [0, 1, 0, 1]


def test_a_file_of_format_1_opens_and_extends():
    Path("a.h5").write_bytes(Path(__file__).with_name("format1_run.h5").read_bytes())
    old = hpcswarm.load("a.h5")
    assert old.frames["position"].shape == (3, 6, 2)
    hpcswarm.resume("a.h5", steps=9)
    run(old.model, steps=9, every=2, seed=1, out="b.h5")
    assert contents("a.h5") == contents("b.h5")


def test_a_later_format_asks_for_an_upgrade():
    run(FLOCK, steps=0, out="a.h5")
    with h5py.File("a.h5", "r+") as file:
        file.attrs["hpcswarm"] = '{"format_version": 99}'
    with pytest.raises(InputError, match="upgrade"):
        hpcswarm.load("a.h5")


def test_segments_stay_small_however_long_the_run(monkeypatch):
    monkeypatch.setattr(loop, "SEGMENT_BYTES", 20_000)
    sizes = []

    def look(step, _):
        if step == 300:
            sizes.extend(part.stat().st_size for part in Path("a.h5.parts").glob("*.npz"))

    run(Toy(), steps=300, out="a.h5", progress=look)
    assert len(sizes) > 5
    assert max(sizes) < 20_000


def test_starts_from_a_table_a_frame_and_a_state_agree():
    earlier = run(FLOCK, steps=5, every=2, seed=1, out="earlier.h5")
    frame = {name: earlier.frames[name][1] for name in ("position", "heading")}
    np.savetxt("start.txt", np.column_stack(list(frame.values())))
    for start in (
        {"start": "start.txt"},
        {"start": "earlier.h5", "start_frame": -2},
        {"start": frame},
    ):
        flown = run(Flock(horizon=2), steps=0, **start)
        assert_array_equal(flown.state["position"], frame["position"])
        assert_array_equal(flown.state["heading"], frame["heading"])
    assert_array_equal(
        run(FLOCK, steps=0, start="earlier.h5").state["heading"], earlier.state["heading"]
    )
    with pytest.raises(InputError, match="the start has 12"):
        run(Flock(agents=50), start="start.txt")
    with pytest.raises(InputError, match="frames 0 to 2"):
        run(FLOCK, start="earlier.h5", start_frame=3)


def test_nothing_is_replaced_without_leave_or_before_its_successor_is_whole():
    Path("a.h5").write_text("precious")
    with pytest.raises(InputError, match="--overwrite"):
        run(Toy(), out="a.h5")
    with pytest.raises(InputError, match="not an HDF5 file"):
        run(Toy(), out="a.h5", resume=True)
    with pytest.raises(ArithmeticError):
        run(Toy(fails_at=3), out="a.h5", overwrite=True)
    assert Path("a.h5").read_text() == "precious"
    assert run(Toy(), steps=2, out="a.h5", overwrite=True).frames["position"].shape == (3, 4, 3)


def test_a_file_that_takes_the_name_during_a_run_is_kept():
    with pytest.raises(InputError, match="has appeared"):
        run(FLOCK, steps=3, out="a.h5", progress=lambda *_: Path("a.h5").write_text("precious"))
    Path("a.h5").rename("kept")
    assert hpcswarm.resume("a.h5").schedule.steps == 3


def test_a_run_too_long_for_memory_is_refused_with_the_estimate():
    with pytest.raises(InputError, match=r"needs about .* TB"):
        run(Flock(), steps=10**10)


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("90", 90), ("1h30m", 5400), ("1.5 h", 5400), ("10min", 600), ("2-01:00:30", 176430)],
)
def test_times_as_people_write_them(text, seconds):
    assert Pace(walltime=text).walltime == seconds


def test_estimates_of_time_and_disk_follow_the_work():
    # Sleeping never ends early, so the time has a sure lower bound.
    toy = Toy(agents=2000, pause=0.001)
    assert hpcswarm.estimate(toy, steps=100).core_seconds > 200
    assert hpcswarm.estimate(toy, {"agents": [1000, 2000]}, repeats=3, steps=10).core_seconds > 90
    run(Flock(horizon=1), steps=1000, out="a.h5")
    disk = hpcswarm.estimate(Flock(horizon=1), steps=1000).disk
    assert disk == pytest.approx(Path("a.h5").stat().st_size, rel=0.2)


def test_an_imported_function_may_stand_for_its_name(monkeypatch):
    Path("my_rules.py").write_text("def straight(rules):\n    return [(0, 3)]\n")
    monkeypatch.syspath_prepend(".")
    flock = hpcswarm.Flock(
        agents=2, horizon=1, actions=importlib.import_module("my_rules").straight
    )
    velocity = hpcswarm.run(flock, steps=1).state["velocity"]
    assert np.hypot(*velocity.T) == pytest.approx([3, 3])
    with pytest.raises(hpcswarm.InputError, match="top level of another file"):
        hpcswarm.Flock(actions=lambda rules: [(0, 3)])
