# What two papers publish about the LNS study: their figures and tables, and their claims.
#   Corstjens: Corstjens, Dang, Depaire, Caris and De Causmaecker, "A combined approach for analysing
#     heuristic algorithms". Its Tables 8 and 9 are in lns.csv, with the run time's coefficients divided
#     by 60: the paper gives no unit, its standard errors fit minutes, and ours are seconds.
#   Dang: Dang and De Causmaecker, "Analysis of algorithm components and parameters: some case studies".
# docs/reading-results.md explains the entries.
runs: 4000 # a split
about: >-
  "Corstjens" is Corstjens et al., A combined approach for analysing heuristic algorithms; "Dang" is Dang
  and De Causmaecker, Analysis of algorithm components and parameters. Shares are weighted evenly over each
  range, as there; in the tables, the fANOVAs without "uniform" in their names weigh values as they were
  sampled. Coefficients are of 10⁸ / cost, so a negative one means a higher cost.

factors:
  destroy: The operators that remove customers from their routes
  repair: The operators that put removed customers back into routes
  regret_rule: How Regret2 ranks a customer who fits no route in use
  determinism: How strictly Worst and Related follow their rankings
  noise: The randomness added to insertion costs
  cooling_rate: What the annealing's temperature is multiplied by at each step
  start_temperature: How much worse a solution may be, and still be accepted at the start
  removal_min: The least share of the customers that is removed
  removal_max: The greatest share of the customers that is removed
  customers: The instance's size
  runtime: The paper's time limit in seconds, which sets the budget
  mean_demand: A customer's mean demand
  mean_service_time: The mean time spent at a customer
  mean_window_width: The mean width of the time windows

exhibits:
  corstjens-listing-1:
    title: "Corstjens, section 2.1: fANOVA without features"
    parts: [{kind: listing, variants: [no_features]}]
  corstjens-listing-2:
    title: "Corstjens, section 3.2.1: fANOVA of normalised costs"
    parts: [{kind: listing, variants: [uniform, main]}]
  corstjens-figure-1:
    title: "Corstjens, Figure 1: the main effect of repair"
    parts: [{kind: marginal, factors: [repair], variant: no_features}]
  corstjens-figure-2:
    title: "Corstjens, Figure 2: main effects and pairs"
    parts:
      - {kind: marginal, factors: [repair], variant: uniform}
      - {kind: marginal, factors: [repair, customers], variant: uniform}
      - {kind: marginal, factors: [destroy], variant: uniform}
      - {kind: marginal, factors: [destroy, customers], variant: uniform}
      - {kind: marginal, factors: [destroy, repair], variant: uniform}
  corstjens-figure-3:
    title: "Corstjens, Figure 3: the predicted cost of an average instance"
    parts:
      - {kind: prediction, plan: paper, parameters: [repair, destroy], levels: {repair: [Greedy, GreedyRegret2]}}
      - {kind: prediction, plan: paper, parameters: [repair, destroy], levels: {repair: [Regret2, GreedyRegret2]}}
  corstjens-figure-4:
    title: "Corstjens, Figure 4: the effect of Greedy"
    parts:
      - &greedy
        {kind: contrast, plan: paper, unit: cost, parameters: [repair, destroy], levels: {repair: [Greedy]},
         at: {customers: 25}}
      - {<<: *greedy, at: {customers: 400}}
  corstjens-figure-5:
    title: "Corstjens, Figure 5: the effect of Regret2"
    parts:
      - {<<: *greedy, levels: {repair: [Regret2]}}
      - {<<: *greedy, levels: {repair: [Regret2]}, at: {customers: 400}}
  corstjens-figure-6:
    title: "Corstjens, Figure 6: the effect of destroy, with Regret2 among the repairs"
    parts:
      - &destroy
        {kind: contrast, plan: paper, unit: cost, parameters: [destroy, repair],
         levels: {repair: [GreedyRegret2, Regret2]}, at: {customers: 25}}
      - {<<: *destroy, at: {customers: 400}}
  corstjens-figure-7:
    title: "Corstjens, Figure 7: the effect of destroy, with Greedy alone"
    parts:
      - {<<: *destroy, levels: {repair: [Greedy]}}
      - {<<: *destroy, levels: {repair: [Greedy]}, at: {customers: 400}}
  corstjens-table-3:
    title: "Corstjens, Table 3: the significant coefficients"
    parts: [{kind: coefficients, plan: paper, significant: true}]
  corstjens-table-8:
    title: "Corstjens, Table 8: the simple model"
    parts: [{kind: coefficients, plan: paper}]
  corstjens-table-9:
    title: "Corstjens, Table 9: the extended model"
    parts: [{kind: coefficients, plan: extended}]
  corstjens-estimates:
    title: "Corstjens, Table 8, as a figure"
    parts: [{kind: estimates, plan: paper}]
  corstjens-vif:
    title: "Corstjens, section 3.2.3: collinearity in the simple and the extended model"
    parts: [{kind: inflation, plans: [paper, extended]}]
  corstjens-thresholds:
    title: "Corstjens, sections 3.2.2 and 3.2.3: thresholds in customers"
    parts:
      - {kind: thresholds, plan: paper, parameter: repair, level: Regret2, feature: customers}
      - {kind: thresholds, plan: paper, parameter: destroy, level: Random, feature: customers}
  dang-table-4:
    title: "Dang, Table 4: fANOVA of raw and of normalised costs"
    parts:
      - {kind: listing, variants: [raw_uniform, raw]}
      - {kind: listing, variants: [uniform, main]}
  dang-triples:
    title: "Dang, section 3.3: fANOVA with effects of three factors"
    parts: [{kind: listing, variants: [triples]}]
  dang-figure-5:
    title: "Dang, Figure 5: raw cost by customers"
    parts: [{kind: marginal, factors: [customers], variant: raw_uniform}]
  dang-figure-6:
    title: "Dang, Figure 6: repair, and repair by customers"
    parts:
      - {kind: marginal, factors: [repair], variant: uniform}
      - {kind: marginal, factors: [repair, customers], variant: uniform}
  dang-figure-7:
    title: "Dang, Figure 7: forward selection and backward elimination"
    parts: [{kind: selection, direction: forward}, {kind: selection, direction: backward}]

