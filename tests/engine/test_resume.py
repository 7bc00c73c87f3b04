import errno
import os
import signal
from pathlib import Path

import numpy as np
import pytest
from support import HPCSWARM, SMALL, call, checkpoints, contents, running, script, wait_for

from hpcswarm import Flock, InputError, Stopped, info, resume, run
from hpcswarm.engine.journal import Journal

FLOCK = Flock(agents=12, horizon=2, noise=3)
OPTIONS = {"steps": 30, "every": 4, "seed": 5}


def uninterrupted(**changes):
    run(FLOCK, **OPTIONS | changes, out="whole.h5", overwrite=True)
    return contents("whole.h5")


def signal_at(step, number=signal.SIGUSR1):
    return lambda done, _: done == step and signal.raise_signal(number)


def stop_at(step, **changes):
    with pytest.raises(Stopped):
        run(FLOCK, **OPTIONS | changes, out="a.h5", progress=signal_at(step))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1])
def test_a_signal_stops_at_a_checkpoint_and_says_how_to_go_on(number, caplog):
    handler = signal.getsignal(number)
    with pytest.raises(Stopped) as stopped:
        run(FLOCK, **OPTIONS, out="my run.h5", progress=signal_at(13, number))
    assert stopped.value.code == 75
    assert f"{number.name} at step 13 of 30. To go on: hpcswarm resume 'my run.h5'" in caplog.text
    assert signal.getsignal(number) == handler
    assert [info("my run.h5")[key] for key in ("status", "done", "total")] == ["stopped", 13, 30]
    resume("my run.h5")
    assert contents("my run.h5") == uninterrupted()


def test_the_shortest_wall_time_still_makes_progress():
    for allocation in range(29):
        with pytest.raises(Stopped):
            run(FLOCK, **OPTIONS, out="a.h5", resume=True, walltime=1e-9)
        assert info("a.h5")["done"] == allocation + 1
    run(FLOCK, **OPTIONS, out="a.h5", resume=True, walltime=1e-9)
    assert contents("a.h5") == uninterrupted()
    assert len(info("a.h5")["jobs"]) == 30


def test_a_finished_run_extends_even_with_a_stop_on_the_way():
    run(FLOCK, **OPTIONS | {"steps": 10}, out="a.h5")
    short = contents("a.h5")
    with pytest.raises(Stopped):
        resume("a.h5", steps=30, progress=signal_at(21))
    assert contents("a.h5") == short
    Path("a.h5").rename("moved.h5")
    with pytest.raises(InputError, match="put that file back"):
        resume("a.h5")
    Path("moved.h5").rename("a.h5")
    resume("a.h5")
    assert contents("a.h5") == uninterrupted()


def test_a_stopped_run_can_end_where_it_stands_but_not_before():
    stop_at(13)
    with pytest.raises(InputError, match="has reached step 13"):
        resume("a.h5", steps=12)
    resume("a.h5", steps=13)
    assert contents("a.h5") == uninterrupted(steps=13)


def test_resuming_a_finished_run_leaves_it_untouched():
    run(FLOCK, **OPTIONS, out="a.h5")
    before = Path("a.h5").read_bytes()
    resume("a.h5")
    assert Path("a.h5").read_bytes() == before


def test_a_run_that_died_before_any_checkpoint_keeps_its_start():
    np.savetxt("start.txt", np.random.default_rng(1).uniform(0, 40, (12, 3)))
    expected = uninterrupted(start="start.txt")
    with pytest.raises(ZeroDivisionError):
        run(FLOCK, **OPTIONS, start="start.txt", out="a.h5", progress=lambda *_: 1 / 0)
    Path("start.txt").unlink()
    resume("a.h5")
    assert contents("a.h5") == expected


def test_a_run_that_died_before_any_checkpoint_does_not_block_its_name():
    with pytest.raises(ZeroDivisionError):
        run(FLOCK, out="a.h5", progress=lambda *_: 1 / 0)
    run(FLOCK, **OPTIONS, out="a.h5")
    assert contents("a.h5") == uninterrupted()


