"""A network as plain arrays, and a forward pass whose bits are the same on every CPU."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from hpcswarm.errors import InputError
from hpcswarm.numerics.arrays import Array, Integers
from hpcswarm.numerics.compiler import borrowing, kernel
from hpcswarm.numerics.lanes import WIDTH, empty_rows, fill, load, maximum, store
from hpcswarm.parameters import PathLike
from hpcswarm.tables.binary import decoding


class Network(NamedTuple):
    """Fully connected layers, with ReLU on all but the last.

    Attributes:
        sizes: The number of units in each layer, from the inputs to the outputs.
        values: float32. For each layer in turn, its weights (inputs, outputs) and its biases.
    """

    sizes: Integers
    values: Array

    @classmethod
    def of(cls, weights: Sequence[Array], biases: Sequence[Array]) -> Self:
        """From each layer's weights (inputs, outputs) and biases (outputs,)."""
        sizes = [*np.shape(weights[0])[:1], *(np.size(bias) for bias in biases)]
        if [np.shape(matrix) for matrix in weights] != list(itertools.pairwise(sizes)):
            raise InputError("each layer's weights must have the shape (inputs, outputs)")
        parts = [np.ravel(part) for layer in zip(weights, biases, strict=True) for part in layer]
        values = np.concatenate(parts, dtype=np.float32)
        if not (min(sizes) and np.isfinite(values).all()):
            raise InputError("each layer needs units, with finite weights and biases")
        return cls(np.array(sizes, np.int64), values)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read what `save` wrote."""
        path = Path(path).expanduser()
        complaint = "is not a network: give an .npz file of plain arrays weights_0, biases_0, ..."
        with decoding(path, complaint), path.open("rb") as file, np.load(file) as arrays:
            layers = range(max(1, sum(name.startswith("weights_") for name in arrays)))
            parts = ([arrays[f"{part}_{k}"] for k in layers] for part in ("weights", "biases"))
            try:
                return cls.of(*parts)
            except InputError as error:
                raise InputError(f"{path} is not a network: {error}") from None

    def save(self, path: PathLike, **notes: str) -> None:
        """Write an .npz file of `weights_0`, `biases_0`, `weights_1`, ... and any texts."""
        arrays = {name: np.array(text) for name, text in notes.items()}
        for k, (weights, biases) in enumerate(self.layers()):
            arrays |= {f"weights_{k}": weights, f"biases_{k}": biases}
        with open(path, "wb") as file:
            np.savez(file, allow_pickle=False, **arrays)

    def layers(self) -> list[tuple[Array, Array]]:
        """Each layer's weights and biases."""
        inputs, outputs = self.sizes[:-1], self.sizes[1:]
        blocks = np.split(self.values, np.cumsum((inputs + 1) * outputs)[:-1])
        tables = [block.reshape(-1, width) for block, width in zip(blocks, outputs, strict=True)]
        return [(table[:-1], table[-1]) for table in tables]

    def __call__(self, inputs: ArrayLike) -> Array:
        """(samples, outputs) in float32: a regression's values, or a classifier's logits."""
        rows = np.ascontiguousarray(inputs, np.float32)
        if rows.shape[1:] != (self.sizes[0],):
            raise InputError(f"inputs of shape {rows.shape}: must be (samples, {self.sizes[0]})")
        return forward(self.sizes, self.values, rows)


@kernel
def forward(sizes: Integers, values: Array, inputs: Array) -> Array:
    """`Network.__call__` for kernels. Samples are lanes, so none affects another."""
    outputs, widest = np.empty((len(inputs), sizes[-1]), np.float32), 0
    for size in sizes:
        widest = max(widest, size)
    below, above = empty_rows(widest).view(np.float32), empty_rows(widest).view(np.float32)
    for first in range(0, len(inputs), WIDTH):
        for lane in range(WIDTH):
            for unit in range(sizes[0]):
                below[unit, lane] = inputs[min(first + lane, len(inputs) - 1), unit]
        start = 0
        for layer in range(1, len(sizes)):
            floor = np.float32(0 if layer < len(sizes) - 1 else -np.inf)
            _apply_layer(values[start:], below[: sizes[layer - 1]], above[: sizes[layer]], floor)
            start += (sizes[layer - 1] + 1) * sizes[layer]
            below, above = above, below
        for lane in range(min(WIDTH, len(inputs) - first)):
            for unit in range(sizes[-1]):
                outputs[first + lane, unit] = below[unit, lane]
    return outputs


@borrowing
def _apply_layer(values: Array, below: Array, above: Array, floor: np.float32) -> None:
    """Four units at a time, to hide the latency of a sum. The last unit fills any gap."""
    last = len(above) - 1
    for first in range(0, len(above), 4):
        a, b = np.uint64(first), np.uint64(min(first + 1, last))
        c, d = np.uint64(min(first + 2, last)), np.uint64(min(first + 3, last))
        sum_a = sum_b = sum_c = sum_d = fill(np.float32(0))
        for unit in range(len(below)):
            x, row = load(below, unit), np.uint64(unit * len(above))
            sum_a += x * values[row + a]
            sum_b += x * values[row + b]
            sum_c += x * values[row + c]
            sum_d += x * values[row + d]
        biases = values[len(below) * len(above) :]
        store(above, a, maximum(sum_a + biases[a], floor))
        store(above, b, maximum(sum_b + biases[b], floor))
        store(above, c, maximum(sum_c + biases[c], floor))
        store(above, d, maximum(sum_d + biases[d], floor))
