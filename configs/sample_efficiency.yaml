description: F1 against the share of training data (the drum paper's Figure 5).
settings: {steps: 600, batch_size: 32, checks: 3, layers: 2}
models:
  - {encoder: lrt_tbpe}
  - {encoder: structured}
  - {encoder: structured, network: lstm, layers: 1, pooling: mean}
  - {encoder: roll30, network: lstm, layers: 1, pooling: mean}
  - {extend: drums_best, members: 1, steps: 600, checks: 3, keep: best, calibrate: false}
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
