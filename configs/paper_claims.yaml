description: Do tree positions help, and do trees beat tokens? Four bars, on the folds by take.
settings: {steps: 600, batch_size: 32, checks: 3, layers: 2}
models:
  - {encoder: lrt_tbpe}
  - {encoder: lrt}
  - {encoder: structured}
  - {encoder: structured, network: lstm, layers: 1, pooling: mean}
folds: [take]
seeds: 3
claims:
  - {claim: Tree positions help, model: lrt_tbpe transformer, beats: lrt transformer}
  - {claim: Trees beat tokens, model: lrt_tbpe transformer, beats: structured transformer}
  - {claim: Trees beat tokens, model: lrt_tbpe transformer, beats: structured lstm}
