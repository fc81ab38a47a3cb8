"""Java's hash codes."""

import numpy as np


def string_hash(text: str) -> int:
    """Return `String.hashCode()`: h = 31 h + unit over the UTF-16 units, as a signed 32-bit int."""
    units = np.frombuffer(text.encode("utf-16-le", "surrogatepass"), dtype="<u2")
    powers = np.full(len(units), 31, dtype=np.int32)
    powers[:1] = 1
    # Arrays of int32 wrap around as Java's integers do.
    return int(powers.cumprod(dtype=np.int32) @ units[::-1].astype(np.int32))
