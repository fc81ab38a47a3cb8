# The grid and the claims of config.yaml under a sounder protocol: stratified cross-validation, a PS
# that does prune, and beside PCut1 a threshold that never sees the test rows.
name: paper-revisited
datasets: [meka/scene, meka/enron]
methods:
  - BR
  - LC
  - {name: PS, prune: 2, subsets: 2, as: PS}
learners: [ZeroR, NaiveBayes, J48, JRip]
split: {kind: cv, folds: 10, stratify: true}
thresholds: [pcut1, tuned]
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
