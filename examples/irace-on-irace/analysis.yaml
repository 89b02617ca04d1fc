# The analyses of the paper's second case study. It has one benchmark, so the costs need no normalising.
importance:
  costs: raw
  weights: uniform
  variants:
    capped: {costs: raw, weights: uniform, cap: default}
report:
  exhibits: # Table 2 is the table of the best settings, which every tuner's log gets
    table-3:
      title: Global (a) and capped (b) fANOVA
      parts: [{kind: listing, variants: [main]}, {kind: listing, variants: [capped]}]
    figure-3:
      title: Three ablation paths from the default to the best setting
      parts: [{kind: ablation, repeat: 1}, {kind: ablation, repeat: 2}, {kind: ablation, repeat: 3}]
    figure-4:
      title: Three ablation paths from the best setting to the default
      parts:
        - {kind: ablation, direction: reverse, repeat: 1}
        - {kind: ablation, direction: reverse, repeat: 2}
        - {kind: ablation, direction: reverse, repeat: 3}
