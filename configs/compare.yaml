description: Which representation and network suit this data? A race of short runs, then final runs.
settings:
  bars: 8
  batch_size: 32
  steps: 5000
  learning_rate: 0.008
  weight_decay: 0.1
  layers: 2
  width: 48
  pooling: mean_max
  checks: 3
  keep: last
  calibrate: true
  transpose: 5
models:
  - encoder: [beat_grid, note_context, lrt_tbpe, note_tuple, roll30, remi, structured, performance]
    network: [conv, transformer]
  - encoder: [beat_grid, note_context, lrt_tbpe, note_tuple]
    network: lstm
    layers: 1
finalists: 3
minutes: 6
seeds: 3
