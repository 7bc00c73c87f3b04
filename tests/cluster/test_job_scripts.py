"""Job scripts under bash, with stand-ins for srun and scontrol."""

import json
import os
import shutil
import signal
import sys
from pathlib import Path

import pytest
from support import ROOT, SMALL, call, checkpoints, running, wait_for

import hpcswarm
from hpcswarm.cli.main import execute


@pytest.fixture(autouse=True)
def _stand_ins(monkeypatch, tmp_path):
    programs = {
        "srun": 'while [ "${1#--}" != "$1" ]; do shift; done; exec "$@"',
        "scontrol": 'echo "$@" >> requeued',
    }
    Path("bin").mkdir()
    for name, code in programs.items():
        Path("bin", name).write_text(f"#!/bin/sh\n{code}\n")
        Path("bin", name).chmod(0o755)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("SLURM_JOB_ID", "42")


def job(*words):
    assert execute(["job", "--out=job.sh", *words]) == 0
    return ["bash", "job.sh"]


def test_arguments_stay_text():
    words = ["a b", "$(touch hacked)", "`touch hacked`;", "it's\n#SBATCH --x", "*", "", "é\\"]
    show = "import json, sys; print(json.dumps(sys.argv[1:]))"
    assert json.loads(call(job("--", sys.executable, "-c", show, *words)).stdout) == words
    assert not Path("hacked").exists()


@pytest.mark.parametrize(
    ("status", "restarts", "requeues"),
    [(75, 0, True), (75, 2, False), (0, 0, False), (1, 0, False)],
)
def test_only_stopped_work_is_requeued_and_not_for_ever(status, restarts, requeues):
    script = job("--allocations=3", "--", "sh", "-c", f"exit {status}")
    call(script, status=status, SLURM_RESTART_COUNT=str(restarts))
    assert Path("requeued").exists() == requeues


def test_the_warning_reaches_the_ranks_and_a_restart_never_overwrites():
    flock = ["hpcswarm", "flock", *SMALL, "--steps=1e9", "--checkpoint=0.1", "--walltime=3"]
    script = job("--", *flock, "--out=my run.h5", "--overwrite")
    with running(script) as shell:
        wait_for(lambda: checkpoints("my run.h5"))
        shell.send_signal(signal.SIGUSR1)
        assert shell.wait(60) == 75
        assert "Stopped by SIGUSR1" in shell.stderr.read()
    assert Path("requeued").read_text() == "requeue 42\n"
    call(script, status=75, SLURM_RESTART_COUNT="1")
    assert len(hpcswarm.info("my run.h5")["jobs"]) == 2


def test_a_program_that_ignores_the_warning_is_requeued_all_the_same():
    deaf = "trap '' USR1; touch begun; until [ -e requeued ]; do sleep 0.1; done"
    with running(job("--margin=5", "--", "sh", "-c", deaf)) as shell:
        wait_for(Path("begun").exists)
        shell.send_signal(signal.SIGUSR1)
        assert shell.wait(60) == 75


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["--", "flock"], "--out"),
        (["--", "flock", "--out=a.h5", "--horizon=30"], "horizon = 30"),
        (["--", "sweep", "flock", "--out=a.h5", "--vary=horizn=3"], "horizon"),
        (["--", "sweep", "flock", "--out=a.h5", "--vary=horizon=4,30"], "horizon = 30"),
        (["--", "/bin/python3.11", "-m", "hpcswarm", "flock", "--out=a", "--start=b"], "No such"),
        (["--time=240", "--", "true"], "unit"),
        (["--name=a\nrm x", "--", "true"], "name"),
        (["--partition=a\n", "--", "true"], "partition"),
        (["--sbatch=--qos=a\nrm x", "--", "true"], "one option"),
    ],
)
def test_a_bad_job_is_refused_before_it_waits_in_a_queue(words, complaint, capsys):
    assert execute(["job", *words]) == 2
    assert complaint in capsys.readouterr().err


@pytest.mark.parametrize("words", ["sweep threat --vary=x0=1,2", "self-consistent", "mimic fly"])
def test_a_job_resumes_any_command_that_can(words, capsys):
    assert execute(["job", "--", *words.split(), "--out=a"]) == 0
    assert f"hpcswarm {words} --out=a --resume &" in capsys.readouterr().out


def test_the_templates_are_what_the_command_writes():
    shutil.copytree(ROOT / "jobs", "jobs", ignore=shutil.ignore_patterns("*.sh"))
    call(["jobs/regenerate"])
    written, kept = (
        {f.name: f.read_text() for f in (r / "jobs").glob("*.sh")} for r in (Path(), ROOT)
    )
    assert len(written) == 3
    assert written == kept
