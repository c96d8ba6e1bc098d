description: "The shipped drum model: small convolutions over beats, heavily augmented."
settings:
  encoder: beat_grid
  network: conv
  members: 4
  layers: 2
  width: 48
  pooling: mean_max
  dropout: 0.15
  steps: 800
  learning_rate: 0.012
  weight_decay: 0.4
  checks: 6
  keep: last
  calibrate: true
  vary_playing: 1
  vary_kit: 0.15
  vary_bars: 0.3
  swap_parts: 0.3
  programmed: 0.15
  generated_loops: 0.25
folds: [take, drummer]
seeds: 3
