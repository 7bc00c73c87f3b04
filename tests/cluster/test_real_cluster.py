"""A real SLURM and two hosts, in private network namespaces. These need root."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from support import HPCSWARM, MPIEXEC, ROOT, SMALL, Toy, call, contents, script

import hpcswarm

IS_POSSIBLE = os.getuid() == 0 and all(map(shutil.which, ("slurmctld", "munged", "ip", "unshare")))
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (IS_POSSIBLE or os.environ.get("REQUIRE_CLUSTER")), reason="needs root and SLURM"
    ),
]
SLURM = ROOT / "scripts/local-slurm"
FLOCK = ["flock", *SMALL, "--steps=6000", "--checkpoint=0.1"]


def test_jobs_are_warned_requeued_and_finished_with_the_numbers_of_one_run():
    # Under a limit of one minute, the warning comes within 40 s. The toy sleeps for longer.
    toy = script("""
        import hpcswarm, support
        from mpi4py import MPI
        toy = support.Toy(agents=2, pause=0.1)
        hpcswarm.run(toy, steps=420, seed=1, out="toy.h5", resume=True, comm=MPI.COMM_WORLD)
    """)
    job = [*HPCSWARM, "job", "--ranks=2"]
    call([*job, "--time=1m", "--margin=20", "--name=toy", "--out=toy.sh", "--", *toy])
    call([*job, "--out=flock.sh", "--", *FLOCK, "--out=my flock.h5"])
    submit = """
        sbatch toy.sh
        flock=$(sbatch --parsable flock.sh)
        until ls "my flock.h5.parts"/0*.npz > /dev/null 2>&1; do sleep 0.1; done
        scancel --batch --signal=USR1 "$flock"
        while [ -n "$(squeue --noheader)" ]; do sleep 1; done
    """
    call(["timeout", "600", SLURM, "sh", "-ec", submit], timeout=660)

    logs = "".join(log.read_text() for log in Path().glob("*.log"))
    assert logs.count("Stopped by SIGUSR1") >= 2, logs
    for out in ("toy.h5", "my flock.h5"):
        jobs = hpcswarm.info(out)["jobs"]
        assert len(jobs) >= 2, logs
        assert len({(job["job_id"], job["ranks"]) for job in jobs}) == 1
        assert jobs[0]["ranks"] == 2
    hpcswarm.run(Toy(agents=2), steps=420, seed=1, out="whole-toy.h5")
    call([*HPCSWARM, *FLOCK, "--out=whole-flock.h5"])
    assert contents("toy.h5") == contents("whole-toy.h5")
    assert contents("my flock.h5") == contents("whole-flock.h5")


def test_srun_without_an_mpi_plugin_is_refused():
    done = call([SLURM, "srun", "--ntasks=2", "--mpi=none", *HPCSWARM, *FLOCK], status=2)
    assert done.stderr.count("srun --mpi=pmi2") == 1
    assert not list(Path().iterdir())


def test_two_hosts_give_the_numbers_of_one_process():
    # The launcher calls this in place of ssh, as: remote -x HOST COMMAND...
    Path("remote").write_text(
        '#!/bin/sh\nshift 2\nexec nsenter --target "$FAR" --net --uts --mount --wd=. sh -c "$*"\n'
    )
    Path("remote").chmod(0o755)
    two_hosts = """
        export UCX_TLS=tcp,self UCX_NET_DEVICES=eth0
        hostname near
        unshare --net --uts --mount sleep 120 > /dev/null 2>&1 &
        export FAR=$!
        trap 'kill $FAR' EXIT
        until grep -q sleep /proc/$FAR/comm; do sleep 0.1; done
        ip link add eth0 type veth peer name eth0 netns "$FAR"
        up='ip link set lo up; ip address add $0/24 dev eth0; ip link set eth0 up'
        up="$up; mount -t sysfs sysfs /sys"
        sh -ec "$up" 10.0.0.1
        nsenter --target "$FAR" --net --uts --mount --wd=. sh -ec "hostname far; $up" 10.0.0.2
        # The kernel reports a link as running up to a second late.
        sleep 2
        "$@"
    """
    launch = [
        "unshare",
        "--net",
        "--uts",
        "--mount",
        "sh",
        "-ec",
        two_hosts,
        "-",
        MPIEXEC,
        "-n",
        "2",
    ]
    launch += ["-launcher", "ssh", "-launcher-exec", str(Path("remote").absolute())]
    launch += ["-localhost", "10.0.0.1", "-hosts", "10.0.0.1,10.0.0.2"]
    assert "(2 nodes)" in call([*launch, *HPCSWARM, "doctor"]).stdout
    for command in (FLOCK, ["sweep", *FLOCK, "--vary=turn=5:20:5"]):
        words = [*HPCSWARM, *command, "--steps=50", "--threads=1", "--overwrite"]
        call([*launch, *words, "--out=two.h5"])
        call([*words, "--out=one.h5"])
        assert contents("two.h5") == contents("one.h5")


def test_a_disk_that_really_fills_loses_nothing():
    fill_and_free = """
        mkdir disk
        mount -t tmpfs -o size=600k tmpfs disk
        "$@" --out=disk/a.h5 2> first.log || echo "status $?"
        mount -o remount,size=1m disk
        "$@" --out=disk/a.h5 --resume 2> second.log || echo "status $?"
        mount -o remount,size=9m disk
        "$@" --out=disk/a.h5 --resume
        cp disk/a.h5 .
    """
    flock = [sys.executable, "-m", "hpcswarm", *FLOCK, "--steps=1200", "--quiet"]
    done = call(["unshare", "--mount", "sh", "-ec", fill_and_free, "-", *flock])
    assert done.stdout.count("status 1") == 2
    assert "No space left on device: 'disk/a.h5.parts/0" in Path("first.log").read_text()
    assert "No space left on device: 'disk/a.h5'" in Path("second.log").read_text()
    call([*flock, "--out=b.h5"])
    assert contents("a.h5") == contents("b.h5")
