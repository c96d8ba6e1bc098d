description: F1 against parameter count (the paper's Figure 4). Every model sees 19,200 windows.
settings: {steps: 600, batch_size: 32, checks: 3, layers: 2}
models:
  - {encoder: lrt_tbpe, width: [8, 16, 64, 128]}
  - {encoder: structured, width: [8, 16, 64, 128]}
  - &lstm {encoder: structured, network: lstm, layers: 1, pooling: mean, width: [16, 32, 48, 64, 96, 128]}
  - {<<: *lstm, encoder: roll30}
  - # the recipe of drums_best, with one member
    {encoder: beat_grid, network: conv, width: [8, 18, 48, 96], pooling: mean_max, dropout: 0.15,
     learning_rate: 0.012, weight_decay: 0.2, class_balance: 0.3, loss_balance: 0, vary_playing: 0.6,
     vary_kit: 0.1, vary_bars: 0.3, swap_parts: 0.3, programmed: 0.08,
     double_time: 0.08, generated_loops: 0.16}
seeds: 3
claims:
  - &fewer
    claim: Trees need fewer parameters
    model: lrt_tbpe transformer, width 16
    beats: structured transformer, width 64
  - {<<: *fewer, beats: "structured lstm, width 64"}
  - {<<: *fewer, beats: "roll30 lstm, width 64"}
