# 4/4 is the weighted drum grammar of Géré, Audebert and Rigaux (ISMIR 2024). The weight of rule 8,
# the last flam weight and the other metres are ours. docs/trees.md explains the format.
version: 1
rule_count: 15 # rule 0 is any leaf, and rule 1 the root
metres:
  {4/4: bar, 2/2: bar, 2/4: half, 3/4: three quarters, 5/4: five quarters, 3/8: dotted quarter,
   5/8: five eighths, 6/8: dotted half, 7/8: seven eighths, 9/8: nine eighths, 12/8: dotted bar,
   6/4: six quarters}
other_bars: {rule: 2, weight: 0.1, flam: 1.55, units: [half, quarter, eighth, sixteenth, thirty-second]}
segments:
  bar:
    beats: 4
    flam: 1.55
    splits:
      - {rule: 5, count: 2, into: half, weight: 0.1}
      - {rule: 6, count: 3, into: half, weight: 33}
  half:
    beats: 2
    flam: 1.85
    splits:
      - {rule: 7, count: 2, into: quarter, weight: 0.1}
      - {rule: 8, count: 3, into: quarter, weight: 8}
  quarter:
    beats: 1
    flam: 2.25
    splits:
      - {rule: 9, count: 2, into: eighth, weight: 0.1}
      - {rule: 10, count: 3, into: eighth, weight: 3.25}
      - {rule: 11, count: 4, into: sixteenth, weight: 0.15}
  eighth:
    beats: 0.5
    flam: 2.35
    splits:
      - {rule: 12, count: 2, into: sixteenth, weight: 0.9}
  sixteenth:
    beats: 0.25
    flam: 4.15
    splits:
      - {rule: 13, count: 2, into: thirty-second, weight: 0.65}
  thirty-second: {beats: 0.125, flam: 4.15}

  three quarters:
    beats: 3
    flam: 1.7
    splits:
      - {rule: 2, count: 3, into: quarter, weight: 0.1}
  dotted quarter:
    beats: 1.5
    flam: 2.05
    splits:
      - {rule: 3, count: 3, into: eighth, weight: 0.1}
      - {rule: 4, count: 2, into: eighth, weight: 1.5}
  dotted half:
    beats: 3
    flam: 1.7
    splits:
      - {rule: 7, count: 2, into: dotted quarter, weight: 0.1}
  nine eighths:
    beats: 4.5
    flam: 1.55
    splits:
      - {rule: 2, count: 3, into: dotted quarter, weight: 0.1}
  dotted bar:
    beats: 6
    flam: 1.55
    splits:
      - {rule: 5, count: 2, into: dotted half, weight: 0.1}
  six quarters:
    beats: 6
    flam: 1.55
    splits:
      - {rule: 5, count: 2, into: three quarters, weight: 0.1}
  five quarters:
    beats: 5
    flam: 1.55
    splits:
      - {rule: 14, into: [three quarters, half], weight: 0.1}
      - {rule: 14, into: [half, three quarters], weight: 0.1}
  five eighths:
    beats: 2.5
    flam: 1.7
    splits:
      - {rule: 14, into: [dotted quarter, quarter], weight: 0.1}
      - {rule: 14, into: [quarter, dotted quarter], weight: 0.1}
  seven eighths:
    beats: 3.5
    flam: 1.55
    splits:
      - {rule: 14, into: [quarter, quarter, dotted quarter], weight: 0.1}
      - {rule: 14, into: [dotted quarter, quarter, quarter], weight: 0.1}
      - {rule: 14, into: [quarter, dotted quarter, quarter], weight: 0.1}
