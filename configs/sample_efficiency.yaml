description: F1 against the share of training data (the paper's Figure 5). Every model sees 19,200 windows.
settings: {steps: 600, batch_size: 32, checks: 3, layers: 2}
models:
  - {encoder: lrt_tbpe}
  - {encoder: structured}
  - {encoder: structured, network: lstm, layers: 1, pooling: mean}
  - {encoder: roll30, network: lstm, layers: 1, pooling: mean}
  - # the recipe of drums_best, with one member
    {encoder: beat_grid, network: conv, width: 48, pooling: mean_max, dropout: 0.15,
     learning_rate: 0.012, weight_decay: 0.2, class_balance: 0.3, loss_balance: 0, vary_playing: 0.6,
     vary_kit: 0.1, vary_bars: 0.3, swap_parts: 0.3, programmed: 0.08,
     double_time: 0.08, generated_loops: 0.16}
sweep:
  fraction_of: [windows, tracks]
  data_fraction: [1.0, 0.75, 0.5, 0.25, 0.1]
seeds: 3
claims:
  - &windows
    claim: Trees need less data
    model: lrt_tbpe transformer, by windows, 25%
    beats: structured transformer, by windows, 25%
  - {<<: *windows, beats: "structured lstm, by windows, 25%"}
  - {<<: *windows, beats: "roll30 lstm, by windows, 25%"}
  - &tracks
    claim: Trees need less data
    model: lrt_tbpe transformer, by tracks, 25%
    beats: structured transformer, by tracks, 25%
  - {<<: *tracks, beats: "structured lstm, by tracks, 25%"}
  - {<<: *tracks, beats: "roll30 lstm, by tracks, 25%"}
