"""Each command's job, stated once for the command line and for Python. A new one is one line."""

import ast
import contextlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

import hpcswarm
from benchmarks.swarms import scattered
from hpcswarm import Chemistry, Flock, Vicsek, chemistry, futures, pso, threat
from hpcswarm.cli.main import execute
from hpcswarm.flock import mimic
from hpcswarm.futures import lava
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


def _sweep(subject: Any, vary: str = "", **options: Any) -> object:
    name, _, values = vary.partition("=")
    return hpcswarm.sweep(subject, {name: values} if vary else None, **options)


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


def _edges(count: int) -> None:
    np.savetxt("in.txt", np.random.default_rng().integers(count // 5, size=(count, 2)), "%d")


def _lattice(nodes: int) -> None:
    sparse.save_npz("in.npz", futures.lattice(round(nodes**0.5)).matrix)


def _channel(inputs: int) -> None:
    np.save("in.npy", np.random.default_rng().dirichlet(np.ones(100), inputs))


def _world(failure: float, graph: bool) -> futures.Transitions:
    return futures.Transitions.from_graph(futures.read_graph("in.npz"), failure=failure)


JOBS = [
    Job("flock --agents=N --steps=5 --out=a.h5", 50, _with(Flock), power=2),
    Job("flock --agents=37 --sensors=64 --turn=10 --steps=N --out=a.h5", 40, _with(Flock)),
    Job(
        "self-consistent --predictor=topological --target-order=0.9 --iterations=1 --steps=N",
        20,
        _with(Flock, hpcswarm.self_consistent),
    ),
    Job("mimic fly --steps=N --out=a.h5", 100, _with(Flock, decide="network")),
    Job(
        "mimic gather --runs=2 --steps=N --out=a",
        20,
        lambda out, **options: mimic.gather(Flock(), **options),
    ),
    Job(
        "mimic train samples --epochs=1 --out=a.npz",
        100,
        lambda out, **options: mimic.train(mimic.open_samples("samples"), **options).network.save(
            out
        ),
        prepare=_samples,
    ),
    Job("mimic compare --flocks=2 --flight=N", 10, _with(Flock, mimic.compare)),
    Job("vicsek --agents=N --steps=5 --every=5 --out=a.h5", 100_000, _with(Vicsek)),
    Job(
        "vicsek --agents=N --neighbours=nearest --k=11 --dim=3 --steps=10 --out=a.h5",
        5000,
        _with(Vicsek),
    ),
    Job("chemistry --steps=N --every=10 --out=a.h5", 1000, _with(Chemistry)),
    Job(
        "chemistry --set=count_1=N --side=464 --steps=20 --every=10 --out=a.h5",
        3500,
        _with(Chemistry),
        power=2,
    ),
    Job(
        "pso --function=cec2013:12 --dim=50 --particles=37 --steps=N --out=a.h5",
        500,
        _with(pso.ParticleSwarm),
    ),
    Job("threat --x0=0.37 --alpha=0.05 --samples=N", 50_000, _serial(threat.summary)),
    Job(
        "futures well --horizon=N",
        10_000,
        lambda **options: futures.landscape(futures.well(), **options),
    ),
    Job(
        "futures graph in.txt --horizon=100",
        50_000,
        lambda **options: futures.landscape(futures.read_graph("in.txt"), **options),
        prepare=_edges,
    ),
    Job("futures maze --side=N", 15, _serial(futures.solve_maze), power=4),
    Job("futures box --position=0.1,0.7 --moves=N", 10, futures.entropic_drift),
    Job("futures lava --value=sampled --steps=N", 3, _serial(lava.play)),
    Job(
        "futures train --states=N --epochs=1 --out=a.npz",
        10_000,
        lambda out, **options: lava.train(**options).save(out),
    ),
    Job(
        "futures capacity in.npy",
        200,
        lambda threads: futures.capacity(np.load("in.npy")),
        power=2,
        prepare=_channel,
    ),
    Job(
        "futures empowerment in.npz --graph --failure=0.2 --horizon=2",
        200,
        lambda failure, graph, **options: futures.empowerments(_world(failure, graph), **options),
        prepare=_lattice,
    ),
    Job(
        "futures actions in.npz --graph --failure=0.2",
        20_000,
        lambda failure, graph, **options: futures.action_entropies(
            _world(failure, graph), **options
        ),
        prepare=_lattice,
    ),
    Job("sweep flock --vary=turn=10,20 --steps=5 --repeats=N --out=a.h5", 2, _with(Flock, _sweep)),
    Job(
        "sweep pso --vary=omega=0.5,0.7 --dim=50 --steps=100 --repeats=N --out=a.h5",
        5,
        _with(pso.ParticleSwarm, _sweep),
    ),
    Job(
        "sweep threat --vary=x0=1:N --alpha=0.05 --out=a.h5",
        20,
        lambda alpha, **options: _sweep(lambda x0: threat.summary(x0=x0, alpha=alpha), **options),
    ),
    Job(
        "measure in.h5 --settle=0",
        50,
        lambda **options: hpcswarm.measure("in.h5", **options),
        prepare=_flight,
    ),
    Job(
        "measure in.npy --radius=1",
        300,
        lambda **options: hpcswarm.measure("in.npy", **options),
        power=2,
        prepare=_film,
    ),
    Job(
        "measure in.csv --only=order",
        100,
        lambda **options: hpcswarm.measure("in.csv", **options),
        prepare=_table,
    ),
    Job(
        "clusters in.npy",
        1000,
        lambda: chemistry.clusters(np.load("in.npy")[-1]),
        power=2,
        prepare=_film,
    ),
    Job("plot in.h5 --out=a.png", 100, lambda out: hpcswarm.plot("in.h5", out), prepare=_flight),
    Job("movie in.h5 --out=a.mp4", 20, lambda out: hpcswarm.movie("in.h5", out), prepare=_flight),
    Job(
        "view in.h5 --out=a.html",
        5,
        lambda out, threads: hpcswarm.write_player("in.h5", out, threads=threads),
        prepare=_flight,
    ),
    Job(
        "export in.h5 --out=a.csv", 100, lambda out: hpcswarm.export("in.h5", out), prepare=_flight
    ),
]
