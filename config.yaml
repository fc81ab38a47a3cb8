# The study of H. Modi and M. Panchal, "Experimental Comparison of Different Problem Transformation
# Methods for Multi-Label Classification using MEKA", with MEKA's defaults. See docs/reproduction.md,
# and docs/study-file.md for what else a study can say.
name: paper
seed: 1
datasets: [meka/scene, meka/enron]
methods: [BR, LC, PS]
learners: [ZeroR, NaiveBayes, J48, JRip]
split: {kind: holdout, train: 0.6, shuffle: false}
threshold: pcut1
conventions: meka
metrics: [accuracy, hamming_loss, exact_match]

claims:
  - text: LC and PS give the same results.
    same: [LC, PS]
  - text: LC and PS beat BR on both data sets, by all three measures.
    better: [LC, PS]
    than: BR
  - text: With NaiveBayes, LC and PS beat BR on both data sets, by all three measures.
    better: [LC, PS]
    than: BR
    learners: [NaiveBayes]
