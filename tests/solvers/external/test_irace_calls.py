"""Our calls of a runner against those of irace itself."""

import subprocess

import pandas as pd
import pytest

from heurlens.design.distributions import Formula, domain_of
from heurlens.design.domains import Levels
from heurlens.design.irace import read_parameters
from heurlens.solvers.external import Limits, command_solver
from heurlens.solvers.protocol import Budget, Run, Task
from tests.needs import need_r_package
from tests.solvers.external.helpers import script

PARAMETERS = """
late    "--late="   r      (-1, 1)                       | method != "as"
method  "--"        c      (as, acs, "two words", 0.50)
mode    ""          o      ("", "-q 'a b'", -v)
ants    "--ants  "  i,log  (1, 100000000)
small   "-s"        r,log  (0.0001, 0.001)               | method %in% c("as", "acs") & ants > 100
wide    "-w "       r      (0, 1000000000)
round   "-r "       i      (99999, 100001)
elite   "--elite "  i      ("round / 7", "round / 6.999")
child   "--child "  r      (late, 1)
fixed   "--fixed "  c      (5)
"""
TUNE = """
library(irace)
scenario <- list(targetRunner = "./runner", trainInstancesDir = "instances", maxExperiments = 400,
                 nbIterations = 1, seed = 1, quiet = TRUE, parameterFile = "parameters.txt")
parameters <- readParameters("parameters.txt")
if (packageVersion("irace") < "4") irace(scenario, parameters) else irace(scenario)
load("irace.Rdata")
write.csv(iraceResults$allConfigurations, "settings.csv")
"""


def typed(parameter, text):
    if text == "NA" or isinstance(parameter.distribution, Levels):
        return None if text == "NA" else text
    return int(float(text)) if parameter.name in ("ants", "round", "elite") else float(text)


@pytest.mark.slow
def test_the_runner_gets_iraces_tokens(tmp_path):
    need_r_package("irace")
    (tmp_path / "parameters.txt").write_text(PARAMETERS)
    (tmp_path / "tune.R").write_text(TUNE)
    for number in range(5):
        script(tmp_path / "instances" / f"{number}.txt", "")
    script(tmp_path / "runner", f"(printf '%s|' \"$@\"; echo) >> {tmp_path}/calls; echo $1")
    subprocess.run(["Rscript", "tune.R"], cwd=tmp_path, check=True)
    theirs = (tmp_path / "calls").read_text().splitlines()
    (tmp_path / "calls").unlink()

    parameters = read_parameters(tmp_path / "parameters.txt")
    table = pd.read_csv(tmp_path / "settings.csv", dtype=str, na_filter=False).set_index(".ID.")
    solver = command_solver(["./runner"], parameters, tmp_path, Limits(60))
    for call in theirs:
        number, instance, seed, path = call.split("|")[:4]
        setting = {p.name: typed(p, table.at[number, p.name]) for p in parameters.declared}
        assert_we_could_draw(parameters, setting)
        perform = solver.prepare(Task("", int(instance), 0, None, tmp_path / path, (path,)))
        perform(Run(setting, int(seed), Budget(), int(number)))
    assert len(theirs) > 200
    assert (tmp_path / "calls").read_text().splitlines() == theirs


def assert_we_could_draw(parameters, setting):
    for parameter in parameters.declared:
        value, distribution = setting[parameter.name], parameter.distribution
        bounds = distribution.names if isinstance(distribution, Formula) else ()
        active = parameter.when is None or parameter.when.holds(setting)
        assert (value is not None) == (active and all(setting[name] is not None for name in bounds))
        if value is not None:
            domain = domain_of(distribution, setting)
            assert (
                value in domain.values if isinstance(domain, Levels) else domain.low <= value <= domain.high
            )
