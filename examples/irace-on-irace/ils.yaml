# The runs that the surrogate is fitted to: many settings of the built-in ILS on each of 40 instances.
seed: 1
results: results/ils-runs
studies:
  ils:
    solver: ils
    budget: 200000 # moves
    instances:
      generator: upmsp
      count: 20
      verify: 0
      jobs: integer(30, 80)
      machines: integer(4, 12)
      setup_max: integer(9, 124)
    settings: 400
    parameters:
      neighbourhoods: subsets(Shift, Switch, TaskMove, Swap)
      policy: [regular, intensification]
      main_machine: [random, makespan]
      p0: log_integer(1, 100)
      p_max: integer(1, 10)
      rna_max: log_integer(100, 100000)
      iter_max: log_integer(1, 10000)
