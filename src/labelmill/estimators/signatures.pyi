# Written by `python -m labelmill.estimators.stub`. Do not edit.
# fmt: off
from collections.abc import Sequence
from typing import Any, Literal

from labelmill.estimators.base import LearnerEstimator
from labelmill.estimators.methods import MethodEstimator, TableMethodEstimator

class Copy(TableMethodEstimator):
    def __init__(
        self,
        learner: Any = None,
    ) -> None: ...

class CopyWeight(TableMethodEstimator):
    def __init__(
        self,
        learner: Any = None,
        *,
        weighting: Literal["label", "row"] = "label",
    ) -> None: ...

class SelectMax(TableMethodEstimator):
    def __init__(
        self,
        learner: Any = None,
    ) -> None: ...

class SelectMin(TableMethodEstimator):
    def __init__(
        self,
        learner: Any = None,
    ) -> None: ...

class SelectRandom(TableMethodEstimator):
    def __init__(
        self,
        learner: Any = None,
        *,
        seed: int = 1,
    ) -> None: ...

class Ignore(TableMethodEstimator):
    def __init__(
        self,
        learner: Any = None,
    ) -> None: ...

class BinaryRelevance(TableMethodEstimator):
    def __init__(
        self,
        learner: Any = None,
    ) -> None: ...

class LabelPowerset(TableMethodEstimator):
    def __init__(
        self,
        learner: Any = None,
    ) -> None: ...

class PrunedSets(TableMethodEstimator):
    def __init__(
        self,
        learner: Any = None,
        *,
        prune: int = 0,
        subsets: int = 0,
    ) -> None: ...

class PrunedTransformation(TableMethodEstimator):
    def __init__(
        self,
        learner: Any = None,
        *,
        prune: int = 2,
        rare: Literal["split", "drop"] = "split",
        first: Literal["largest", "smallest"] = "largest",
    ) -> None: ...

class RAkEL(TableMethodEstimator):
    def __init__(
        self,
        learner: Any = None,
        *,
        size: int = 3,
        models: int | None = None,
        disjoint: bool = False,
        seed: int = 1,
    ) -> None: ...

class PairwiseRanking(TableMethodEstimator):
    def __init__(
        self,
        learner: Any = None,
        *,
        votes: Literal["hard", "soft"] = "hard",
    ) -> None: ...

class CalibratedLabelRanking(TableMethodEstimator):
    def __init__(
        self,
        learner: Any = None,
        *,
        votes: Literal["hard", "soft"] = "hard",
    ) -> None: ...

class ClassifierChain(TableMethodEstimator):
    def __init__(
        self,
        learner: Any = None,
        *,
        order: Sequence[int | str] | None = None,
        seed: int | None = None,
    ) -> None: ...

class EnsembleOfChains(TableMethodEstimator):
    def __init__(
        self,
        learner: Any = None,
        *,
        models: int = 10,
        sample: float = 0.67,
        votes: Literal["hard", "soft"] = "hard",
        seed: int = 1,
    ) -> None: ...

class EnsembleOfPrunedSets(TableMethodEstimator):
    def __init__(
        self,
        learner: Any = None,
        *,
        models: int = 10,
        sample: float = 0.67,
        votes: Literal["hard", "soft"] = "hard",
        seed: int = 1,
        prune: int = 1,
        subsets: int = 2,
    ) -> None: ...

class ClassRelevance(TableMethodEstimator):
    def __init__(
        self,
        learner: Any = None,
    ) -> None: ...

class NearestSetReplacement(TableMethodEstimator):
    def __init__(
        self,
        learner: Any = None,
        *,
        prune: int = 0,
        subsets: int = 0,
    ) -> None: ...

class EnsembleOfNearestSets(TableMethodEstimator):
    def __init__(
        self,
        learner: Any = None,
        *,
        models: int = 10,
        sample: float = 0.67,
        votes: Literal["hard", "soft"] = "hard",
        seed: int = 1,
        prune: int = 1,
        subsets: int = 2,
    ) -> None: ...

class TopDown(TableMethodEstimator):
    def __init__(
        self,
        learner: Any = None,
    ) -> None: ...

class CandidateEM(TableMethodEstimator):
    def __init__(
        self,
        learner: Any = None,
        *,
        rounds: int = 5,
        folds: int = 5,
        seed: int = 1,
    ) -> None: ...

class CandidateKNN(MethodEstimator):
    def __init__(
        self,
        *,
        k: int = 10,
    ) -> None: ...

