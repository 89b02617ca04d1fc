import os
import re
import subprocess
from pathlib import Path

import pytest

from tests import toy
from tests.needs import missing, need_module, need_program


@pytest.mark.slow
def test_a_study_on_slurm_gives_the_tables_of_a_local_run(tmp_path):
    need_module("snakemake_executor_plugin_slurm")
    for program in ("slurmctld", "munged", "ip", "unshare"):
        need_program(program)
    if os.geteuid() or subprocess.run(["unshare", "--net", "true"], check=False).returncode:
        missing("root, to give SLURM a network namespace of its own")
    local, cluster = tmp_path / "local", tmp_path / "cluster"
    for folder in (local, cluster):
        toy.write_study(folder)
    toy.call(toy.heurlens_command(), local)

    impatient = ["--slurm-init-seconds-before-status-checks", "1", "--seconds-between-status-checks", "1"]
    options = ["--profile", "slurm", "--jobs", "2", "--slurm-status-command", "squeue", *impatient]
    said = toy.call(
        [Path(__file__).with_name("with-slurm"), *toy.heurlens_command(*options)], cluster, timeout=600
    )

    assert int(re.search(r"SLURM completed (\d+) jobs", said)[1]) >= 10
    for name in ("explore/runs.csv", "confirm/runs.csv", "importance.csv", "coefficients.csv", "findings.md"):
        assert (cluster / "results/toy" / name).read_bytes() == (local / "results/toy" / name).read_bytes()
    assert (cluster / "results/report.html").exists()

    nowhere = [*options, "--results", "other", "--default-resources", "slurm_partition=nowhere"]
    command = [Path(__file__).with_name("with-slurm"), *toy.heurlens_command(*nowhere)]
    assert "invalid partition" in toy.call(command, cluster, succeeds=False, timeout=600)
