"""Training on labelled runs. A few dozen runs are in memory at a time, however many there are."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hpcswarm.analysis.averages import Average
from hpcswarm.errors import InputError
from hpcswarm.flock.mimic.parameters import Training
from hpcswarm.flock.mimic.samples import Samples
from hpcswarm.flock.mimic.senses import as_inputs
from hpcswarm.flock.parameters import Flock
from hpcswarm.learning import Learner, Network, shuffled
from hpcswarm.learning.training import CHUNK
from hpcswarm.numerics.arrays import Array, Integers
from hpcswarm.parameters import Progress
from hpcswarm.tables.binary import decoding

THESIS_LAYERS = (200, 100, 50, 25)

# Samples are shuffled within groups of runs of about this size.
_GROUP_BYTES = 40e6


class Accuracy(NamedTuple):
    """Parts of some samples, with errors from the scatter between their runs.

    Attributes:
        accuracy: Where the network makes FSM's move.
        baseline: Where FSM makes its commonest move.
        among_best: Where the network's move has the best score, alone or in a tie.
    """

    accuracy: Average
    baseline: Average
    among_best: Average
    samples: int


class Trained(NamedTuple):
    """A network, the number of samples behind it, and its accuracy on the held-out runs."""

    network: Network
    samples: int
    held_out: Accuracy


def train(
    *sets: Samples,
    seed: int,
    start: Network | None = None,
    after_epoch: Callable[[int, Network], None] = lambda *_: None,
    progress: Progress | None = None,
    **training: Any,
) -> Trained:
    """Teach a network FSM's moves. Every tenth run of each set is held out, from its first on.

    Args:
        sets: With the same sensors and moves.
        seed: Of the first weights and the order of the samples.
        start: Weights to continue from.
        after_epoch: Called with the epochs done and the network so far.
        progress: Called with the samples done, and their total over all epochs.
        **training: Any field of `Training`, such as `hidden=[250]` or `epochs=10`.
    """
    settings, flock = Training(**training), common_flock(sets)
    hidden = start.sizes[1:-1].tolist() if start else THESIS_LAYERS
    learner = Learner(
        list(map(int, settings.hidden.split(","))) if settings.hidden else hidden,
        len(flock.moves),
        rate=settings.rate,
        batch=settings.batch,
        seed=seed,
        start=start,
    )
    runs = [run for each in sets for k, run in enumerate(each.runs) if k % 10]
    mirror = _mirrored_moves(flock) if all(_is_symmetric(each.flock) for each in sets) else None
    count = sum(_loaded(each.runs[0])[1:].size * (len(each.runs) * 9 // 10) for each in sets)
    for epoch in range(settings.epochs):
        seen, done = 0, epoch * count
        order = np.concatenate(list(shuffled(len(runs), seed, epoch)))
        for now, before, moves in _groups([runs[k] for k in order]):
            seen += len(moves)
            for chunk in shuffled(len(moves), seed, epoch << 40 | seen):
                learner.learn(*_half_mirrored(now[chunk], before[chunk], moves[chunk], mirror))
                if progress:
                    progress(done := done + len(chunk), settings.epochs * count)
        after_epoch(epoch + 1, learner.network)
    held_out = [run for each in sets for run in each.runs[::10]]
    return Trained(learner.network, seen, accuracy(learner.network, held_out))


def accuracy(network: Network, runs: Sequence[Array | Path]) -> Accuracy:
    """How often the network agrees with the labels of some runs."""
    hits = np.zeros((len(runs), 2 + network.sizes[-1]))
    for counts, rows in zip(hits, map(_loaded, runs), strict=True):
        now, before, moves = _flat(rows)
        scores = rows["scores"][1:].reshape(len(moves), -1)
        for first in range(0, len(moves), CHUNK):
            part = slice(first, first + CHUNK)
            chosen = network(as_inputs(now[part], before[part])).argmax(axis=1)
            is_best = scores[part][np.arange(len(chosen)), chosen] == scores[part].max(axis=1)
            counts[:2] += np.sum(chosen == moves[part]), is_best.sum()
        counts[2:] = np.bincount(moves, minlength=len(counts) - 2)
    sizes, commonest = hits[:, 2:].sum(axis=1), 2 + hits[:, 2:].sum(axis=0).argmax()
    parts = (_part(hits[:, column], sizes) for column in (0, commonest, 1))
    return Accuracy._make([*parts, int(sizes.sum())])


def _part(counts: Array, sizes: Array) -> Average:
    mean, runs = counts.sum() / sizes.sum(), len(sizes)
    scatter = np.sum((counts - mean * sizes) ** 2) * runs / (runs - 1) if runs > 1 else np.nan
    return Average(float(mean), float(np.sqrt(scatter) / sizes.sum()))


def common_flock(sets: Sequence[Samples]) -> Flock:
    """The flock of the first set, if all can be trained on together."""
    if not sets or min(len(each.runs) for each in sets) < 2:
        raise InputError("each set of samples needs at least 2 runs, since one is held out")
    if len({(each.flock.sensors, each.flock.moves) for each in sets}) > 1:
        raise InputError("the samples differ in their sensors or moves: train on one kind")
    return sets[0].flock


def _is_symmetric(flock: Flock) -> bool:
    """Whether the mirror image of a sample is as likely as the sample."""
    return not (flock.is_steered or flock.predictor == "turning" or flock.user_code())


def _mirrored_moves(flock: Flock) -> Integers:
    moves = list(flock.moves)
    return np.array([moves.index((-turn, distance)) for turn, distance in moves])


def _half_mirrored(
    now: Array, before: Array, moves: Integers, mirror: Integers | None
) -> tuple[Array, Integers]:
    if mirror is not None:
        now[::2], before[::2], moves[::2] = now[::2, ::-1], before[::2, ::-1], mirror[moves[::2]]
    return as_inputs(now, before), moves


def _groups(runs: Sequence[Array | Path]) -> Iterator[list[Array]]:
    group, size = [], 0
    for count, rows in enumerate(map(_loaded, runs), 1):
        group.append(_flat(rows))
        size += rows.nbytes
        if size > _GROUP_BYTES or count == len(runs):
            yield [np.concatenate(column) for column in zip(*group, strict=True)]
            group, size = [], 0


def _flat(rows: Array) -> tuple[Array, Array, Integers]:
    """A run's samples: the view, the one before it, and the move."""
    views = rows["view"].reshape(rows.size, -1)
    return views[rows.shape[1] :], views[: -rows.shape[1]], rows["move"][1:].ravel()


def _loaded(run: Array | Path) -> Array:
    if not isinstance(run, Path):
        return run
    with decoding(run, "is damaged: delete it, and gather again to replace it"):
        return np.asarray(np.load(run))
