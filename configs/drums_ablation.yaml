description: What each ingredient of drums_best adds.
extend: drums_best
settings: {members: 1, steps: 500, checks: 3, calibrate: false, generated_loops: 0.16}
other_styles: false
models:
  - {name: one member}
  - {name: without generated loops, generated_loops: 0}
  - {name: without loops or augmentation, generated_loops: 0, vary_playing: 0, vary_kit: 0,
     vary_bars: 0, double_time: 0, swap_parts: 0, programmed: 0}
  - {name: a Transformer in place of convolutions, network: transformer, width: 32}
  - {name: note tuples in place of beats, encoder: note_tuple, width: 32, batch_size: 32}
  - {name: a tenth of the parameters, width: 18}
  - {name: a quarter of the tracks, data_fraction: 0.25, fraction_of: tracks}
seeds: 2
yardsticks: false
