"""The methods that a study can name."""

from labelmill.registry import Registry

METHODS = Registry(
    "method",
    {
        "BR": "labelmill.methods.binary_relevance:BinaryRelevance",
        "LC": "labelmill.methods.label_powerset:LabelPowerset",
        "PS": "labelmill.methods.pruned_sets:PrunedSets",
    },
    aliases={
        "PT4": "BR",
        "BinaryRelevance": "BR",
        "LP": "LC",
        "PT3": "LC",
        "LabelPowerset": "LC",
        "PrunedSets": "PS",
    },
)
