# minisat on random 3-SAT, with a cut-off. Run `make` in this folder; docs/examples/minisat.md explains it.
seed: 1
studies:
  minisat:
    title: minisat on random 3-SAT
    solver: {command: ./target-runner}
    instances: {files: instances/*.cnf, features: instances/features.csv}
    seconds: 1 # the runner passes it on, so that minisat stops itself
    outcomes:
      time: {cutoff: 1, unit: s}
    settings: 10
    parameters:
      var_decay: {sample: "uniform(0.75, 0.99)", default: 0.95, switch: -var-decay=}
      random_decisions: {sample: "uniform(0, 0.2)", default: 0, switch: -rnd-freq=}
      restarts: {sample: [luby, no-luby], default: luby, switch: "-"}
      first_restart: {sample: "log_integer(10, 1000)", default: 100, switch: -rfirst=}
      phase_saving: {sample: [0, 1, 2], default: 2, switch: -phase-saving=}
      minimisation: {sample: [0, 1, 2], default: 2, switch: -ccmin-mode=}
      preprocessing: {sample: [pre, no-pre], default: pre, switch: "-"}
    report:
      about:
        var_decay: how slowly a variable's activity fades
        random_decisions: the share of decisions that are made at random
        restarts: Luby's sequence of restarts, or a geometric one
        first_restart: conflicts before the first restart
        phase_saving: "0: none; 1: limited; 2: full"
        minimisation: "of learnt clauses. 0: none; 1: basic; 2: deep"
        preprocessing: variable elimination and subsumption
