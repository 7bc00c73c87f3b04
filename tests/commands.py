"""A small use of every command that computes, and a way to see all that it leaves."""

import contextlib
import hashlib
import io
import tempfile
from pathlib import Path
from typing import NamedTuple

from support import contents

import hpcswarm
from hpcswarm.cli.main import execute

FLOCK = "--agents=12 --horizon=2 --steps=6"
PERTURBED = (
    "--predators=2 --attack-step=1 --arena=90 --subgroups=0.25 --subgroup-horizon=1 "
    "--subgroup-speed=12 --leaders=0.25 --noise=3 --prediction-error=3"
)
VICSEK = "vicsek --steps=4"
BOX = "box --position=0.1,0.2 --samples=3000"

# Sizes are such that ranks and threads share the work.
RUNS = [
    f"flock {FLOCK} --noise=3 --start=start.csv",
    f"flock {FLOCK} --predictor=order --elongation=2 --blind-spot=90 --actions=sampled --samples=9",
    f"flock {FLOCK} --predictor=topological --blind-spot=90 --score=continuous",
    f"flock {FLOCK} --path=path.csv --score=entropy",
    f"flock {FLOCK} --walls=maze",
    f"flock {FLOCK} --goal=900,500,70",
    f"flock {FLOCK} {PERTURBED} --obstacles=60,0,9",
    f"flock {FLOCK} {PERTURBED} --dim=3 --score=continuous --obstacles=20,0,0,3",
    f"mimic fly {FLOCK}",
    f"{VICSEK} --agents=3200 --neighbours=nearest",
    f"{VICSEK} --agents=40000 --dim=3 --every=4",
    f"{VICSEK} --agents=2000 --neighbours=voronoi --vectorial-noise=0.5",
    "chemistry --switching=0.01 --growth=1.5 --capacity=1300 --set=count_1=1140 --side=150 "
    "--steps=30 --every=15",
    "pso --function=cec2013:21 --dim=10 --particles=2050 --steps=5",
    "pursuit --steps=20",
]
SWEEPS = [
    f"flock {FLOCK} --vary=path=path.csv,bend.csv",
    f"{VICSEK} --agents=50 --vary=noise=10,20",
    "chemistry --steps=4 --vary=recipe=recipe.txt,blobs",
    "pso --function=cec2013:2 --dim=2 --steps=9 --vary=omega=0.5,0.7",
    "pursuit --steps=9 --vary=agents=3,4 --keep",
    "well --vary=horizon=2,3",
    "graph map.txt --start=1,1 --measure=difference --samples=9 --vary=horizon=1,2",
    "maze --side=4 --vary=measure=paths,end-states",
    f"{BOX} --vary=moves=1,2",
    "lava --vary=sequences=9,20",
    "threat --samples=1000 --vary=drift=drift.csv,calm.csv",
    "lyapunov --escape --samples=50 --vary=omega=0.5,0.7",
]
CALCULATIONS = [
    "futures well --measure=difference --samples=20 --horizon=3 --seed=1 --out=out.csv",
    "futures graph map.txt --measure=end-entropy --out=out.csv",
    "futures maze --side=4 --seed=1",
    "futures capacity channel.csv --out=out.csv",
    "futures empowerment map.txt --graph --failure=0.1 --horizon=2 --out=out.csv",
    "futures actions map.txt --graph --failure=0.1 --out=out.csv",
    f"futures {BOX} --moves=3 --seed=1 --out=out.csv",
    "futures lava --sequences=300 --seed=1",
    "threat --samples=20000 --seed=1 --out=out.csv",
    "threat --alpha=0.05",
    "lyapunov --omega=0.7 --alpha1=2 --alpha2=2 --tolerance=1e-3 --order=1.5 --finite-time=50 "
    "--escape --gap=1 --samples=500 --measure --seed=1",
    f"self-consistent {FLOCK} --iterations=2 --seed=1 --out=out",
    f"mimic gather {FLOCK} --runs=3 --decide=network --predictor=network --seed=1 --out=out",
    "mimic compare --agents=5 --horizon=1 --flocks=2 --flight=8 --seed=1",
    "measure run.h5 --out=out.csv",
    "clusters run.h5",
    "export run.h5 --out=out.csv",
    "view run.h5 --out=out.html",
]
PICTURES = ["plot run.h5 --out=out.png", "movie run.h5 --size=200 --every=3 --out=out.gif"]
CHECKPOINTED = [
    f"{line} --seed=1 --out=out.h5" for line in [*RUNS, *(f"sweep {s} --repeats=2" for s in SWEEPS)]
]
LINES = [*CHECKPOINTED, *CALCULATIONS]

INPUTS = {
    "start.csv": "".join(f"{k % 4 * 6},{k // 4 * 7},{k / 50}\n" for k in range(12)),
    "path.csv": "0,0\n900,0\n",
    "bend.csv": "0,0\n900,0\n1500,700\n",
    "recipe.txt": "20 * (90, 2, 20, 0.5, 0.5, 18, 0.05, 1)\n",
    "map.txt": "..#......\n.........\n" * 4,
    "channel.csv": "0.9,0.1\n0.3,0.7\n",
    "calm.csv": "0,1\n1,1\n",
    "drift.csv": "0,4\n1,0\n",
}


class Outcome(NamedTuple):
    status: int
    printed: str
    complaints: str
    files: dict


@contextlib.contextmanager
def fresh_folder(line):
    """Work in a new folder that holds the files which the line names."""
    with tempfile.TemporaryDirectory(dir=".") as folder, contextlib.chdir(folder):
        for name in (name for name in INPUTS if name in line):
            Path(name).write_text(INPUTS[name])
        if "run.h5" in line:
            hpcswarm.run(hpcswarm.Flock(agents=12, horizon=2), steps=8, seed=1, out="run.h5")
        yield


def outcome(line, team=None):
    """What a command line says, and a digest of every file that is then there besides its input."""
    printed, complaints = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(complaints):
        status = execute(line.split(), team)
    files = {
        str(path): hashlib.sha256(_data(path)).hexdigest()
        for path in Path().rglob("*")
        if path.is_file() and path.name not in (*INPUTS, "run.h5")
    }
    return Outcome(status, printed.getvalue(), complaints.getvalue(), files)


def _data(path):
    # A header says when and where its file was made.
    return repr(contents(path)).encode() if path.suffix == ".h5" else path.read_bytes()
