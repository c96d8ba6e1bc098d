description: "The shipped melody model: a BiLSTM over notes that know what they repeat."
notice: This model knows folk and popular tunes and one family of generators, and its answer is no proof of authorship.
task: melodies
settings:
  instrument: pitched
  encoder: note_context
  network: lstm
  bars: 8
  hop: 8
  layers: 1
  width: 48
  pooling: mean_max
  tempo: false
  batch_size: 32
  # Human tunes are drawn more often than generated ones: a false "ai" is the worse mistake.
  class_balance: 0
  loss_balance: 0
  track_balance: 0.35
  steps: 2000
  learning_rate: 0.008
  weight_decay: 0.1
  checks: 6
  keep: last
  calibrate: true
folds: [generator]
seeds: 3
claims:
  - {claim: It beats the yardstick, model: note_context lstm, beats: boosted trees}
