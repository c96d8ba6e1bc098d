description: Which representation and model suit this data? Each is scored on folds, and the best are blended.
choose_on: folds
blend: 2
finalists: 4
minutes: 3
seeds: 1
tries_plugins: true
settings:
  bars: 8
  hop: 2
  velocity_bins: 16
  max_events: 1000000
  batch_size: 32
  steps: 400
  learning_rate: 0.008
  weight_decay: 0.1
  layers: 2
  width: 48
  pooling: mean_max
  keep: last
  calibrate: true
# The budget goes to these in order.
models:
  - {encoder: statistics, model: kernel, window: track}
  - {encoder: patterns, model: linear, window: track}
  - {encoder: statistics, model: trees, window: track}

  # The networks that are most likely to add to them.
  - name: beat_grid conv, augmented
    suits: drums
    encoder: beat_grid
    network: conv
    bars: 4
    batch_size: 64
    steps: 800
    learning_rate: 0.012
    weight_decay: 0.2
    dropout: 0.15
    class_balance: 0.3
    loss_balance: 0
    vary_playing: 0.6
    vary_kit: 0.1
    vary_bars: 0.3
    swap_parts: 0.3
  - name: note_context lstm
    suits: melodies
    encoder: note_context
    network: lstm
    layers: 1
    steps: 800
  - &notes
    name: note_fields conv
    encoder: note_fields
    network: conv
    window: notes
    layers: 3
    width: 64
    pooling: mean_deviation
    tempo: false

  # Every representation, pooled over the whole track.
  - encoder: [lrt_tbpe, note_tuple, beat_grid, note_context, note_fields, roll30]
    model: kernel
    window: track
  - {encoder: [performance, remi, structured, tsd, midi_like], model: linear, window: track}

  # Transposing may help, or change the label. The folds tell.
  - {<<: *notes, name: "note_fields conv, transposed", suits: pitched, transpose: 5}

  - {encoder: [lrt, roll50], model: kernel, window: track}
  - encoder: [beat_grid, note_context, lrt_tbpe, note_tuple, roll30, remi, structured, performance]
    network: conv
  - {encoder: [beat_grid, lrt_tbpe, note_tuple, remi], network: transformer}
  - {encoder: [beat_grid, note_tuple], network: lstm, layers: 1}
