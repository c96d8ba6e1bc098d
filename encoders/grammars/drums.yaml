# The weighted drum grammar of Géré, Audebert and Rigaux (ISMIR 2024). Rule 0 is any leaf and
# rule 1 the root. The weight of rule 8 and the last flam weight are ours: see docs/trees.md.
metre: 4/4
rule_count: 15
segments: # the first is the bar
  bar:
    flam: 1.55
    splits:
      - {rule: 5, count: 2, into: half, weight: 0.1}
      - {rule: 6, count: 3, into: half, weight: 33}
  half:
    flam: 1.85
    splits:
      - {rule: 7, count: 2, into: quarter, weight: 0.1}
      - {rule: 8, count: 3, into: quarter, weight: 8}
  quarter:
    flam: 2.25
    splits:
      - {rule: 9, count: 2, into: eighth, weight: 0.1}
      - {rule: 10, count: 3, into: eighth, weight: 3.25}
      - {rule: 11, count: 4, into: sixteenth, weight: 0.15}
  eighth:
    flam: 2.35
    splits:
      - {rule: 12, count: 2, into: sixteenth, weight: 0.9}
  sixteenth:
    flam: 4.15
    splits:
      - {rule: 13, count: 2, into: thirty-second, weight: 0.65}
  thirty-second:
    flam: 4.15
    splits: []
