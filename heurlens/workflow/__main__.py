"""Every rule's command: performs the stage that a request file names."""

import argparse
import sys
from pathlib import Path

from heurlens.analysis.parallel import using_cores
from heurlens.messages import message_of
from heurlens.process import collect_as_usual
from heurlens.workflow.job import Job
from heurlens.workflow.lock import end_with_the_workflow


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("request", type=Path)
    parser.add_argument("batches", type=Path, nargs="*")
    parser.add_argument("--batch", type=int, nargs=2)
    parser.add_argument("--cores", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    given = parser.parse_args()
    if given.batch:
        collect_as_usual()  # a solver's garbage may be a few large objects
    job = Job.read(given.request, given.batches, given.batch and tuple(given.batch), given.cores)
    status, place = job.status, job.status.study or job.status.stage
    try:
        end_with_the_workflow(job.folder.lock, local=given.cores > 0)
        with using_cores(given.threads):
            job.perform()
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        if (message := message_of(error)) is None:
            status.error = f"{job.name} met a fault ({error!r}); the traceback is under {job.folder.logs}"
            raise
        status.error = f"{place}: {message}"
    finally:
        status.ended = True
        job.say("")
    sys.exit(status.error or 0)


if __name__ == "__main__":
    main()
