# A small study that runs as it stands: `heurlens check`, then `heurlens run`.
# Paths start from this file's folder.
seed: 1
results: results

studies:
  example:
    # The solver. For your own, use one of these instead:
    #   solver: {command: ./target-runner}   # called as: target-runner 1 1 SEED INSTANCE --name value ...
    #                                        # and prints the cost
    #   solver: {function: "my_module:solve"}   # solve(instance, setting, seed) returns the cost
    solver: ils
    budget: 200 * jobs * machines # iterations per run. A command gets it as a fifth argument: remove it if yours takes none

    # The instances. For your own, use these keys instead:
    #   files: data/*.txt
    #   features: data/features.csv   # a column `instance` of file names, and one column per feature
    instances:
      generator: upmsp
      count: 60 # for exploring, and as many again for confirming
      jobs: integer(20, 60)
      machines: integer(3, 10)
      setup_max: [9, 49, 99]

    # Drawn for each instance. A few settings on many instances give narrower intervals than the same number of
    # runs on few instances. `all` runs every combination, and {Full: {}, Plain: {policy: regular}} named settings.
    settings: 6

    # More that a study can have:
    #   precision: 1             # add instances until the average effects' intervals are about ±1%
    #   outcomes: [cost, time]   # analyse each, and show the trade-off
    #   budgets: [0.1, 1, 10]    # make each run at these multiples of the budget

    # A distribution for each parameter, or the path of an irace parameters.txt. The kinds:
    #   integer(1, 9)  uniform(0, 1)  log_integer(1, 1000)  log_uniform(1e-4, 1)  triangular(0, 1, 5)
    #   subsets(A, B, C)  [one, of, these]  a constant
    # With a condition, or a default to measure the advice against:
    #   q0: {sample: "uniform(0, 1)", when: "algorithm == 'acs'", default: 0.9}
    parameters:
      neighbourhoods: subsets(Shift, TaskMove, Swap)
      policy: [regular, intensification]
      main_machine: [random, makespan]
      rna_max: log_integer(100, 10000)
