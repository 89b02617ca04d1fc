"""Keeps Snakemake's account of each job off the terminal. Its log file still has all of it.

Warnings pass, such as SLURM's about a lost status, a preemption or a requeue.
"""

import logging
from typing import Any

from snakemake.logging import logger

_CHATTER = ("Building DAG", "Using shell", "Assuming unrestricted", "SLURM run ID")
_EVENTS = ("workflow_started", "run_info", "resources_info")
_ECHOES = ("Exiting because a job", "At least one job did not complete", "CalledProcessError")


class Quiet(logging.Filter):
    def __init__(self, workflow: Any) -> None:
        super().__init__()
        self._started = False
        self.refusal = ""
        """Why a scheduler refused or ended a job, which then cannot say so itself."""
        asked = workflow.output_settings
        if workflow.is_main_process and not (asked.dryrun or asked.verbose or asked.printshellcmds):
            for handler in logger.handlers:
                if handler.name == "DefaultStreamHandler":
                    handler.addFilter(self)

    def start(self) -> None:
        """Marks the start of the jobs. From here on, only warnings and errors pass."""
        self._started = True

    def filter(self, record: logging.LogRecord) -> bool:
        event, message = str(getattr(record, "event", "")), record.getMessage()
        if event == "job_error" and (cause := getattr(record, "rule_msg", None)):
            self.refusal = self.refusal or " ".join(str(cause).partition("sbatch call:")[0].split())
        if not self._started:
            return event not in _EVENTS and not message.startswith(_CHATTER)
        return (
            record.levelno >= logging.WARNING
            and event != "job_error"
            and not any(echo in message for echo in _ECHOES)
        )
