"""Replace text by the vectors of a sentence-embedding model."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from labelmill.arrays import Floats
from labelmill.data.features import Column, Features
from labelmill.data.terms import documents, in_place_of_text
from labelmill.errors import InputError

_PROBE = "Any sentence will do to tell one model from another."
# Processors and library versions move a unit vector's entries by about 1e-6.
_PROBE_TOLERANCE = 1e-3


@dataclass(frozen=True, eq=False)
class Embedding:
    """A model's name or folder, and its vector for a fixed sentence, by which it is recognised."""

    model: str
    probe: Floats

    @classmethod
    def of(cls, model: str) -> "Embedding":
        return cls(model, _vectors(model, [_PROBE])[0])

    def __call__(self, features: Features) -> Features:
        probe = Embedding.of(self.model).probe
        if probe.shape != self.probe.shape or np.abs(probe - self.probe).max() > _PROBE_TOLERANCE:
            raise InputError(
                f"the embedding model {self.model} is no longer the one used in training. "
                "Name its revision in the study, as in name@revision, and run the study again."
            )
        places: dict[str, int] = {}
        codes = [places.setdefault(text, len(places)) for text in documents(features)]
        columns = tuple(Column(f"embedding:{at}") for at in range(len(probe)))
        vectors = _vectors(self.model, list(places))[codes]
        return in_place_of_text(features, Features.of(vectors, columns))


def _vectors(model: str, texts: list[str]) -> Floats:
    vectors = _loaded(model).encode(texts, normalize_embeddings=True, show_progress_bar=False)
    return np.asarray(vectors, dtype=np.float64)


@cache
def _loaded(model: str) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise InputError("embeddings need an extra: pip install 'labelmill[embeddings]'.") from None
    name, _, revision = (model, "", "") if model.startswith("/") else model.partition("@")
    try:
        return SentenceTransformer(name, revision=revision or None, device="cpu")
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"the embedding model {model} cannot be loaded: {cause}") from error
