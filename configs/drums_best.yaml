description: "The shipped drum model: small convolutions over beats, heavily augmented."
settings:
  encoder: beat_grid
  network: conv
  members: 5
  layers: 2
  width: 48
  pooling: mean_max
  dropout: 0.15
  steps: 1000
  learning_rate: 0.012
  weight_decay: 0.2
  class_balance: 0.3
  loss_balance: 0
  checks: 6
  keep: last
  calibrate: true
  # The validation tracks are of known styles and mostly of known grooves. Users' files are not.
  least_temperature: 1.7
  vary_playing: 0.6
  vary_kit: 0.1
  vary_bars: 0.3
  double_time: 0.08
  swap_parts: 0.3
  programmed: 0.08
  generated_loops: 0.2
  other_weight: 0.12
other_styles: true
folds: [take, drummer]
seeds: 3