@pytest.mark.parametrize(
    ("model", "changes", "complaint"),
    [
        (FLOCK, {}, "unfinished"),
        (FLOCK.replace(horizon=3), {"resume": True}, "horizon = 2, not 3"),
        (FLOCK, {"resume": True, "seed": 6}, "seed = 5, not 6"),
        (FLOCK, {"resume": True, "every": 1}, "every = 4, not 1"),
    ],
)
def test_unfinished_work_is_never_mixed_with_other_work(model, changes, complaint):
    stop_at(13)
    with pytest.raises(InputError, match=complaint):
        run(model, **OPTIONS | changes, out="a.h5")
    assert info("a.h5")["done"] == 13


def test_settings_that_are_left_out_are_those_of_the_stopped_run():
    stop_at(13, settle=3)
    run(FLOCK, out="a.h5", resume=True)
    assert info("a.h5")["schedule"] == OPTIONS | {"settle": 3}


def test_a_requeued_job_overwrites_an_older_run_but_never_its_own(monkeypatch):
    run(FLOCK, steps=5, seed=9, out="a.h5")
    monkeypatch.setenv("SLURM_JOB_ID", "42")
    for restarts in (1, 2, 3):
        monkeypatch.setenv("SLURM_RESTART_COUNT", str(restarts))
        with pytest.raises(Stopped):
            run(FLOCK, out="a.h5", overwrite=True, walltime=1e-9)
        assert info("a.h5")["done"] == restarts


def test_a_result_never_serves_the_frames_of_its_files_successor():
    first = run(FLOCK, steps=2, out="a.h5")
    run(FLOCK, steps=2, out="a.h5", overwrite=True)
    with pytest.raises(InputError, match="overwritten"):
        first.frames["position"]


def test_overwriting_discards_the_old_checkpoints():
    stop_at(13, seed=6, checkpoint=0)
    run(FLOCK, **OPTIONS, out="a.h5", overwrite=True)
    assert contents("a.h5") == uninterrupted()


@pytest.mark.parametrize("lost", [13, 4, 0])
@pytest.mark.parametrize("damage", ["cut", "flip", "empty", "delete"])
def test_a_damaged_checkpoint_costs_only_its_own_steps(lost, damage):
    stop_at(13, checkpoint=0)
    part = checkpoints("a.h5")[lost]
    data = bytearray(part.read_bytes())
    data[data.index(b"state/position.npy") + 200] ^= 1
    part.write_bytes({"cut": data[:-30], "flip": data}.get(damage, b""))
    if damage == "delete":
        part.unlink()
    steps = []
    resume("a.h5", progress=lambda step, _: steps.append(step))
    assert set(steps) == {max(lost - 1, 0), lost, *range(13, 31)}
    assert contents("a.h5") == uninterrupted()


def test_a_stop_while_a_lost_checkpoint_is_made_again_loses_nothing():
    stop_at(13)
    with pytest.raises(Stopped):
        resume("a.h5", progress=signal_at(20))
    checkpoints("a.h5")[0].unlink()
    with pytest.raises(Stopped):
        resume("a.h5", progress=signal_at(7))
    steps = []
    resume("a.h5", progress=lambda step, _: steps.append(step))
    assert set(steps) == {*range(7, 14), 30}
    assert contents("a.h5") == uninterrupted()


def test_a_resumed_run_reads_only_its_last_checkpoint_until_the_merge(monkeypatch):
    stop_at(13, checkpoint=0)
    read, numbers = Journal.read, []
    monkeypatch.setattr(Journal, "read", lambda self, key: numbers.append(key) or read(self, key))
    resume("a.h5")
    assert numbers == [13, *range(14), 30]


def test_no_wrong_byte_in_a_checkpoint_gives_wrong_arrays():
    journal, arrays = Journal(Path("parts")), {"a": np.arange(3.0), "b/c": np.arange(2)}
    journal.write(1, arrays)
    (part,) = Path("parts").iterdir()
    whole = part.read_bytes()
    for place in range(len(whole)):
        for bit in (1, 8, 128):
            part.write_bytes(whole[:place] + bytes([whole[place] ^ bit]) + whole[place + 1 :])
            assert repr(journal.read(1)) in ("None", repr(arrays))


