"""Real launches. Open MPI cannot launch from a process that has started MPI, so this has not."""

import json
import signal
import sys
from pathlib import Path

import pytest
from support import (
    HPCSWARM,
    ROOT,
    SMALL,
    Toy,
    call,
    checkpoints,
    contents,
    on_ranks,
    running,
    script,
    wait_for,
)

import hpcswarm

FLOCK = [*HPCSWARM, "flock", *SMALL]


@pytest.mark.parametrize("ranks", [2, 3])
def test_the_tests_for_ranks_pass(ranks):
    command = [sys.executable, "-m", "mpi4py", "-m", "pytest", "-xq", "--only-mpi"]
    tests = ROOT / "tests/parallel/test_ranks.py"
    done = call(on_ranks(ranks, [*command, tests]), EXPECTED_RANKS=str(ranks), timeout=300)
    assert "skipped" not in done.stdout


def test_files_are_identical_on_any_ranks_and_threads():
    flock = [*FLOCK, "--agents=5", "--steps=40", "--score=continuous", "--json"]
    files, summaries = [], []
    for ranks, threads in ((0, 1), (0, 4), (1, 1), (2, 2), (3, 1), (7, 1)):
        out = f"{ranks}x{threads}.h5"
        done = call(on_ranks(ranks, [*flock, f"--threads={threads}", f"--out={out}"]))
        assert hpcswarm.info(out)["jobs"][0]["ranks"] == max(ranks, 1)
        summaries.append(json.loads(done.stdout) | {"out": ""})
        files.append(contents(out))
    assert all(other == files[0] for other in files)
    assert all(other == summaries[0] for other in summaries)


def test_bad_input_under_a_launcher_is_reported_once():
    done = call(on_ranks(3, [*FLOCK, "--horizon=30"]), status=2)
    assert done.stderr.count("horizon = 30") == 1


def test_a_failure_on_one_rank_ends_a_step_that_would_take_an_hour():
    command = script("""
        from mpi4py import MPI
        import hpcswarm, support
        toy = support.Toy(agents=100_000, pause=0.1)
        if MPI.COMM_WORLD.rank == 2:
            support.time = None
        hpcswarm.run(toy, steps=1, comm=MPI.COMM_WORLD)
    """)
    done = call(on_ranks(3, command), status=None, timeout=60)
    assert done.returncode
    assert "AttributeError" in done.stderr
    assert "On rank 2" in done.stderr


def test_a_launcher_that_does_not_match_is_refused_before_any_output():
    done = call(FLOCK, status=2, SLURM_STEP_NUM_TASKS="4", SLURM_PROCID="0")
    assert "srun started 4 ranks" in done.stderr
    assert "--mpi=" in done.stderr
    assert not list(Path().iterdir())


def test_one_process_needs_no_mpi_library():
    nowhere = {"MPI4PY_LIBMPI": "/nonexistent/libmpi.so"}
    call([*FLOCK, "--steps=2"], SLURM_NTASKS="8", **nowhere)
    assert "pip install" in call([*HPCSWARM, "doctor"], **nowhere).stdout
    assert "no MPI library" in call(FLOCK, status=2, PMI_SIZE="2", **nowhere).stderr


def test_a_signal_to_the_launcher_stops_at_a_checkpoint_that_other_ranks_continue():
    command = [*FLOCK, "--steps=1e9", "--every=7", "--checkpoint=0.1", "--out=a.h5"]
    with running(on_ranks(2, command)) as process:
        wait_for(lambda: checkpoints("a.h5"))
        process.send_signal(signal.SIGUSR1)
        assert process.wait(60) == 75
    steps = f"--steps={hpcswarm.info('a.h5')['done'] + 20}"
    call(on_ranks(3, [*HPCSWARM, "resume", "a.h5", steps]))
    call([*FLOCK, steps, "--every=7", "--out=b.h5"])
    assert contents("a.h5") == contents("b.h5")


def test_a_sweeps_cell_outlasts_three_allocations_on_changing_ranks():
    command = script("""
        import sys, hpcswarm, support
        from mpi4py import MPI
        hpcswarm.sweep(
            support.Toy(agents=2, pause=0.02), {"stride": [1, 2]}, steps=80, seed=1,
            out="a.h5", resume=True, walltime=float(sys.argv[1]),
            comm=MPI.COMM_WORLD, ranks_per_cell=int(sys.argv[2]),
        )
    """)
    saved = []
    for ranks, per_cell in ((2, 1), (3, 2), (2, 1)):
        call(on_ranks(ranks, [*command, "0.4", str(per_cell)]), status=75)
        saved.append(len(list(Path("a.h5.parts/running").glob("*/*.npz"))))
    assert saved == [2, 4, 6]
    call(on_ranks(2, [*command, "100", "1"]))
    hpcswarm.sweep(Toy(agents=2), {"stride": [1, 2]}, steps=80, seed=1, out="b.h5")
    assert contents("a.h5") == contents("b.h5")


def test_a_script_that_forgets_its_communicator_is_told_and_crowds_no_core():
    command = script("""
        import os, hpcswarm, support
        run = hpcswarm.run(support.Toy(), steps=1, out=f"{os.getpid()}.h5")
        assert hpcswarm.info(run.path)["jobs"][0]["threads"] == 1
    """)
    assert call(on_ranks(2, command)).stderr.count("comm=MPI.COMM_WORLD") == 1


def test_idle_ranks_sleep():
    command = script("""
        import time
        from mpi4py import MPI
        from hpcswarm.parallel.team import Team
        team, began = Team(MPI.COMM_WORLD), time.process_time()
        team.lead(lambda: time.sleep(2))
        spent = MPI.COMM_WORLD.reduce(time.process_time() - began)
        if spent is not None:
            print(spent)
    """)
    # Spinning would use every core for the whole two seconds.
    assert float(call(on_ranks(4, command)).stdout) < 1


def test_doctor_sees_all_ranks_and_names_crowding():
    done = call(on_ranks(2, [*HPCSWARM, "doctor", "--json", "--threads=1000"]))
    findings = {finding["topic"]: finding for finding in json.loads(done.stdout)["findings"]}
    assert "2 ranks and 2000 threads" in findings["node"]["found"]
    assert "outnumber" in findings["node"]["remedy"]
    assert findings.keys() >= {"MPI library", "launcher", "vectors", "kernel cache", "broadcast"}
