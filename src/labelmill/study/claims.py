"""Resolve the claims that a study lists."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from labelmill.data.catalogue import catalogue
from labelmill.evaluation.claims import Claim
from labelmill.evaluation.metrics import METRICS
from labelmill.learners.registry import LEARNERS
from labelmill.methods.registry import METHODS
from labelmill.study.node import Node, matching

_KEYS = ("text", "better", "than", "same", "datasets", "methods", "learners", "metrics")

#: What a claim may name besides the study's own titles. Taking a method out of a study then
#: leaves its claims untested, while a misspelt name is still an error.
_KNOWN: dict[str, Iterable[str]] = {"methods": METHODS, "learners": LEARNERS, "metrics": METRICS}


def read_claim(node: Node, titles: Mapping[str, Sequence[str]]) -> Claim:
    """Read a claim about a study with these `titles` of datasets, methods, learners and metrics."""
    given = node.fields(_KEYS)
    relation: Literal["better", "same"]
    form = given.keys() & {"better", "than", "same"}
    if form == {"better", "than"}:
        relation, subjects, rivals = "better", given["better"].items(), given["than"].items()
    elif form == {"same"}:
        relation, subjects, rivals = "same", given["same"].items()[:1], given["same"].items()[1:]
    else:
        raise node.error("a claim needs either `better` and `than`, or `same`.")
    if not subjects or not rivals:
        raise node.error("a claim compares at least two methods, or two learners.")

    first = subjects[0].text()
    of_learners = not matching(first, titles["methods"]) and (
        matching(first, titles["learners"]) or LEARNERS.find(first)
    )
    compared, other = ("learners", "methods") if of_learners else ("methods", "learners")
    if compared in given:
        raise given[compared].error(f"the claim compares {compared}; only {other} can narrow it.")

    def scope(key: str) -> tuple[str, ...]:
        return _titles(given[key].items(), key, titles) if key in given else tuple(titles[key])

    ours, theirs = _titles(subjects, compared, titles), _titles(rivals, compared, titles)
    verb = "better than" if relation == "better" else "the same as"
    return Claim(
        given["text"].text()
        if "text" in given
        else f"{', '.join(ours)} {verb} {', '.join(theirs)}",
        relation,
        "learner" if of_learners else "method",
        ours,
        theirs,
        scope("datasets"),
        scope("metrics"),
        scope(other),
    )


def resolved_claim(claim: Claim) -> dict[str, Any]:
    """Return the claim as a study file would have it."""
    sides = {"better": claim.subjects, "than": claim.rivals}
    if claim.relation == "same":
        sides = {"same": claim.subjects + claim.rivals}
    other = "learners" if claim.axis == "method" else "methods"
    scope = {"datasets": claim.datasets, other: claim.alongside, "metrics": claim.metrics}
    return {"text": claim.text, **sides, **scope}


def _titles(nodes: list[Node], key: str, titles: Mapping[str, Sequence[str]]) -> tuple[str, ...]:
    known = catalogue() if key == "datasets" else _KNOWN[key]
    allowed = [*titles[key], *(name for name in known if not matching(name, titles[key]))]
    return tuple(node.one_of(key.removesuffix("s"), allowed) for node in nodes)
