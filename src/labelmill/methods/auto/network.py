"""A neural network with one hidden layer, which all labels share, trained with heavy dropout."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from labelmill.arrays import MISSING, Floats, Ints
from labelmill.data.size import Size
from labelmill.learners.scikit.encoding import Matrix
from labelmill.methods.auto.examples import Examples, Rows, fold_counts, smoothed, weight_by_label
from labelmill.methods.auto.network_inputs import MOST_AXES, MOST_COLUMNS, Inputs
from labelmill.methods.auto.part import FoldRecipe, Part, Trial, is_sparse

#: Single precision halves the time of training.
Singles: TypeAlias = NDArray[np.float32]

_UNITS = 384
_EPOCHS = 50
_INPUT_DROPOUT, _HIDDEN_DROPOUT = 0.2, 0.7
_RATE, _DECAY = 0.004, 0.05
# Adam's memories of the gradient and of its square.
_MOMENTUM, _SQUARE_MOMENTUM = 0.9, 0.99
_FEWEST_STEPS = 100


@dataclass(frozen=True, eq=False)
class DropoutNetwork(Part):
    """Rectified hidden units, and a logistic output for each label."""

    inputs: Inputs
    hidden: Singles
    hidden_biases: Singles
    output: Singles
    output_biases: Singles

    def scores(self, rows: Rows) -> Floats:
        from scipy.special import expit

        units = np.maximum(self.inputs.of(rows.matrix) @ self.hidden + self.hidden_biases, 0)
        return expit(units @ self.output + self.output_biases)


@dataclass(frozen=True)
class NetworkRecipe(FoldRecipe):
    """Networks trained by so many `steps` of AdamW, at a rate that falls to 0."""

    steps: int
    batch_rows: int
    whitens: bool = False

    @classmethod
    def of(cls, size: Size) -> "NetworkRecipe":
        # Larger batches cost less a row, and many rows still make enough steps.
        batch_rows = min(256, max(64, size.rows // 32))
        return cls(_EPOCHS * math.ceil(0.8 * size.rows / batch_rows), batch_rows)

    def seconds(self, size: Size) -> float:
        entries = size.entries / size.rows
        n_weights = min(size.columns, MOST_COLUMNS, entries * self.batch_rows) + size.labels
        a_row = 1e-8 + 8e-11 * size.labels + (5e-10 if is_sparse(size) else 5e-11) * entries
        a_step = 3e-4 + _UNITS * (3e-9 * n_weights + self.batch_rows * a_row)
        n_axes = min(size.rows, size.columns, MOST_AXES) * self.whitens
        whitening = n_axes * size.columns * (1e-9 * MOST_AXES + 5e-11 * size.rows)
        return fold_counts(size.rows)[1] * (whitening + self.steps * a_step)

    def cheaper(self) -> "NetworkRecipe | None":
        steps = self.steps * 2 // 3
        return replace(self, steps=steps) if steps >= _FEWEST_STEPS else None

    def fit(self, examples: Examples) -> Trial:
        name = "network on whitened values" if self.whitens else "network"
        return self.fit_folds(examples, name, f"{_UNITS} units, {self.steps} steps")

    def fit_rows(self, examples: Examples, rows: Ints, seed: int) -> DropoutNetwork:
        random, labels = np.random.default_rng(seed), examples.labels.take(rows)
        reader = Inputs.fit(matrix := examples.rows.matrix[rows], self.whitens)
        inputs = reader.of(matrix).astype(np.float32)
        network = _untrained(reader, inputs, smoothed(*weight_by_label(labels)), random)
        layers = network.hidden, network.hidden_biases, network.output, network.output_biases
        optimisers = [_Adam(layer) for layer in layers]
        for step, batch in enumerate(islice(self._batches(len(rows), random), self.steps)):
            values = labels.values[batch]
            shares = (values != MISSING) * (labels.weights[batch, None] / len(batch))
            used, kept = _dropped(inputs[batch], random)
            slopes = gradients(network, used, kept, values, shares.astype(np.float32), random)
            rate = _RATE * (1 - step / self.steps)
            for optimiser, slope, lines in zip(
                optimisers, slopes, (used, ..., ..., ...), strict=True
            ):
                optimiser.update(lines, slope, rate, step + 1)
        return network

    def _batches(self, n_rows: int, random: np.random.Generator) -> Iterator[Ints]:
        while True:
            yield from np.array_split(random.permutation(n_rows), max(1, n_rows // self.batch_rows))


def _untrained(
    reader: Inputs, inputs: Matrix, frequencies: Floats, random: np.random.Generator
) -> DropoutNetwork:
    """Return a network that gives the labels' frequencies, with units of a spread of about 1/2."""
    values = inputs if isinstance(inputs, np.ndarray) else inputs.data
    length = max(1.0, math.sqrt(float(np.square(values).sum()) / inputs.shape[0]))
    return DropoutNetwork(
        reader,
        random.standard_normal((inputs.shape[1], _UNITS), np.float32) / (2 * length),
        np.zeros(_UNITS, np.float32),
        np.zeros((_UNITS, len(frequencies)), np.float32),
        np.log(frequencies / (1 - frequencies)).astype(np.float32),
    )


