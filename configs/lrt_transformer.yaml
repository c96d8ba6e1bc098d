description: Rhythmic trees, pooled into beats and read by a Transformer.
settings:
  encoder: lrt_tbpe
  node_places: true
  node_playing: true
  network: transformer
  subtrees: 3
  bars: 4
  layers: 1
  width: 48
  members: 3
  heads: 2
  feedforward: 96
  pooling: mean_max
  dropout: 0.2
  steps: 600
  batch_size: 48
  learning_rate: 0.008
  weight_decay: 0.2
  class_balance: 0.3
  loss_balance: 0
  checks: 6
  keep: last
  vary_playing: 0.6
  vary_kit: 0.15
  vary_bars: 0.2
  double_time: 0.08
  swap_parts: 0.3
  programmed: 0.08
search:
  bars: [2, 4, 8]
  layers: [1, 2]
  width: [32, 48, 64]
  learning_rate: {low: 0.002, high: 0.02, log: true}
  dropout: {low: 0.05, high: 0.35, step: 0.05}
trials: 10
parallel_trials: 2
folds: [take]
seeds: 3
