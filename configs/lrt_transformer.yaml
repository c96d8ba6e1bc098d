description: Rhythmic trees with tree positions, read by a Transformer.
settings: # the paper's size
  encoder: lrt_tbpe
  network: transformer
  bars: 4
  layers: 4
  width: 64
  heads: 2
  feedforward: 32
search:
  bars: [2, 4, 8]
  layers: [1, 2, 3, 4]
  width: [16, 32, 48, 64]
trials: 16
trial_steps: 400
seeds: 5
