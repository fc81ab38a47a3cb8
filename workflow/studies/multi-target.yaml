# Do pruned sets beat independent models when each target has several values?
name: multi-target
datasets: [meka/solar_flare, meka/thyroid-l7]
methods:
  - CR
  - CC
  - {name: NSR, prune: 2, subsets: 2, as: NSR}
  - {name: ENSR, prune: 2, subsets: 2, as: ENSR}
learners: [J48, JRip, NaiveBayes]
split: {kind: cv, folds: 10}
metrics: [exact_match, hamming_loss]
claims:
  - text: Pruned sets beat independent models.
    better: NSR
    than: CR
  - text: An ensemble of pruned sets beats independent models.
    better: ENSR
    than: CR
