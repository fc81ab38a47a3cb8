"""Make `demo.arff.gz`: one to three handwritten digits drawn over each other.

The images are the 8 × 8 digits that scikit-learn bundles. A row's features are the pixel-wise
maximum of its images, and its labels are their digits. Labels depend on each other: a further digit
is usually the successor of the last one. No image is used twice, so none is on both sides of a
split.

After running this, put the size and sha256 that it prints into `catalogue.toml`.
"""

import gzip
import hashlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits

N_ROWS = 800
SHARE_BY_DIGIT_COUNT = {1: 0.35, 2: 0.5, 3: 0.15}
SHARE_OF_SUCCESSORS = 0.85


def lines() -> Iterator[str]:
    yield "% Overlaid handwritten digits. Made by make_demo.py, which says how."
    yield "@relation 'overlaid digits: -C 10'"
    yield from (f"@attribute digit_{digit} {{0,1}}" for digit in range(10))
    yield from (f"@attribute pixel_{row}_{column} numeric" for row, column in np.ndindex(8, 8))
    yield "@data"
    random = np.random.default_rng(0)
    images, digit_of = load_digits(return_X_y=True)
    unused = [list(random.permutation(images[digit_of == digit])) for digit in range(10)]
    for _ in range(N_ROWS):
        digits = draw_digits(random)
        pixels = np.max([unused[digit].pop() for digit in digits], axis=0)
        yield ",".join(str(int(value)) for value in [*np.isin(range(10), digits), *pixels])


def draw_digits(random: np.random.Generator) -> list[int]:
    count = random.choice(list(SHARE_BY_DIGIT_COUNT), p=list(SHARE_BY_DIGIT_COUNT.values()))
    digits = [int(random.integers(10))]
    while len(digits) < count:
        follows = random.random() < SHARE_OF_SUCCESSORS
        digit = (digits[-1] + 1) % 10 if follows else int(random.integers(10))
        if digit not in digits:
            digits.append(digit)
    return digits


if __name__ == "__main__":
    content = gzip.compress("".join(f"{line}\n" for line in lines()).encode(), mtime=0)
    Path(__file__).with_name("demo.arff.gz").write_bytes(content)
    print(len(content), hashlib.sha256(content).hexdigest())
