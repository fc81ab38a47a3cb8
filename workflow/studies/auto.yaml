# `auto` with four aims, beside three classic methods, on five data sets' own splits.
name: auto
datasets: [mulan/scene, mulan/enron, mulan/emotions, mulan/yeast, mulan/medical]
methods:
  - auto
  - {name: auto, metric: hamming_loss, as: auto-Hamming}
  - {name: auto, metric: exact_match, as: auto-exact}
  - {name: auto, metric: f1_micro, as: auto-micro-F1}
  - BR
  - LC
  - MLkNN
learners: [Logistic]
split: given
metrics: [accuracy, hamming_loss, exact_match, f1_micro]
