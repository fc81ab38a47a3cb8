import numpy as np
from numpy.testing import assert_allclose
from sklearn.feature_extraction.text import TfidfVectorizer

from labelmill.data.features import Column, Features
from labelmill.data.terms import TermCounter, TermWeights


def test_weights_are_those_of_a_vectorizer_that_saw_only_the_training_rows():
    random = np.random.default_rng(0)
    words = [f"W{number}" for number in range(40)]
    texts = tuple(" ".join(random.choice(words, random.integers(8))) for _ in range(90))
    columns = (Column("n"), Column("body", texts, "text"))
    counts = TermCounter()(Features.of(np.column_stack([np.arange(90)] * 2), columns))
    found = TermWeights.fit(counts.take(np.arange(60)))(counts).dense()

    peer = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True).fit(texts[:60])
    assert found[:, 0].tolist() == list(range(90))
    assert_allclose(found[:, 1:], peer.transform(texts).toarray(), atol=1e-12)