claims:
  - source: Corstjens, section 2.1
    of: {kind: share, variant: no_features, exhibit: corstjens-listing-1}
    claims:
      - {claim: Share of repair without features (%), paper: 72.62, effect: [repair]}
      - {claim: Share of destroy without features (%), paper: 1.72, effect: [destroy]}
      - {claim: Share of repair × destroy without features (%), paper: 1.60, effect: [repair, destroy]}
  - source: Corstjens, section 3.2.1
    of:
      kind: share
      variant: uniform
      as_sampled: main
      exhibit: corstjens-listing-2
    claims:
      - {claim: Share of all main effects (%), paper: 60.56, order: 1}
      - {claim: Share of all pairs (%), paper: 16.54, order: 2}
      - {claim: Share of repair (%), paper: 53.03, effect: [repair]}
      - {claim: Share of repair × customers (%), paper: 4.73, effect: [repair, customers]}
      - {claim: Share of repair × destroy (%), paper: 4.36, effect: [repair, destroy]}
      - {claim: Share of customers (%), paper: 3.52, effect: [customers]}
      - {claim: Share of destroy (%), paper: 3.05, effect: [destroy]}
      - {claim: Share of destroy × customers (%), paper: 2.96, effect: [destroy, customers]}
  - source: Corstjens, Figure 2
    of: {kind: rank, variant: uniform, exhibit: corstjens-figure-2}
    claims:
      - {claim: Regret2 is the best repair (rank of 3), at_most: 1, parameter: repair, level: Regret2}
      - {claim: Greedy is the worst repair (rank of 3), at_least: 3, parameter: repair, level: Greedy}
      - {claim: RandomRelated is the best destroy (rank of 7), at_most: 1, parameter: destroy, level: RandomRelated}
      - {claim: Worst is the worst destroy (rank of 7), at_least: 7, parameter: destroy, level: Worst}
  - source: Corstjens, Table 3
    of: {kind: cost, plan: paper, exhibit: corstjens-figure-3}
    claims:
      - {claim: Cost of an average instance with every operator, paper: 24087, interval: [22735, 25642]}
  - source: Corstjens, Table 3
    of:
      kind: coefficient
      plan: paper
      exhibit: corstjens-table-3
      cause: Coefficients move with the budget and the regret rule, both of which we had to infer.
    claims:
      - {claim: Coefficient of Greedy, paper: -133.46, interval: [-144.15, -122.90], term: repair=Greedy}
      - {claim: Coefficient of Regret2, paper: 16.98, interval: [9.78, 24.18], term: repair=Regret2}
      - {claim: Coefficient of Random, paper: 21.28, interval: [14.27, 28.06], term: destroy=Random}
      - {claim: Coefficient of Worst, paper: -11.32, interval: [-18.62, -3.98], term: destroy=Worst}
      - {claim: Coefficient of Related, paper: -60.46, interval: [-69.83, -51.33], term: destroy=Related}
      - {claim: Coefficient of ∛customers, paper: -453.86, interval: [-513.62, -396.08], term: customers}
      - {claim: Coefficient of Greedy × Random, paper: -88.45, interval: [-103.98, -72.62],
         term: repair=Greedy destroy=Random}
      - {claim: Coefficient of Greedy × Worst, paper: -89.67, interval: [-107.18, -72.35],
         term: repair=Greedy destroy=Worst}
      - {claim: Coefficient of Greedy × Related, paper: 68.31, interval: [55.07, 81.35],
         term: repair=Greedy destroy=Related}
      - {claim: Coefficient of Greedy × ∛customers, paper: -16.51, interval: [-18.89, -14.11],
         term: repair=Greedy customers}
      - {claim: Coefficient of Regret2 × ∛customers, paper: 2.91, interval: [1.35, 4.49],
         term: repair=Regret2 customers}
      - {claim: Coefficient of Related × ∛customers, paper: -9.73, interval: [-11.80, -7.70],
         term: destroy=Related customers}
  - source: Corstjens, Table 9
    of: {kind: coefficient, plan: extended, exhibit: corstjens-table-9}
    claims:
      - {claim: Coefficient of noise, paper: -10.51, interval: [-17.08, -3.79], term: noise}
      - {claim: Coefficient of Greedy × noise, paper: -22.22, interval: [-32.55, -12.00], term: repair=Greedy noise}
      - {claim: Coefficient of Related × determinism, paper: -0.48, interval: [-0.64, -0.32],
         term: destroy=Related determinism}
  - source: Corstjens, section 3.2.2
    of: {kind: difference, plan: paper, exhibit: corstjens-figure-5}
    claims:
      - {claim: Greedy alone costs more than both repairs at 400 customers (%), at_least: 0,
         setting: {repair: Greedy}, at: {customers: 400}, exhibit: corstjens-figure-4}
      - {claim: Regret2 alone costs less than both repairs at 400 customers (%), at_most: 0,
         setting: {repair: Regret2}, at: {customers: 400}}
      - {claim: Regret2 alone costs about as much as both at 25 customers (%), at_least: -0.5, at_most: 0.5,
         setting: {repair: Regret2}, at: {customers: 25}, note: The paper finds no significant difference; the bounds are ours.}
      - {claim: "With Regret2, Random costs less than Related (%)", at_most: 0,
         setting: {repair: Regret2, destroy: Random}, reference: {repair: Regret2, destroy: Related},
         exhibit: corstjens-figure-3}
      - {claim: "With Greedy, Random costs more than Related (%)", at_least: 0,
         setting: {repair: Greedy, destroy: Random}, reference: {repair: Greedy, destroy: Related},
         exhibit: corstjens-figure-3}
  - source: Corstjens, section 3.2.2
    of: &threshold
      kind: threshold
      plan: paper
      feature: customers
      exhibit: corstjens-thresholds
      cause: A threshold is where an interval first leaves out zero, so it moves with the noise and the model's form.
    claims:
      - {claim: Customers from which Regret2 beats both repairs, paper: 186, setting: {repair: Regret2}}
  - source: Corstjens, section 3.2.3
    of: {<<: *threshold, setting: {destroy: Random}}
    claims:
      - {claim: Customers from which Random beats Worst, paper: 134, reference: {destroy: Worst}}
      - {claim: Customers from which Random beats Related, paper: 125, reference: {destroy: Related}}
      - {claim: Customers from which Random beats all three, paper: 173}
  - source: Dang, Table 4
    of:
      kind: share
      variant: raw_uniform
      as_sampled: raw
      exhibit: dang-table-4
      cause: In our raw costs the number of customers explains more, and the service time less. We do not know why.
    claims:
      - {claim: Share of all main effects in raw costs (%), paper: 80.87, order: 1}
      - {claim: Share of customers in raw costs (%), paper: 75.24, effect: [customers]}
      - {claim: Share of service time in raw costs (%), paper: 3.78, effect: [mean_service_time]}
      - {claim: Share of service time × customers in raw costs (%), paper: 5.24, effect: [mean_service_time, customers]}
  - source: Dang, section 3.3
    of: {kind: share, variant: triples, exhibit: dang-triples}
    claims:
      - {claim: Share of repair × destroy × customers (%), paper: 2.3, effect: [repair, destroy, customers]}
  - source: Dang, Figure 7
    of: {kind: leaders, factors: [repair, destroy, customers], exhibit: dang-figure-7}
    claims:
      - {claim: "Repair, destroy and customers are always selected first (% of repeats)", at_least: 100, direction: forward}
      - {claim: "Repair, destroy and customers are always eliminated last (% of repeats)", at_least: 100, direction: backward}
