# What `make demo` runs. It needs no network: the data set ships with labelmill.
name: demo
datasets: [demo]
methods:
  - BR
  - LC
  - {name: PS, prune: 2, subsets: 2, as: PS}
learners: [ZeroR, NaiveBayes, J48, JRip]
split: {kind: holdout, train: 0.7, shuffle: true}
metrics: [accuracy, hamming_loss, exact_match]

claims:
  - text: The labels depend on each other, so learning whole sets gets more rows exactly right.
    better: [LC, PS]
    than: BR
    metrics: [exact_match]
    learners: [NaiveBayes, J48, JRip]
