"""Each command's job, stated once for the command line and for Python."""

import ast
import contextlib
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

import hpcswarm
from benchmarks.swarms import scattered
from hpcswarm import Chemistry, Flock, Vicsek, chemistry, futures, pso, threat
from hpcswarm.cli.main import execute
from hpcswarm.flock import mimic
from hpcswarm.futures import lava
from hpcswarm.learning import Network
from hpcswarm.model import Model


class Job(NamedTuple):
    """A command, and the call that does the same.

    Attributes:
        command: Its words, with N for the size. Options are written `--name=value`.
        usual: The usual size. The small one is a tenth of it, and the large one ten times.
        call: Takes the options as keywords, with `seed` and `threads` if the command has them.
        power: The work grows as this power of the size.
        prepare: Writes the input files for a size.
    """

    command: str
    usual: int
    call: Callable[..., object]
    power: float = 1
    prepare: Callable[[int], object] = lambda _: None

    def sizes(self) -> tuple[int, int, int]:
        """Small, usual and large."""
        return max(self.usual // 10, 2), self.usual, 10 * self.usual

    def words(self, size: int) -> list[str]:
        """The command at one size."""
        return self.command.replace("N", str(size)).split()


def keywords(words: list[str]) -> dict[str, Any]:
    """The options among a command's words, as Python takes them."""
    options = [
        word[2:].removeprefix("set=").partition("=") for word in words if word.startswith("--")
    ]
    values: dict[str, Any] = {name.replace("-", "_"): text for name, _, text in options}
    for name, text in values.items():
        with contextlib.suppress(ValueError, SyntaxError):
            values[name] = ast.literal_eval(text or "True")
    return values


def _with(
    model: type[Model], call: Callable[..., object] = hpcswarm.run, **fixed: Any
) -> Callable[..., object]:
    """A call whose first argument is a model, made of the options that are its parameters."""

    def with_model(**options: Any) -> object:
        names = [name for name in options if name in model.model_fields or name[-1].isdigit()]
        return call(model(**{name: options.pop(name) for name in names}, **fixed), **options)

    return with_model


def _sweep(subject: Any, vary: str, **options: Any) -> None:
    errors = hpcswarm.sweep(subject, dict([vary.split("=")]), **options).errors
    assert not errors, errors


def _sweep_of(function: Callable[..., object], *own: str) -> Callable[..., object]:
    """A sweep of a function, which is given the options that are its `own`."""

    def sweep(**options: Any) -> None:
        fixed = {name: options.pop(name) for name in own}
        _sweep(partial(function, **fixed), **options)

    return sweep


def _serial(call: Callable[..., object]) -> Callable[..., object]:
    """For a function that takes no threads."""
    return lambda threads, **options: call(**options)


def _flight(frames: int) -> None:
    hpcswarm.run(Flock(agents=200, horizon=1, turn=1), steps=frames, out="in.h5")


def _film(agents: int) -> None:
    np.save("in.npy", scattered(agents)[0] + np.random.default_rng().random((10, agents, 2)))


def _table(frames: int) -> None:
    hpcswarm.export(scattered(200)[0] + np.random.default_rng().random((frames, 200, 2)), "in.csv")


def _samples(steps: int) -> None:
    with contextlib.redirect_stdout(None):
        execute(f"mimic gather --runs=4 --steps={steps} --horizon=2 --out=samples --quiet".split())


def _network(steps: int) -> None:
    _samples(steps)
    _train("in.npz", epochs=1, seed=1)


def _edges(count: int) -> None:
    np.savetxt("in.txt", np.random.default_rng().integers(count // 5, size=(count, 2)), "%d")


def _lattice(nodes: int) -> None:
    sparse.save_npz("in.npz", futures.lattice(round(nodes**0.5)).matrix)


def _channel(inputs: int) -> None:
    np.save("in.npy", np.random.default_rng().dirichlet(np.ones(100), inputs))


def _on_lattice(call: Callable[..., object]) -> Callable[..., object]:
    def on_lattice(graph: bool, failure: float, **options: Any) -> object:
        nodes = futures.read_graph("in.npz")
        return call(futures.Transitions.from_graph(nodes, failure=failure), **options)

    return on_lattice


def _train(out: str, threads: int = 1, **options: Any) -> None:
    mimic.train(mimic.open_samples("samples"), **options).network.save(out)


def _refine(**options: Any) -> object:
    return mimic.refine(Network.load("in.npz"), mimic.open_samples("samples"), **options)


# fmt: off
JOBS = [
    Job("flock --agents=N --steps=5 --out=a.h5",
        50, _with(Flock), power=2),
    Job("flock --agents=37 --sensors=64 --turn=10 --steps=N --out=a.h5",
        30, _with(Flock)),
    Job("flock --dim=3 --agents=N --predators=1 --attack-step=1 --steps=2 --out=a.h5",
        37, _with(Flock), power=2),
    Job("self-consistent --predictor=topological --target-order=0.9 --iterations=1 --steps=N",
        20, _with(Flock, hpcswarm.self_consistent)),
    Job("mimic fly --steps=N --out=a.h5",
        100, _with(Flock, decide="network")),
    Job("mimic gather --runs=2 --steps=N --out=a",
        10, lambda out, **options: mimic.gather(Flock(), **options)),
    Job("mimic train samples --epochs=1 --out=a.npz",
        50, _train, prepare=_samples),
    Job("mimic refine in.npz samples --rounds=1 --runs=2 --steps=N --flocks=2 --flight=N",
        5, _refine, prepare=_network),
    Job("mimic compare --flocks=2 --flight=N",
        10, _with(Flock, mimic.compare)),
    Job("vicsek --agents=N --steps=5 --every=5 --out=a.h5",
        100_000, _with(Vicsek)),
    Job("vicsek --agents=N --neighbours=nearest --k=11 --dim=3 --steps=10 --out=a.h5",
        5000, _with(Vicsek)),
    Job("chemistry --steps=N --every=10 --out=a.h5",
        1000, _with(Chemistry)),
    Job("chemistry --set=count_1=N --side=464 --steps=20 --every=10 --out=a.h5",
        3500, _with(Chemistry), power=2),
    Job("pso --function=cec2013:12 --dim=50 --particles=37 --steps=N --out=a.h5",
        300, _with(pso.ParticleSwarm)),
    Job("threat --x0=0.37 --alpha=0.05 --samples=N",
        100_000, _serial(threat.summary)),
    Job("futures well --horizon=N",
        10_000, partial(futures.landscape, futures.well())),
    Job("futures graph in.txt --horizon=100",
        50_000, lambda **o: futures.landscape(futures.read_graph("in.txt"), **o), prepare=_edges),
    Job("futures maze --side=N",
        15, _serial(futures.solve_maze), power=4),
    Job("futures box --position=0.1,0.7 --moves=N",
        10, futures.entropic_drift),
    Job("futures lava --value=sampled --steps=N",
        3, _serial(lava.play)),
    Job("futures train --states=N --epochs=1 --out=a.npz",
        10_000, lambda out, **options: lava.train(**options).save(out)),
    Job("futures capacity in.npy",
        200, lambda threads: futures.capacity(np.load("in.npy")), power=2, prepare=_channel),
    Job("futures empowerment in.npz --graph --failure=0.2 --horizon=2",
        100, _on_lattice(futures.empowerments), prepare=_lattice),
    Job("futures actions in.npz --graph --failure=0.2",
        20_000, _on_lattice(futures.action_entropies), prepare=_lattice),
    Job("sweep flock --vary=turn=10,20 --steps=5 --repeats=N --out=a.h5",
        2, _with(Flock, _sweep)),
    Job("sweep pso --vary=omega=0.5,0.7 --dim=50 --steps=100 --repeats=N --out=a.h5",
        3, _with(pso.ParticleSwarm, _sweep)),
    Job("sweep lyapunov --vary=omega=0.63 --alpha1=1 --alpha2=2 --tolerance=1e-4 --repeats=N",
        10, _sweep_of(lambda seed, **o: pso.lyapunov(seed=seed, threads=1, **o).exponent,
                      "alpha1", "alpha2", "tolerance")),
    Job("sweep threat --vary=x0=1:N --alpha=0.05",
        20, _sweep_of(threat.summary, "alpha")),
    Job("sweep maze --vary=side=20 --repeats=N",
        100, _sweep_of(futures.solve_maze)),
    Job("resume in.h5 --steps=N",
        20, partial(hpcswarm.resume, "in.h5"), prepare=lambda steps: _flight(steps // 2)),
    Job("measure in.h5 --settle=0",
        50, partial(hpcswarm.measure, "in.h5"), prepare=_flight),
    Job("measure in.npy --radius=1",
        300, partial(hpcswarm.measure, "in.npy"), power=2, prepare=_film),
    Job("measure in.csv --only=order",
        100, partial(hpcswarm.measure, "in.csv"), prepare=_table),
    Job("clusters in.npy",
        1000, lambda: chemistry.clusters(np.load("in.npy")[-1]), power=2, prepare=_film),
    Job("plot in.h5 --out=a.png",
        50, lambda out: hpcswarm.plot("in.h5", out), prepare=_flight),
    Job("movie in.h5 --out=a.mp4",
        20, lambda out: hpcswarm.movie("in.h5", out), prepare=_flight),
    Job("view in.h5 --out=a.html",
        5, lambda out, **options: hpcswarm.write_player("in.h5", out, **options), prepare=_flight),
    Job("export in.h5 --out=a.csv",
        50, lambda out: hpcswarm.export("in.h5", out), prepare=_flight),
]
# fmt: on
