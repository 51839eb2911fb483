"""An array in a scheduler's queue. Its tasks' status files, not the scheduler, say how it went."""

import json
import os
import re
import secrets
import shlex
import time
from pathlib import Path

from runner import schedulers
from runner.convention import Call, Config
from runner.files import read_json, refresh, remove, write_whole
from runner.run import Refusal
from runner.schedulers import ACTIVE, ENDED, SCHEDULERS

RECORD = "queued.json"
LONGEST_PAUSE, FIRST_ASK, LONGEST_ASK = 3, 2, 60  # seconds between looks at files, and at the queue

_SCRIPT = """#!/bin/bash
task=${variable}
cd {folder} || exit
log={log} line={line}
[ -z {name} ] || log=${{log//{name}/$task}} line=${{line//{name}/$task}}
exec </dev/null >"$log" 2>&1
echo "# $line"
echo "# Started at $(date) on $(hostname)"
export OMP_NUM_THREADS={threads} MKL_NUM_THREADS={threads} OPENBLAS_NUM_THREADS={threads}
if [ {gpus} != 0 ] && ! nvidia-smi -L | grep -q GPU; then
  echo "error: this job asked for a GPU, and $(hostname) shows none"
  code=1
else
  bash -o pipefail -c "$line"
  code=$?
fi
echo "# Ended (code $code) at $(date)"
echo $code >{statuses}/.$task && mv {statuses}/.$task {statuses}/$task
exit $code
"""


class Array:
    def __init__(self, kind: str, call: Call, config: Config) -> None:
        self._kind, self._call, self._config = kind, call, config
        self._scheduler, self._options = SCHEDULERS[kind], config.defaults | call.options
        title = re.sub(r"\W+", "_", call.log_of(call.tasks[0]).stem.rstrip(".0123456789"))
        self._name = f"voxage-{title}-{secrets.token_hex(4)}"
        self._statuses = call.log_of(call.tasks[0]).absolute().parent / "q" / self._name

    def run(self) -> dict[int, str]:
        """Why each task that failed did so. Whatever stops this also cancels the job."""
        call, at_once = self._call, self._options.get("max_jobs_run", "")
        command = [*self._config.command, *self._config.flags_for(self._options), *call.flags]
        command += self._scheduler.flags(self._name, call.tasks, at_once)
        if not re.fullmatch(r"\d+", grace := self._options.get("grace", "60")):
            raise Refusal(f"--grace takes whole seconds, not {grace}")
        for task in call.tasks:
            call.log_of(task).parent.mkdir(parents=True, exist_ok=True)
            call.log_of(task).unlink(missing_ok=True)
        record = {"kind": self._kind, "name": self._name, "folder": str(self._statuses)}
        write_whole(self._statuses / RECORD, json.dumps(record))
        failures = None
        try:
            failures = self._wait(schedulers.submit(command, self._script()), int(grace))
            return failures
        finally:
            if failures != {}:
                self._scheduler.cancel(self._name)
            remove(self._statuses)

    def _script(self) -> str:
        call = self._call
        words = {"folder": os.getcwd(), "log": call.log, "line": call.shell_line()}
        words |= {"name": call.variable, "statuses": str(self._statuses)}
        words |= {"threads": self._options.get("num_threads", "1")}
        words |= {"gpus": self._options.get("gpu", "0")}
        quoted = {key: shlex.quote(word) for key, word in words.items()}
        return _SCRIPT.format(variable=self._scheduler.task_variable, **quoted)

    def _wait(self, job: str, grace: int) -> dict[int, str]:
        tasks, began = self._call.tasks, time.monotonic()
        outcomes: dict[int, str] = {}  # empty for success
        gone_since: dict[int, float] = {}
        asked = began
        while len(outcomes) < len(tasks):
            waited = time.monotonic() - began
            time.sleep(min(0.1 + waited / 100, LONGEST_PAUSE))
            states = {}
            if time.monotonic() - asked >= min(FIRST_ASK + waited / 20, LONGEST_ASK):
                asked, states = time.monotonic(), self._scheduler.states(job, tasks) or {}
            refresh(self._statuses)
            for name in filter(str.isdigit, os.listdir(self._statuses)):
                if int(name) not in outcomes and (code := (self._statuses / name).read_text()):
                    outcomes[int(name)] = f"it ended with status {int(code)}" * bool(int(code))
            for task, state in ((k, state) for k, state in states.items() if k not in outcomes):
                if state == ACTIVE:  # also after pre-emption, when it is queued again
                    gone_since.pop(task, None)
                elif state != ENDED:
                    outcomes[task] = state
                elif asked - gone_since.setdefault(task, asked) >= grace:
                    outcomes[task] = (
                        "it left the queue without a status: it was cancelled or killed"
                    )
        return {task: why for task, why in sorted(outcomes.items()) if why}


def cancel_left_in(logs: Path) -> None:
    """The arrays of launchers that were killed; not those of the folder that this is a copy of."""
    for path in list(logs.glob(f"q/*/{RECORD}")):
        if (record := read_json(path)) and record["folder"] == str(path.parent):
            SCHEDULERS[record["kind"]].cancel(record["name"])
        remove(path.parent)
