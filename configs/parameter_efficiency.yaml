description: F1 against parameter count (the drum paper's Figure 4).
settings: {steps: 600, batch_size: 32, checks: 3, layers: 2}
models:
  - {encoder: lrt_tbpe, width: [8, 16, 64, 128]}
  - {encoder: structured, width: [8, 16, 64, 128]}
  - &lstm {encoder: structured, network: lstm, layers: 1, pooling: mean, width: [16, 32, 48, 64, 96, 128]}
  - {<<: *lstm, encoder: roll30}
  - {extend: drums_best, members: 1, steps: 600, checks: 3, keep: best, calibrate: false,
     width: [8, 18, 48, 96]}
seeds: 3
claims:
  - &fewer
    claim: Trees need fewer parameters
    model: lrt_tbpe transformer, width 16
    beats: structured transformer, width 64
  - {<<: *fewer, beats: "structured lstm, width 64"}
  - {<<: *fewer, beats: "roll30 lstm, width 64"}
