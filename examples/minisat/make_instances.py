"""Writes random 3-SAT formulas near the phase transition to instances/, with a table of their features."""

import random
import subprocess
from pathlib import Path

SATISFIABLE = 10  # minisat's exit status

Path("instances").mkdir(exist_ok=True)
chance, rows = random.Random(1), ["instance,variables,answer"]
for number in range(1, 101):
    variables, file = chance.randint(150, 230), Path(f"instances/formula{number}.cnf")
    triples = [chance.sample(range(1, variables + 1), 3) for _ in range(round(4.26 * variables))]
    clauses = [" ".join(str(chance.choice([each, -each])) for each in triple) + " 0\n" for triple in triples]
    file.write_text(f"p cnf {variables} {len(clauses)}\n" + "".join(clauses))
    status = subprocess.run(["minisat", file], capture_output=True).returncode
    rows.append(f"{file.name},{variables},{'satisfiable' if status == SATISFIABLE else 'unsatisfiable'}")
Path("instances/features.csv").write_text("\n".join(rows) + "\n")
