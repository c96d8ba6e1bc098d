description: Does the tree Transformer add to the shipped drum recipe?
models:
  - {extend: drums_best, name: the shipped recipe, generated_loops: 0.16}
  - {extend: lrt_transformer, name: the tree Transformer}
blend: 2
seeds: 3
yardsticks: false
