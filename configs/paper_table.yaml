description: The drum paper's Table 1, at its sizes.
settings: {head: paper, batch_size: 64, steps: 2000, learning_rate: 0.002, checks: 10}
models:
  - {encoder: lrt_tbpe, bars: 4, width: 64, feedforward: 32, layers: 4}
  - {encoder: lrt, bars: 8, width: 128, feedforward: 32, layers: 3}
  - {encoder: roll50, bars: 2, width: 128, feedforward: 64, layers: 3}
  - {encoder: roll30, bars: 4, width: 32, feedforward: 32, layers: 3}
  - {encoder: note_tuple, bars: 2, width: 128, feedforward: 16, layers: 3}
  - {encoder: midi_like, bars: 8, width: 128, feedforward: 64, layers: 4}
  - {encoder: remi, bars: 4, width: 8, feedforward: 32, layers: 2}
  - {encoder: structured, bars: 8, width: 128, feedforward: 8, layers: 3}
  - {encoder: tsd, bars: 4, width: 8, feedforward: 64, layers: 2}
  - {encoder: lrt_tbpe, network: lstm, bars: 4, width: 64, layers: 3}
  - {encoder: lrt, network: lstm, bars: 8, width: 128, layers: 4}
  - {encoder: roll50, network: lstm, bars: 4, width: 256, layers: 1}
  - {encoder: roll30, network: lstm, bars: 4, width: 128, layers: 2}
  - {encoder: note_tuple, network: lstm, bars: 8, width: 128, layers: 2}
  - {encoder: midi_like, network: lstm, bars: 4, width: 16, layers: 3}
  - {encoder: remi, network: lstm, bars: 8, width: 16, layers: 2}
  - {encoder: structured, network: lstm, bars: 2, width: 64, layers: 3}
  - {encoder: tsd, network: lstm, bars: 8, width: 8, layers: 2}
seeds: 3
