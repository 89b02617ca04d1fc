import logging
from types import SimpleNamespace

from heurlens.workflow.quiet import Quiet


def test_a_schedulers_warnings_reach_the_user_and_its_chatter_does_not():
    quiet = Quiet(SimpleNamespace(output_settings=None, is_main_process=False))
    quiet.start()
    said = {
        logging.WARNING: "===== A Job preemption occured! =====",
        logging.INFO: "Job 3 has been submitted",
    }
    records = [logging.makeLogRecord({"levelno": level, "msg": text}) for level, text in said.items()]
    assert list(map(quiet.filter, records)) == [True, False]