@pytest.mark.parametrize("survivals", range(1, 12))
def test_a_disk_that_fills_at_any_write_loses_nothing_saved(survivals, monkeypatch):
    allowed, flush = iter(range(survivals)), os.fsync

    def fsync(descriptor):
        if next(allowed, None) is None:
            raise OSError(errno.ENOSPC, "full")
        flush(descriptor)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space left"):
        patch.setattr(os, "fsync", fsync)
        run(FLOCK, **OPTIONS | {"steps": 4}, out="a.h5", checkpoint=0)
    assert not Path("a.h5").exists()
    resume("a.h5")
    assert contents("a.h5") == uninterrupted(steps=4)


@pytest.mark.parametrize("blocks", [20, 150, 300])
def test_a_quota_met_during_the_merge_gets_one_line(blocks):
    command = [
        *HPCSWARM,
        "flock",
        *SMALL,
        "--steps=600",
        "--checkpoint=0.005",
        "--out=a.h5",
        "--quiet",
    ]
    call([*command, "--walltime=1e-9"], status=75)
    limited = ["bash", "-c", f'ulimit -f {blocks}; exec "$@"', "-", *command, "--resume"]
    assert call(limited, status=1).stderr.count("\n") == 1
    resume("a.h5")
    assert contents("a.h5") == uninterrupted(steps=600, every=1)


def test_a_second_job_is_refused_but_a_dead_one_blocks_nobody():
    with running(
        [*HPCSWARM, "flock", *SMALL, "--steps=1e7", "--every=4", "--checkpoint=0.05", "--out=a.h5"]
    ) as job:
        wait_for(lambda: len(checkpoints("a.h5")) > 1)
        assert info("a.h5")["status"] == "running"
        assert info("a.h5")["done"] > 0
        with pytest.raises(InputError, match="another job"):
            run(FLOCK, out="a.h5", overwrite=True)
        job.kill()
        job.wait()
    assert info("a.h5")["status"] == "stopped"
    steps = info("a.h5")["done"] + 9
    resume("a.h5", steps=steps)
    assert contents("a.h5") == uninterrupted(steps=steps)


# Each child is forked with the kernels loaded, so that the kills fall on work and not start-up.
KILLER = """
    import os, random, signal, sys, time
    from pathlib import Path
    import hpcswarm

    flock, rng = hpcswarm.Flock(agents=12, horizon=2, noise=3), random.Random(1)
    options = dict(seed=5, resume=True, threads=1, checkpoint=0.002)
    def work(out, stage):
        if sys.argv[1] == "run":
            hpcswarm.run(flock, steps=20 * stage, every=4, out=out, **options)
        else:
            vary = {"turn": [10, 15]}
            hpcswarm.sweep(flock, vary, repeats=stage, steps=20, out=out, **options)

    stages, kills, merges = int(sys.argv[2]), 0, 0
    work("whole.h5", stages)
    for stage in range(1, stages + 1):
        for attempt in range(1000):
            if not (child := os.fork()):
                work("a.h5", stage)
                os._exit(0)
            if attempt == 0:
                while not Path("a.h5.parts/.draft.h5").exists() and stage % 2:
                    if os.waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                        break
            time.sleep(rng.uniform(0, 0.01 * (1 + attempt)))
            os.kill(child, signal.SIGKILL)
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            if status == 0:
                break
            assert status == -signal.SIGKILL
            kills, merges = kills + 1, merges + Path("a.h5.parts/.draft.h5").exists()
    print(kills, merges)
"""


@pytest.mark.parametrize("kind", ["run", "sweep"])
@pytest.mark.parametrize("stages", [6, pytest.param(40, marks=pytest.mark.slow)])
def test_kills_at_random_moments_lose_and_double_nothing(kind, stages):
    done = call([*script(KILLER), kind, str(stages)], timeout=600)
    kills, during_merge = map(int, done.stdout.split())
    assert kills >= stages
    assert during_merge >= 1
    assert contents("a.h5") == contents("whole.h5")
    assert sorted(path.name for path in Path().iterdir()) == ["a.h5", "script.py", "whole.h5"]
