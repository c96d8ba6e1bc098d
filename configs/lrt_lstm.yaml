description: Rhythmic trees with tree positions, read by a bidirectional LSTM.
settings: # the paper's size
  encoder: lrt_tbpe
  network: lstm
  bars: 4
  layers: 3
  width: 64
  pooling: mean
search:
  bars: [2, 4, 8]
  layers: [1, 2, 3, 4]
  width: [16, 32, 48, 64]
trials: 16
trial_steps: 400
seeds: 5
