# What Corstjens, Dang, Depaire, Caris and De Causmaecker, "A combined approach for analysing heuristic
# algorithms", publish about the ILS study: their figures and tables, and their claims. Table 10 is in
# ils.csv. docs/reading-results.md explains the entries.
runs: 3280 # a split
about: >-
  "Corstjens" is Corstjens et al., A combined approach for analysing heuristic algorithms. Shares are
  weighted evenly over each range, as there; in the tables, the fANOVAs without "uniform" in their names
  weigh values as they were sampled. Coefficients are of the logarithm of the cost. As in the paper, jobs
  and machines are varied one at a time, although no instance has, say, 6 jobs on 14 machines.

factors:
  neighbourhoods: The kinds of move. Shift and Switch reorder one machine's jobs; TaskMove and Swap move jobs between machines
  policy: Whether a move goes to a random place, or to the best one (intensification)
  main_machine: Whether a move starts from a random machine, or from the one that ends last
  p0: The moves in a perturbation, at first
  p_max: How many times as large a perturbation may grow
  rna_max: The moves without improvement that end a descent
  iter_max: The descents without a new best solution after which the perturbation grows
  jobs: The number of jobs
  machines: The number of machines
  setup_max: The longest setup time

exhibits:
  corstjens-listing-3:
    title: "Corstjens, section 4.2.1: fANOVA of normalised costs"
    parts: [{kind: listing, variants: [uniform, main]}]
  corstjens-figure-8:
    title: "Corstjens, Figure 8: the main effect and pairs"
    parts:
      - {kind: marginal, factors: [neighbourhoods], variant: uniform}
      - {kind: marginal, factors: [neighbourhoods, jobs], variant: uniform}
      - {kind: marginal, factors: [neighbourhoods, machines], variant: uniform}
  corstjens-figure-9:
    title: "Corstjens, Figure 9: the effect of neighbourhoods on an average instance"
    parts: [&effect {kind: contrast, plan: paper, parameters: [neighbourhoods]}]
  corstjens-figure-10:
    title: "Corstjens, Figure 10: the effect of neighbourhoods, by jobs"
    parts: [{<<: *effect, at: {jobs: 6}}, {<<: *effect, at: {jobs: 250}}]
  corstjens-figure-11:
    title: "Corstjens, Figure 11: the effect of neighbourhoods, by machines"
    parts: [{<<: *effect, at: {machines: 2}}, {<<: *effect, at: {machines: 30}}]
  corstjens-table-6:
    title: "Corstjens, Table 6: the significant coefficients"
    parts: [{kind: coefficients, plan: paper, significant: true}]
  corstjens-table-10:
    title: "Corstjens, Table 10: the simple model"
    parts: [{kind: coefficients, plan: paper}]
  corstjens-estimates:
    title: "Corstjens, Table 10, as a figure"
    parts: [{kind: estimates, plan: paper}]
  corstjens-extended-model:
    title: "Corstjens, section 4.2.3: an extended model, where the paper's did not converge"
    parts: [{kind: coefficients, plan: extended}]
  corstjens-vif:
    title: "Corstjens, section 4.2.3: collinearity in the simple and the extended model"
    parts: [{kind: inflation, plans: [paper, extended]}]
  corstjens-thresholds:
    title: "Corstjens, section 4.2.2: thresholds in jobs, with the paper's extrapolation"
    parts: [{kind: thresholds, plan: paper, parameter: neighbourhoods, level: Swap, feature: jobs, extrapolate: true}]

