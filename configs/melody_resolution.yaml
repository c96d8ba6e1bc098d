description: The melody paper's network, by time resolution and cell.
task: melodies
settings: # for the paper's own schedule: --set learning_rate=0.0001 --steps 1750
  instrument: pitched
  encoder: performance
  bars: 16
  hop: 16
  embedding: 128
  layers: 1
  width: 64
  input_dropout: 0.2
  dropout: 0.2
  pooling: ends
  head: dense
  tempo: false
  batch_size: 128
  steps: 350
  schedule: epochs
  learning_rate: 0.003
  weight_decay: 0
  keep: last
  average_weights: false
sweep:
  network: [lstm, mlstm, gru]
  steps_per_second: [100, 50, 20, 10, 5, 2, 1]
seeds: 1
