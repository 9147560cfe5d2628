defaults:
  - _self_
  - dataset: simulated
  - pseudotime: default
  - gold_standard: default
  - method: null
  - executor: local
  - experiment: default

# Settings of a row. Any of them can be swept.
seed: 0
protocol: default # beeline or singe reproduces that paper's scoring
candidates: default # regulators: only those with a true edge; all: every ordered pair
n_permutations: 1000 # for each of the two nulls; 0 turns them off
views: true # false leaves out per-regulator, undirected, sign, motif, path and stability scores
recall_limit: null # where the early metrics stop; null takes the dataset's
rank_by: null # magnitude or value; needed only when every weight is negative
encoding: utf-8-sig # of text files: UTF-8, with or without a byte-order mark

# Settings of a whole sweep.
controls: [random, variance, pearson] # added to every sweep
cache: true # false infers again, and replaces what is stored
report: true # false skips the report at the end
n_threads: null # for one job; null gives it its share of the cores, or one on a cluster
time_limit_s: null # a job is stopped after this long
memory_limit_gb: null # a job is stopped when its processes hold more than this
memory_gb: null # a job expected to need more is refused; null takes the machine's
tracking_uri: null # null takes MLFLOW_TRACKING_URI, else SQLite in the results folder
tracking_experiment: scintime-bench
