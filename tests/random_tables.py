"""Seeded small tables that are hard on a learner: ties, holes, weights and empty classes."""

import numpy as np

from labelmill.arrays import MISSING
from labelmill.data.features import Column, Compressed, Features
from labelmill.data.target import Target

TEST_ROWS = 20


def random_table(seed):
    """Return training features, their target, and test features."""
    random = np.random.default_rng(seed)
    n_train = int(random.choice([6, 15, 40, 90, 200, 400]))
    n_rows = n_train + TEST_ROWS
    columns, values = zip(
        *(_random_column(random, f"a{at}", n_rows) for at in range(random.integers(1, 10))),
        strict=True,
    )
    matrix = np.column_stack(values).astype(float)
    n_classes = int(random.choice([2, 2, 3, 5, 12]))
    classes = _noisy_classes(random, matrix, n_classes)[:n_train]
    if random.random() < 0.2:
        classes[random.random(n_train) < 0.1] = MISSING
    if random.random() < 0.4:
        holed = random.random(len(columns)) < 0.6
        matrix[(random.random(matrix.shape) < 0.15) & holed] = np.nan

    features = Features.of(Compressed.from_dense(matrix) if seed % 3 == 0 else matrix, columns)
    target = Target(
        "class",
        tuple(f"c{index}" if seed % 2 else f"[{index}, 9]" for index in range(n_classes)),
        classes,
        _random_weights(random, n_train),
        position=int(random.integers(len(columns) + 1)),
    )
    return features.take(np.arange(n_train)), target, features.take(np.arange(n_train, n_rows))


def _random_column(random, name, n_rows):
    kind = random.integers(7)
    if kind == 0:
        return Column(name), random.normal(size=n_rows).round(random.integers(1, 9))
    if kind == 1:
        return Column(name), random.integers(-2, 4, n_rows)
    if kind == 2:
        return Column(name), (random.random(n_rows) < random.random()) * random.choice([1, -2.5])
    if kind == 3:
        return Column(name), random.exponential(size=n_rows) * (random.random(n_rows) < 0.3)
    if kind == 4:
        return Column(name, ("no", "yes")), random.random(n_rows) < random.random()
    n_values = int(random.integers(1, 9))
    used = random.integers(1, n_values + 1)
    return Column(name, tuple(f"v {at}" for at in range(n_values))), random.integers(
        0, used, n_rows
    )


def _noisy_classes(random, matrix, n_classes):
    standard = (matrix - matrix.mean(axis=0)) / (matrix.std(axis=0) + 1e-9)
    scores = standard @ random.normal(size=(matrix.shape[1], n_classes))
    scores += random.normal(size=scores.shape) * random.choice([0.1, 1, 3])
    return scores.argmax(axis=1).astype(np.int32)


def _random_weights(random, n_rows):
    kind = random.integers(6)
    if kind == 0:
        return random.integers(0, 9, n_rows) / 4
    if kind == 1:
        return random.exponential(size=n_rows)
    return np.ones(n_rows)
