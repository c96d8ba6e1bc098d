description: From the drum paper's nodes to lrt_transformer's first trial, one change at a time.
extend: lrt_transformer
models:
  - name: the paper's nodes, a small network
    members: 1
    subtrees: 0
    node_places: false
    node_playing: false
    vary_playing: 0
    vary_kit: 0
    vary_bars: 0
    double_time: 0
    swap_parts: 0
    programmed: 0
  - {name: augmented, members: 1, subtrees: 0, node_places: false, node_playing: false}
  - {name: how notes were played, members: 1, subtrees: 0, node_places: false}
  - {name: places in the bar, members: 1, subtrees: 0}
  - {name: pooled into beats, members: 1}
  - {name: three members}
trials: 0
yardsticks: false
