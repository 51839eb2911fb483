"""The inside of a job: what its script is given, and how its faults reach the user."""

import atexit
import gc
import json
import logging
import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pyfeat.device import Device
from pyfeat.errors import UserError, describe_error
from pyfeat.files import write_text
from pyfeat.heap import keep_freed_memory
from pyfeat.progress import log
from pynnet.recipe.work import Work
from runner.step import SOURCES_FILE


@dataclass
class Context:
    work: Work
    scratch: Path  # kept after a kill, removed when the step is done
    threads: int
    jobs: int
    job: int  # from 1; 0 for the job of a step with shards
    subject: str  # the system or stream that the step is for

    @cached_property
    def device(self) -> Device:
        return Device.named(self.work.settings.device, self.threads)

    def depends_on(self, files: Iterable[str | Path]) -> None:
        """Have the step redone when one of these files changes, appears or goes."""
        write_text(self.scratch / SOURCES_FILE, json.dumps([os.fspath(file) for file in files]))


def run_job(main: Callable[[Context], None]) -> None:
    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.INFO)
    keep_freed_memory()
    atexit.register(gc.freeze)  # searching torch for garbage would delay the exit
    work, scratch, threads, jobs, job, subject, fold = sys.argv[1:]
    folder = Work(Path(work), int(fold))
    try:
        main(Context(folder, Path(scratch), int(threads), int(jobs), int(job), subject))
    except (UserError, OSError, RuntimeError) as error:
        # torch's own class, which loading a model may have taken for damage.
        if "OutOfMemoryError" in (type(error).__name__, type(error.__context__).__name__):
            sys.exit("error: the GPU is out of memory; use --nj 1, or --set device=cpu")
        if isinstance(error, RuntimeError):
            raise
        sys.exit(f"error: {' '.join(describe_error(error).splitlines())}")
    except MemoryError:
        sys.exit("error: out of memory; ask for more, or lower --nj, ubm.gaussians or ivector.dim")
