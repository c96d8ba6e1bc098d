description: The drum paper's tree Transformer, at its published size.
settings:
  encoder: lrt_tbpe
  network: transformer
  bars: 4
  layers: 4
  width: 64
  heads: 2
  feedforward: 32
seeds: 5
