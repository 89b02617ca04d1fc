# What the regret rule and the budget each contribute to the paper's destroy effects. Each study varies the
# LNS study of config.yaml, on the same instances and settings. `python -m benchmarks.lns_variants` runs
# them and makes the table in docs/reproduction.md.
seed: 2017
results: ../results/lns-variants

studies:
  neither: &neither
    title: Neither change
    solver: lns
    budget: 2 * effort * runtime * (100 / customers) ** 2.4
    instances: {generator: vrptw, count: 200, verify: 0}
    parameters: &isolated_first
      destroy: subsets(Random, Worst, Related)
      repair: subsets(Greedy, Regret2)
      regret_rule: isolated_first
      determinism: integer(1, 100)
      noise: uniform(0, 1)
      cooling_rate: uniform(0.01, 0.99)
      start_temperature: uniform(0.01, 1)
      removal_min: 0.1
      removal_max: 0.5
      seed: integer(1, 1e6)
  textbook:
    <<: *neither
    title: Textbook regret alone
    parameters: &textbook {<<: *isolated_first, regret_rule: textbook}
  pypy: &pypy
    <<: *neither
    title: PyPy's budget alone
    budget: effort * min(22 * runtime * (100 / customers) ** 2.4, 50000)
  both: &both
    <<: *pypy
    title: Both
    parameters: *textbook
  shipped: &shipped
    <<: *both
    title: Both, with operator costs (shipped)
    budget: >-
      effort * min(22 * runtime * (100 / customers) ** 2.4, 50000)
      / ((0.23 * destroy.Random + 1.17 * destroy.Worst + 0.52 * destroy.Related) / destroy.size
      + (0.23 * repair.Greedy + 0.47 * repair.Regret2) / repair.size)
  no_capacity: # the authors' program did not enforce it when the paper was written
    <<: *shipped
    title: Shipped, without capacity
    instances: {generator: vrptw, count: 200, verify: 0, capacity: 100000}
