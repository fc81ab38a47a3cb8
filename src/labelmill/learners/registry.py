"""The learners that a study can name."""

from labelmill.registry import Registry

LEARNERS = Registry(
    "learner",
    {
        "ZeroR": "labelmill.learners.zero_r:ZeroR",
        "NaiveBayes": "labelmill.learners.naive_bayes.learner:NaiveBayes",
        "J48": "labelmill.learners.j48.learner:J48",
        "JRip": "labelmill.learners.jrip.learner:JRip",
    },
    aliases={"NB": "NaiveBayes", "C4.5": "J48", "RIPPER": "JRip"},
)
