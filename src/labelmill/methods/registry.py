"""The methods that a study can name."""

from labelmill.registry import Registry

METHODS = Registry(
    "method",
    {
        "copy": "labelmill.methods.copying:Copy",
        "copy-weight": "labelmill.methods.copying:CopyWeight",
        "select-max": "labelmill.methods.selecting:SelectMax",
        "select-min": "labelmill.methods.selecting:SelectMin",
        "select-random": "labelmill.methods.selecting:SelectRandom",
        "ignore": "labelmill.methods.selecting:Ignore",
        "BR": "labelmill.methods.binary_relevance:BinaryRelevance",
        "LC": "labelmill.methods.label_powerset:LabelPowerset",
        "PS": "labelmill.methods.pruned_sets:PrunedSets",
        "PPT": "labelmill.methods.pruned_transformation:PrunedTransformation",
        "RAkEL": "labelmill.methods.rakel:RAkEL",
        "RPC": "labelmill.methods.pairwise:PairwiseRanking",
        "CLR": "labelmill.methods.pairwise:CalibratedLabelRanking",
        "CC": "labelmill.methods.chain:ClassifierChain",
        "ECC": "labelmill.methods.ensembles:EnsembleOfChains",
        "EPS": "labelmill.methods.ensembles:EnsembleOfPrunedSets",
        "ML-C4.5": "labelmill.methods.adapted.ml_c45:MLC45",
        "AdaBoost.MH": "labelmill.methods.adapted.adaboost_mh:AdaBoostMH",
        "AdaBoost.MR": "labelmill.methods.adapted.adaboost_mr:AdaBoostMR",
        "BP-MLL": "labelmill.methods.adapted.bp_mll:BPMLL",
        "MLkNN": "labelmill.methods.adapted.ml_knn:MLkNN",
        "HMC-tree": "labelmill.methods.adapted.hmc:HMCTree",
        "HMC-forest": "labelmill.methods.adapted.hmc:HMCForest",
    },
    aliases={
        "RT": "copy",
        "PT1": "select-random",
        "PT2": "ignore",
        "PT4": "BR",
        "LP": "LC",
        "PT3": "LC",
        "ML-kNN": "MLkNN",
    },
)
