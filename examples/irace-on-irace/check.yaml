# Is the tuned irace really better? It and the default each get 100 new seeds, one for each line of seeds.txt.
# Tuned is the first row of results/analysis/best_settings.csv.
seed: 1
results: results/check
studies:
  check:
    solver: {command: ./target-runner}
    instances: {list: results/seeds.txt, verify: 0}
    parameters: parameters.txt
    settings:
      Default: {nbIterations: 4, minNbSurvival: 4, confidence: 0.95, elitist: "TRUE", elitistInstances: 1,
                testType: t-test, mu: 5, firstTest: 5, softRestart: "TRUE"}
      Tuned: {nbIterations: 4, minNbSurvival: 4, confidence: 0.9, elitist: "FALSE",
              testType: F-test, mu: 5, firstTest: 6, softRestart: "TRUE"}
