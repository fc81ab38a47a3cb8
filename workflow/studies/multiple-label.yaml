# Each false class becomes one of a row's candidates with a chance of 0.5.
name: multiple-label
datasets:
  - {name: weka/iris, false_candidates: 0.5}
  - {name: weka/glass, false_candidates: 0.5}
  - {name: weka/soybean, false_candidates: 0.5}
methods: [select-random, EM, PL-kNN]
learners: [J48, NaiveBayes, Logistic, kNN]
split: {kind: cv, folds: 10}
metrics: [accuracy]
claims:
  - text: EM beats a candidate picked at random.
    better: EM
    than: select-random
  - text: The neighbours' vote beats a candidate picked at random.
    better: PL-kNN
    than: select-random