class MLC45(MethodEstimator):
    def __init__(
        self,
        *,
        confidence: float = 0.25,
        min_rows: int = 2,
        unpruned: bool = False,
    ) -> None: ...

class AdaBoostMH(MethodEstimator):
    def __init__(
        self,
        *,
        rounds: int = 100,
        confidence_rated: bool = True,
        smoothing: float = 10.0,
    ) -> None: ...

class AdaBoostMR(MethodEstimator):
    def __init__(
        self,
        *,
        rounds: int = 300,
    ) -> None: ...

class BPMLL(MethodEstimator):
    def __init__(
        self,
        *,
        hidden: int | None = None,
        epochs: int = 100,
        learning_rate: float = 0.05,
        weight_decay: float = 0.0001,
        anneal: bool = True,
        seed: int = 1,
    ) -> None: ...

class MLkNN(MethodEstimator):
    def __init__(
        self,
        *,
        k: int = 10,
        smoothing: float = 1.0,
    ) -> None: ...

class HMCTree(MethodEstimator):
    def __init__(
        self,
        *,
        significance: float = 0.05,
        min_rows: int = 10,
        decay: float = 0.75,
    ) -> None: ...

class HMCForest(MethodEstimator):
    def __init__(
        self,
        *,
        trees: int = 100,
        columns: float | Literal["sqrt", "log2"] = "sqrt",
        min_rows: int = 5,
        decay: float = 0.75,
        seed: int = 1,
    ) -> None: ...

class Auto(MethodEstimator):
    def __init__(
        self,
        *,
        metric: str | None = None,
        budget: float | None = None,
        seed: int = 1,
    ) -> None: ...

class ZeroR(LearnerEstimator):
    def __init__(
        self,
    ) -> None: ...

class NaiveBayes(LearnerEstimator):
    def __init__(
        self,
    ) -> None: ...

class J48(LearnerEstimator):
    def __init__(
        self,
        *,
        confidence: float = 0.25,
        min_rows: int = 2,
        unpruned: bool = False,
        laplace: bool = False,
        binary_splits: bool = False,
        subtree_raising: bool = True,
        collapse: bool = True,
        mdl_correction: bool = True,
    ) -> None: ...

class JRip(LearnerEstimator):
    def __init__(
        self,
        *,
        folds: int = 3,
        min_weight: float = 2.0,
        optimizations: int = 2,
        seed: int = 1,
        check_error_rate: bool = True,
        unpruned: bool = False,
    ) -> None: ...

class KNN(LearnerEstimator):
    def __init__(
        self,
        *,
        k: int = 5,
        votes: Literal["equal", "distance"] = "equal",
        scaling: Literal["range", "standard", "none"] = "range",
    ) -> None: ...

class Perceptron(LearnerEstimator):
    def __init__(
        self,
        *,
        epochs: int = 10,
        average: bool = True,
        shuffle: bool = True,
        scaling: Literal["range", "standard", "none"] = "range",
        seed: int = 1,
    ) -> None: ...

class Logistic(LearnerEstimator):
    def __init__(
        self,
        *,
        cost: float = 1.0,
        iterations: int = 1000,
        scaling: Literal["range", "standard", "none"] = "range",
    ) -> None: ...

class LinearSVM(LearnerEstimator):
    def __init__(
        self,
        *,
        cost: float = 1.0,
        tolerance: float = 0.1,
        scaling: Literal["range", "standard", "none"] = "range",
        seed: int = 1,
    ) -> None: ...

class RbfSVM(LearnerEstimator):
    def __init__(
        self,
        *,
        cost: float = 1.0,
        gamma: float | Literal["scale"] = "scale",
        scaling: Literal["range", "standard", "none"] = "range",
    ) -> None: ...

class RandomForest(LearnerEstimator):
    def __init__(
        self,
        *,
        trees: int = 100,
        columns: float | Literal["sqrt", "log2"] = "sqrt",
        min_rows: int = 1,
        max_depth: int | None = None,
        seed: int = 1,
    ) -> None: ...

class OneVsAll(LearnerEstimator):
    def __init__(
        self,
        learner: Any = None,
    ) -> None: ...

class AllVsAll(LearnerEstimator):
    def __init__(
        self,
        learner: Any = None,
    ) -> None: ...

class Calibrated(LearnerEstimator):
    def __init__(
        self,
        learner: Any = None,
        *,
        curve: Literal["sigmoid", "isotonic"] = "sigmoid",
        folds: int = 3,
        seed: int = 1,
    ) -> None: ...
