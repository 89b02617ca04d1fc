# Both case studies of Corstjens et al., "A combined approach for analysing heuristic algorithms",
# at their full design. docs/config.md explains every key.
seed: 2017
results: ../results
scale: 1 # the share of each study's instances to run

studies:
  lns:
    title: Large neighbourhood search for vehicle routing with time windows
    solver: lns
    objective: distance
    effort: 1 # 1 is the paper's
    # The iterations that the authors' program does in `runtime` seconds: its rate with every operator,
    # divided by the mean relative time of the enabled ones. The cap saves time on small instances.
    budget: >-
      effort * min(22 * runtime * (100 / customers) ** 2.4, 50000)
      / ((0.23 * destroy.Random + 1.17 * destroy.Worst + 0.52 * destroy.Related) / destroy.size
      + (0.23 * repair.Greedy + 0.47 * repair.Regret2) / repair.size)
    instances: # Tables 1 and 7
      generator: vrptw
      count: 200 # a split
      customers: integer(25, 400)
      runtime: triangular(60, 930, 1800)
      capacity: 150
      horizon: 900
      service_min: uniform(10, 30)
      service_max: uniform(30, 50)
      width_min: integer(20, 50)
      width_max: integer(50, 80)
      # drawn for each customer:
      coordinates: integer(0, 500)
      demand: integer(10, 50)
      service_time: triangular(service_min, (service_min + service_max) / 2, service_max)
      width: integer(width_min, width_max)
    settings: 20 # an instance
    parameters: # Table 2
      destroy: subsets(Random, Worst, Related)
      repair: subsets(Greedy, Regret2)
      regret_rule: textbook # not in Table 2; docs/reproduction.md says why
      determinism: integer(1, 100)
      noise: uniform(0, 1)
      cooling_rate: uniform(0.01, 0.99)
      start_temperature: uniform(0.01, 1)
      removal_min: 0.1
      removal_max: 0.5
      seed: integer(1, 1e6)
    # The rest only repeats the papers' analyses beside the automatic ones.
    importance:
      variants:
        uniform: {weights: uniform}
        no_features: {features: false}
        raw: {costs: raw}
        raw_uniform: {costs: raw, weights: uniform}
        triples: {order: 3, weights: uniform, resamples: 10}
    regression:
      plans:
        paper: &simple # equations 5 to 7
          response: {power: -1, multiply: 1e8}
          effects: [[repair, destroy]]
          moderators: [customers]
          codings: {customers: signed_cube_root}
        extended: # Table 9
          <<: *simple
          effects: [[repair, destroy], cooling_rate, start_temperature, noise, determinism]
          unmoderated: [[destroy, determinism], [repair, noise]]
          moderators: [customers, mean_demand, mean_service_time, mean_window_width, runtime]
    report: {paper: lns} # papers/lns.yaml

  ils:
    title: Iterated local search for unrelated parallel machine scheduling
    solver: ils
    objective: makespan
    effort: 0.02 # 1 is the paper's; it scales the budget and rna_max alike
    budget: 60000 * effort * jobs * machines # moves
    instances: # Table 5
      generator: upmsp
      count: 82 # a split
      grid: # one instance a combination, dealt at random to the splits
        - jobs: [6, 8, 10, 12]
          machines: [2, 3, 4, 5]
          setup_max: [9, 49, 99, 124]
        - jobs: [50, 100, 150, 200, 250]
          machines: [10, 15, 20, 25, 30]
          setup_max: [9, 49, 99, 124]
      processing: integer(1, 99)
      setup: integer(1, setup_max)
    settings: 40 # an instance
    parameters: # Table 4
      neighbourhoods: subsets(Shift, Switch, TaskMove, Swap)
      policy: [regular, intensification]
      main_machine: [random, makespan]
      p0: integer(1, 100)
      p_max: integer(1, 10)
      rna_max: integer(1e5 * effort, 1e7 * effort)
      iter_max: integer(1, 10000)
    # The rest only repeats the paper's analyses beside the automatic ones.
    importance:
      variants:
        uniform: {weights: uniform}
    regression:
      plans:
        paper: # equations 14 to 16
          response: {power: 0}
          effects: [neighbourhoods]
          moderators: [jobs, machines]
        extended: # section 4.2.3 does not list its terms; these follow Table 9
          response: {power: 0}
          effects: [neighbourhoods, policy, main_machine, p0, p_max, rna_max, iter_max]
          unmoderated: [[neighbourhoods, policy], [neighbourhoods, main_machine]]
          moderators: [jobs, machines, setup_max]
    report: {paper: ils} # papers/ils.yaml
