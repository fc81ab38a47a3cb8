"""Targets, hierarchies and candidates from Python."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import labelmill
from labelmill import KNN, InputError, load_dataset

X = np.arange(12.0)[:, None]


@pytest.mark.parametrize("name", ["ClassRelevance", "ClassifierChain", "NearestSetReplacement"])
def test_targets_come_back_as_their_values(name):
    Y = pd.DataFrame({"size": list("SSSSMMMMLLLL"), "legs": [2] * 6 + [4] * 6}).astype(object)
    model = getattr(labelmill, name)(KNN(k=1)).fit(X, Y)
    assert model.predict(X).tolist() == Y.to_numpy().tolist()
    assert [own.shape for own in model.predict_proba(X)] == [(12, 3), (12, 2)]
    assert (model.label_names_, model.score(X, Y.assign(legs=2))) == (("size", "legs"), 0.5)
    assert model.score(X, Y.astype({"size": "string"}).assign(legs=2).where(Y.legs == 2)) == 1
    with pytest.raises(InputError, match="expected 0 and 1"):
        labelmill.BinaryRelevance().fit(X, Y)


def test_hierarchy_holds_whatever_the_order_of_the_columns():
    Y = pd.DataFrame({"low": X[:, 0] > 8, "other": X[:, 0] % 2 == 0, "top": X[:, 0] % 8 > 4})
    model = labelmill.TopDown(KNN(k=1)).fit(X, Y, hierarchy={"low": "top"})
    assert_array_equal(model.predict(X), Y.assign(top=Y.top | Y.low))
    by_number = labelmill.TopDown(KNN(k=1)).fit(X, Y.to_numpy(), hierarchy={0: [2]})
    assert_allclose(by_number.predict_proba(X), model.predict_proba(X))
    chain = labelmill.ClassifierChain(order=[0, 1, 2]).fit(
        X, Y, hierarchy={"low": "top", "top": None}
    )
    assert chain.describe().startswith("== Link 1: low")
    with pytest.raises(InputError, match="has a cycle: 'low' > 'top' > 'low'"):
        model.fit(X, Y, hierarchy={"low": "top", "top": "low"})


def test_each_task_is_loaded_as_the_estimators_take_it(tmp_path):
    (path := tmp_path / "d.csv").write_text("x,a,b\n1,p/q,p/q\n2,p/r;s,s\n")
    assert load_dataset(path, targets=["b"]).Y.b.tolist() == ["p/q", "s"]
    parents = load_dataset(path, tags="a", hierarchy="paths").hierarchy
    assert parents == {"p": [], "s": [], "p/q": ["p"], "p/r": ["p"]}
    data = load_dataset(path, candidates="a", truth="b")
    assert (data.Y.to_numpy().tolist(), list(data.truth)) == ([[1, 0, 0], [0, 1, 1]], ["p/q", "s"])