claims:
  - source: Corstjens, section 4.2.1
    of: {kind: share, variant: uniform, as_sampled: main, exhibit: corstjens-listing-3}
    claims:
      - {claim: Share of all main effects (%), paper: 97.35, order: 1}
      - {claim: Share of all pairs (%), paper: 1.58, order: 2}
      - {claim: Share of neighbourhoods (%), paper: 96.86, effect: [neighbourhoods]}
      - {claim: Share of neighbourhoods × jobs (%), paper: 0.50, effect: [neighbourhoods, jobs]}
      - {claim: Share of neighbourhoods × machines (%), paper: 0.45, effect: [neighbourhoods, machines]}
  - source: Corstjens, Table 6
    of: {kind: cost, plan: paper, exhibit: corstjens-table-6}
    claims:
      - {claim: Cost of an average instance with every neighbourhood, paper: 90.92, interval: [82.27, 99.48]}
  - source: Corstjens, Table 6
    of:
      kind: coefficient
      plan: paper
      exhibit: corstjens-table-6
      cause: Our instances are generated anew, and the shipped budget is smaller than the paper's.
    claims:
      - {claim: Coefficient of Shift, paper: 1.63, interval: [1.57, 1.70], term: neighbourhoods=Shift}
      - {claim: Coefficient of Switch, paper: 1.64, interval: [1.57, 1.71], term: neighbourhoods=Switch}
      - {claim: Coefficient of ShiftSwitch, paper: 1.63, interval: [1.57, 1.70], term: neighbourhoods=ShiftSwitch}
      - {claim: Coefficient of Swap, paper: 0.44, interval: [0.38, 0.49], term: neighbourhoods=Swap}
      - {claim: Coefficient of TaskMove, paper: 0.13, interval: [0.09, 0.16], term: neighbourhoods=TaskMove}
      - {claim: Coefficient of ShiftTaskMove, paper: 0.08, interval: [0.05, 0.11], term: neighbourhoods=ShiftTaskMove}
      - {claim: Coefficient of TaskMoveSwap, paper: 0.03, interval: [0.01, 0.06], term: neighbourhoods=TaskMoveSwap}
      - {claim: Coefficient of machines, paper: -0.07, interval: [-0.08, -0.06], term: machines}
      - {claim: Coefficient of Shift × machines, paper: 0.06, interval: [0.06, 0.07], term: neighbourhoods=Shift machines}
      - {claim: Coefficient of Swap × machines, paper: 0.02, interval: [0.02, 0.03], term: neighbourhoods=Swap machines}
      - {claim: Coefficient of Swap × jobs, paper: -0.003, interval: [-0.004, -0.002], term: neighbourhoods=Swap jobs}
  - source: Corstjens, section 4.2.2
    of: {kind: difference, plan: paper, exhibit: corstjens-figure-9}
    claims:
      - {claim: SwitchTaskMoveSwap costs about as much as all four (%), at_least: -4, at_most: 4,
         setting: {neighbourhoods: SwitchTaskMoveSwap},
         note: The paper finds no significant difference; the bounds are the far end of its interval.}
      - {claim: Swap costs more than TaskMove on an average instance (%), at_least: 0,
         setting: {neighbourhoods: Swap}, reference: {neighbourhoods: TaskMove}}
      - {claim: Swap costs less than TaskMove at 250 jobs (%), at_most: 0,
         setting: {neighbourhoods: Swap}, reference: {neighbourhoods: TaskMove}, at: {jobs: 250},
         exhibit: corstjens-figure-10}
      - {claim: Shift costs more than all four even on 2 machines (%), at_least: 0,
         setting: {neighbourhoods: Shift}, at: {machines: 2}, exhibit: corstjens-figure-11}
  - source: Corstjens, section 4.2.2
    of:
      kind: threshold
      plan: paper
      feature: jobs
      setting: {neighbourhoods: Swap}
      extrapolate: true
      exhibit: corstjens-thresholds
      cause: In our runs, Swap catches up more slowly as the jobs grow than it does in the paper's.
    claims:
      - {claim: Jobs from which Swap is not significantly worse than all four, paper: 200, becomes: not worse}
      - {claim: Jobs from which Swap beats all four (an extrapolation), paper: 290,
         note: "An extrapolation: no instance has over 250 jobs."}
  - source: Corstjens, section 4.2.3
    of: {kind: vif, term: neighbourhoods=Shift, exhibit: corstjens-vif}
    claims:
      - {claim: Variance inflation of Shift in the simple model, paper: 1.74, plan: paper}
      - {claim: Variance inflation of Shift in the extended model, paper: 5.28, plan: extended,
         note: The paper does not list this model's terms; ours are a guess that this figure informed.}
