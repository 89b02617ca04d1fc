# Which of PyVRP's components matter? Run `make` in this folder; docs/examples/pyvrp.md explains it.
seed: 1
studies:
  pyvrp:
    title: PyVRP on routing with time windows
    solver: {function: "routing:solve"}
    instances:
      files: instances/*.vrp
      features: instances/features.csv
      best_known: found # the best distance that any run finds on the instance
    objective: distance
    outcomes:
      gap: {}
      time: {unit: s}
    failures: penalise # a short run may end without a feasible solution
    budget: effort # 1, unless `--effort` says otherwise
    budgets: [100, 400, 1600] # times that many iterations
    settings: 12
    parameters:
      Relocate2: {sample: [on, off], default: on}
      Swap11: {sample: [on, off], default: on}
      Swap21: {sample: [on, off], default: on}
      Swap22: {sample: [on, off], default: on}
      SwapTails: {sample: [on, off], default: on}
      neighbours: {sample: "log_integer(5, 80)", default: 50}
      perturbations: {sample: "log_integer(3, 60)", default: 25}
      history: {sample: "log_integer(1, 1000)", default: 300}
    report:
      about:
        Relocate2: moves two consecutive customers
        Swap11: exchanges two customers
        Swap21: exchanges two consecutive customers with a third
        Swap22: exchanges two pairs of consecutive customers
        SwapTails: exchanges the ends of two routes (2-opt*)
        neighbours: how many near customers the moves consider
        perturbations: the most changes that one perturbation makes
        history: how many past solutions late acceptance keeps
        layout: where the customers lie
        horizon: the length of the day, and so of the routes
        budget: iterations
