"""A network that sees two views flies as FSM does, though it misses most moves (figure 4.7).

The shipped network flies beside FSM. Three more are trained: the thesis's deep one, one with a
single layer, and a second generation. `--full` has the thesis's samples, but 5 epochs. At the
default size all three are undertrained, and docs/mimic.md is the better guide: with 100 runs of
samples, the second generation's flocks split no more often than the first's. Training need not give
the same bits on another machine.
"""

import numpy as np

from hpcswarm.engine.files import replacing
from hpcswarm.errors import import_extra
from hpcswarm.flock import Flock, mimic
from hpcswarm.flock.mimic import folders
from hpcswarm.learning import Network
from hpcswarm.numerics.arrays import Floats
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.flock._steering import centres, positions
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import NOT_RUN, mean_of
from hpcswarm.studies.sizes import Size
from hpcswarm.view.colours import BLUE, GREY, INK, ORANGE

SIZE = Size(50, "10 million samples, 500 epochs", "neither")

STEPS = 250

# Each network's hidden layers, and its accuracy in the thesis.
NETWORKS = {
    "deep": ("200,100,50,25", 0.438),
    "single": ("250", 0.385),
    "second": ("200,100,50,25", 0.38),
}


def run(lab: Lab) -> list[Finding]:
    import_extra("sklearn", "training a network")
    shipped = lab.sweep(
        "shipped",
        Flock(),
        {"decide": ["fsm", "network"]},
        every=5,
        repeats=lab.size(5, 20),
        paired=True,
        observe=positions,
    )
    accuracy = {name: _taught(lab, name) for name in NETWORKS}
    files = [str(lab.folder / f"{name}.npz") for name in NETWORKS]
    flown = lab.sweep(
        "taught", Flock(decide="network"), {"network": files}, repeats=lab.size(6, 20), every=1000
    )
    kept = dict(zip(NETWORKS, flown["main_fraction"], strict=True))

    *panels, bars = lab.figure("mimic", 12, 4).subplots(1, 3)
    for k, title in enumerate(["FSM", "The shipped network"]):
        frames = shipped["positions"][k, 0, -16:]
        panels[k].plot(frames[..., 0], frames[..., 1], color=BLUE, linewidth=0.3, alpha=0.5)
        panels[k].plot(*centres(frames).T, color=ORANGE, linewidth=2)
        panels[k].scatter(*frames[[0, -1]].reshape(-1, 2).T, s=4, color=INK, linewidths=0, zorder=3)
        panels[k].set(title=title, xlabel="x", ylabel="y")
        panels[k].set_aspect("equal", adjustable="datalim")
    places = np.arange(len(NETWORKS))
    bars.bar(places - 0.2, [a.mean() for a in accuracy.values()], 0.4, color=BLUE, label="here")
    bars.bar(places + 0.2, [a for _, a in NETWORKS.values()], 0.4, color=GREY, label="thesis")
    bars.set_xticks(places, ["four layers", "one layer", "second\ngeneration"])
    bars.set(ylabel="held-out accuracy", ylim=(0, 0.55))
    bars.legend(ncols=2)

    fsm, own = shipped["order"]
    findings = [Finding(Claim("shipped network's order, less FSM's", 0, 0.01), mean_of(own - fsm))]
    for name in ("opacity", "density"):
        fsm, own = shipped[name]
        findings.append(Finding(Claim(f"its {name}, over FSM's", 1, 0.2), mean_of(own / fsm)))
    for name, (_, published) in NETWORKS.items():
        claim = Claim(f"accuracy of the {name} network, from 10 million samples", published, 0.01)
        findings.append(Finding(claim, mean_of(accuracy[name]) if lab.full else NOT_RUN))
    for name in ("single", "second"):
        for what, values in (("accuracy", accuracy), ("part kept", kept)):
            claim = Claim(f"{what}, deep network less {name}", 0, 0, "above")
            findings.append(Finding(claim, mean_of(values["deep"] - values[name])))
    return findings


def _taught(lab: Lab, name: str) -> Floats:
    """Train a network into `name`.npz, and give its accuracy on each held-out run.

    The second generation learns from FSM that predicts with the shipped network, which is a first.
    """
    runs, epochs = lab.size((31, 4), (800, 5))
    lab.sizes["training"] = f"{runs * STEPS * Flock().agents:,} samples, {epochs} epochs"
    is_second, target = name == "second", lab.folder / f"{name}.npz"
    flock = Flock(predictor="network" if is_second else "ballistic")
    folder = lab.folder / f"samples-{flock.predictor}"
    label, anew = folders.Label.of(flock, STEPS, lab.seed), lab.overwrite and name != "single"
    for done in folders.fill(folder, label, runs, anew, lab.team, replacing):
        if lab.progress:
            lab.progress(done, runs)
    samples = mimic.open_samples(folder)
    if lab.overwrite or not target.exists():
        trained = mimic.train(samples, seed=lab.seed, hidden=NETWORKS[name][0], epochs=epochs)
        with replacing(target) as draft:
            trained.network.save(draft)
    network = Network.load(target)
    return np.array([mimic.accuracy(network, [run]).accuracy.mean for run in samples.runs[::10]])
