# Gene functions in a tree (FUN) and in a directed acyclic graph (GO).
name: hierarchies
datasets: [clus/eisen_fun, clus/pheno_fun, clus/pheno_go]
methods: [BR, top-down, HMC-tree, HMC-forest, auto]
learners: [Logistic]
split: given
metrics: [auprc_micro, hierarchical_f1, hierarchical_precision, hierarchical_recall]
