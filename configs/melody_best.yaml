description: "The shipped melody model: convolutions over notes that know what they repeat."
notice: This model knows one genre and one family of generators, and its answer is no proof of authorship.
task: melodies
settings:
  instrument: pitched
  encoder: note_context
  network: conv
  members: 2
  bars: 8
  hop: 8
  layers: 3
  width: 48
  pooling: mean_max
  tempo: false
  steps: 1000
  learning_rate: 0.008
  weight_decay: 0.2
  checks: 6
  keep: last
  calibrate: true
folds: [generator]
seeds: 3
claims:
  - {claim: It beats hand features, model: note_context conv, beats: boosted trees}
