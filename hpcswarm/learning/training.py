"""Streamed training by scikit-learn's Adam. Only one chunk of samples is ever held as floats."""

import warnings
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from hpcswarm.errors import InputError, import_extra
from hpcswarm.learning.network import Network
from hpcswarm.numerics.arrays import Array, Integers
from hpcswarm.numerics.keyed import Purpose

CHUNK = 1 << 15
# After t chunks, the newest weights have the part 9 / (t + 8) in the average.
_RECENCY = 9


class Learner:
    """A network that learns from one chunk of samples after another.

    Args:
        hidden: The units in each hidden layer.
        classes: How many to tell apart, by cross-entropy. None fits values by least squares,
            for which inputs and targets should vary by about 1.
        rate, batch: Adam's step, and the samples behind each step.
        seed: Of the first weights.
        start: Weights to continue from, of the same shape.
    """

    def __init__(
        self,
        hidden: Sequence[int],
        classes: int | None = None,
        *,
        rate: float = 1e-3,
        batch: int = 512,
        seed: int = 0,
        start: Network | None = None,
    ) -> None:
        library = import_extra("sklearn.neural_network", "training a network")
        if classes is not None and classes < 3:
            raise InputError(f"classes = {classes}: must be at least 3; fit 0 and 1 as values")
        self._estimator = (library.MLPClassifier if classes else library.MLPRegressor)(
            hidden_layer_sizes=tuple(hidden),
            learning_rate_init=rate,
            # Decay would take idle weights down to subnormal numbers, which are slow.
            alpha=0,
            shuffle=False,
            random_state=int(_generator(seed).integers(2**32)),
        )
        self._labels = {"classes": np.arange(classes)} if classes else {}
        self._batch, self._chunks, self._average = batch, 0, start

    @property
    def network(self) -> Network:
        """A running average of the weights, which settles as a falling rate would."""
        assert self._average is not None, "nothing has been learned yet"
        return self._average

    def learn(self, inputs: ArrayLike, targets: ArrayLike) -> None:
        """Take one pass over a chunk, in its order.

        Args:
            inputs: (samples, features).
            targets: Classes from 0 as (samples,), or values as (samples,) or (samples, outputs).
        """
        rows = np.asarray(inputs, np.float32)
        wanted = np.asarray(targets, None if self._labels else np.float32)
        if self._average and not self._chunks:
            self._adopt(self._average, rows, wanted)
        latest = self._fit(rows, wanted)
        self._chunks += 1
        earlier = (self._average or latest).values
        part = _RECENCY / (self._chunks + _RECENCY - 1)
        self._average = latest._replace(values=earlier + part * (latest.values - earlier))

    def _adopt(self, start: Network, inputs: Array, targets: Array) -> None:
        """The estimator makes its arrays in its first fit."""
        sizes = self._fit(inputs[: self._batch], targets[: self._batch]).sizes.tolist()
        if sizes != start.sizes.tolist():
            raise InputError(f"the start has layers of {start.sizes.tolist()}: must be {sizes}")
        for k, (weights, biases) in enumerate(start.layers()):
            self._estimator.coefs_[k][:], self._estimator.intercepts_[k][:] = weights, biases

    def _fit(self, inputs: Array, targets: Array) -> Network:
        self._estimator.batch_size = min(self._batch, len(inputs))
        with warnings.catch_warnings():
            # scikit-learn turns Ctrl-C into a warning, and would carry on with the next chunk.
            warnings.filterwarnings("error", "Training interrupted")
            try:
                self._estimator.partial_fit(inputs, targets, **self._labels)
            except UserWarning as warning:
                raise warning.__context__ or warning from None
        return Network.of(self._estimator.coefs_, self._estimator.intercepts_)


def shuffled(count: int, seed: int, epoch: int) -> Iterator[Integers]:
    """The indices below `count` in a random order, in chunks for `Learner.learn`."""
    order = np.arange(count, dtype=np.min_scalar_type(-count))
    _generator(seed, epoch).shuffle(order)
    return (chunk.astype(np.int64) for chunk in np.array_split(order, -(-count // CHUNK)))


def _generator(*words: int) -> np.random.Generator:
    return np.random.default_rng([Purpose.TRAINING, len(words), *words])
