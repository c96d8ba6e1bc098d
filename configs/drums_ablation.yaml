description: What each ingredient of drums_best adds, on one member trained for half as long.
settings:
  encoder: beat_grid
  network: conv
  layers: 2
  width: 48
  pooling: mean_max
  dropout: 0.15
  steps: 500
  learning_rate: 0.012
  weight_decay: 0.2
  class_balance: 0.3
  loss_balance: 0
  checks: 3
  keep: last
  vary_playing: 0.6
  vary_kit: 0.1
  vary_bars: 0.3
  double_time: 0.08
  swap_parts: 0.3
  programmed: 0.08
  generated_loops: 0.16
models:
  - {name: one member}
  - {name: without generated loops, generated_loops: 0}
  - {name: without loops or augmentation, generated_loops: 0, vary_playing: 0, vary_kit: 0,
     vary_bars: 0, double_time: 0, swap_parts: 0, programmed: 0}
  - {name: a Transformer in place of convolutions, network: transformer, width: 32}
  - {name: note tuples in place of beats, encoder: note_tuple, width: 32, batch_size: 32}
  - {name: a tenth of the parameters, width: 18}
  - {name: a quarter of the tracks, data_fraction: 0.25, fraction_of: tracks}
folds: [take, drummer]
seeds: 2
yardsticks: false
