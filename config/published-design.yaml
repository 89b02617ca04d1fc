# The designs that the papers' numbers come from, by solver. This is a record, not a setting: a study is
# compared with the papers only while its distributions equal these. Edit config.yaml instead.
lns:
  solver: lns
  budget: >-
    effort * min(22 * runtime * (100 / customers) ** 2.4, 50000)
    / ((0.23 * destroy.Random + 1.17 * destroy.Worst + 0.52 * destroy.Related) / destroy.size
    + (0.23 * repair.Greedy + 0.47 * repair.Regret2) / repair.size)
  instances: {generator: vrptw, count: 200} # the generator's defaults are Table 7
  parameters:
    destroy: subsets(Random, Worst, Related)
    repair: subsets(Greedy, Regret2)
    regret_rule: textbook
    determinism: integer(1, 100)
    noise: uniform(0, 1)
    cooling_rate: uniform(0.01, 0.99)
    start_temperature: uniform(0.01, 1)
    removal_min: 0.1
    removal_max: 0.5
ils:
  solver: ils
  budget: 60000 * effort * jobs * machines
  instances:
    generator: upmsp
    grid:
      - {jobs: [6, 8, 10, 12], machines: [2, 3, 4, 5], setup_max: [9, 49, 99, 124]}
      - {jobs: [50, 100, 150, 200, 250], machines: [10, 15, 20, 25, 30], setup_max: [9, 49, 99, 124]}
  parameters:
    neighbourhoods: subsets(Shift, Switch, TaskMove, Swap)
    policy: [regular, intensification]
    main_machine: [random, makespan]
    p0: integer(1, 100)
    p_max: integer(1, 10)
    rna_max: integer(1e5 * effort, 1e7 * effort)
    iter_max: integer(1, 10000)
