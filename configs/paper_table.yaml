description: The drum paper's Table 1, at its sizes.
settings: {head: paper, batch_size: 16, checks: 3}
# Each cell's steps take about 40 s on one core. With a GPU: --steps 20000 --seeds 5 --set checks=20
models:
  - {encoder: lrt_tbpe, bars: 4, width: 64, feedforward: 32, layers: 4, steps: 2100}
  - {encoder: lrt, bars: 8, width: 128, feedforward: 32, layers: 3, steps: 1000}
  - {encoder: roll50, bars: 2, width: 128, feedforward: 64, layers: 3, steps: 820}
  - {encoder: roll30, bars: 4, width: 32, feedforward: 32, layers: 3, steps: 1450}
  - {encoder: note_tuple, bars: 2, width: 128, feedforward: 16, layers: 3, steps: 3400}
  - {encoder: midi_like, bars: 8, width: 128, feedforward: 64, layers: 4, steps: 130}
  - {encoder: remi, bars: 4, width: 8, feedforward: 32, layers: 2, steps: 1900}
  - {encoder: structured, bars: 8, width: 128, feedforward: 8, layers: 3, steps: 240}
  - {encoder: tsd, bars: 4, width: 8, feedforward: 64, layers: 2, steps: 1900}
  - {encoder: lrt_tbpe, network: lstm, bars: 4, width: 64, layers: 3, steps: 2000}
  - {encoder: lrt, network: lstm, bars: 8, width: 128, layers: 4, steps: 290}
  - {encoder: roll50, network: lstm, bars: 4, width: 256, layers: 1, steps: 330}
  - {encoder: roll30, network: lstm, bars: 4, width: 128, layers: 2, steps: 570}
  - {encoder: note_tuple, network: lstm, bars: 8, width: 128, layers: 2, steps: 820}
  - {encoder: midi_like, network: lstm, bars: 4, width: 16, layers: 3, steps: 1850}
  - {encoder: remi, network: lstm, bars: 8, width: 16, layers: 2, steps: 1550}
  - {encoder: structured, network: lstm, bars: 2, width: 64, layers: 3, steps: 1250}
  - {encoder: tsd, network: lstm, bars: 8, width: 8, layers: 2, steps: 1500}
seeds: 3
