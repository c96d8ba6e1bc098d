description: Every representation on the melody task, through one network, with transposition.
task: melodies
settings:
  instrument: pitched
  network: conv
  bars: 8
  hop: 8
  timing_weight: 300
  max_events: 400
  layers: 4
  width: 32
  pooling: mean_max
  tempo: false
  transpose: 5
  batch_size: 32
  steps: 500
  learning_rate: 0.008
  weight_decay: 0.2
  checks: 3
  keep: last
sweep:
  encoder: [note_context, beat_grid, lrt_tbpe, lrt, roll30, roll50, note_tuple, midi_like, remi,
            structured, tsd, performance]
seeds: 2