def _mask(shape: tuple[int, ...], dropout: float, random: np.random.Generator) -> Singles:
    return (random.random(shape, np.float32) >= dropout) * np.float32(1 / (1 - dropout))


def _dropped(batch: Matrix, random: np.random.Generator) -> tuple[Any, Matrix]:
    """Drop some inputs. Return an index of the columns that the batch uses, and those alone."""
    if isinstance(batch, np.ndarray):
        return ..., batch * _mask(batch.shape, _INPUT_DROPOUT, random)
    used, places = np.unique(batch.indices, return_inverse=True)
    values = batch.data * _mask(batch.data.shape, _INPUT_DROPOUT, random)
    return used, type(batch)((values, places, batch.indptr), shape=(batch.shape[0], len(used)))


def gradients(
    network: DropoutNetwork,
    used: Any,
    inputs: Matrix,
    values: Ints,
    shares: Singles,
    random: np.random.Generator,
) -> tuple[Singles, ...]:
    """Return the log loss's slope in each layer, where each cell counts for its share."""
    from scipy.special import expit

    units = inputs @ network.hidden[used] + network.hidden_biases
    gates = (units > 0) * _mask(units.shape, _HIDDEN_DROPOUT, random)
    units *= gates
    errors = (expit(units @ network.output + network.output_biases) - values) * shares
    blame = errors @ network.output.T * gates
    return inputs.T @ blame, blame.sum(axis=0), units.T @ errors, errors.sum(axis=0)


class _Adam:
    """Updates one layer in place. Lines that a sparse batch does not use cost nothing."""

    def __init__(self, layer: Singles) -> None:
        self._layer, self._mean, self._square = layer, np.zeros_like(layer), np.zeros_like(layer)

    def update(self, lines: Any, slope: Singles, rate: float, step: int) -> None:
        mean, square, layer = self._mean[lines], self._square[lines], self._layer[lines]
        mean *= _MOMENTUM
        mean += slope
        square *= _SQUARE_MOMENTUM
        square += np.square(slope, out=slope)
        if layer.ndim > 1:
            layer *= 1 - rate * _DECAY
        # The sums stand for means, which also start too low.
        rate *= (1 - _MOMENTUM) / (1 - _MOMENTUM**step)
        rate *= math.sqrt((1 - _SQUARE_MOMENTUM**step) / (1 - _SQUARE_MOMENTUM))
        np.sqrt(square, out=slope)
        slope += 1e-5
        np.divide(mean, slope, out=slope)
        slope *= rate
        layer -= slope
        self._mean[lines], self._square[lines], self._layer[lines] = mean, square, layer
