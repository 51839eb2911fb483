"""A step, as the STEP literal of its script declares it, and whether its output is up to date.

version    raise it when the step's output changes
reads      the settings that the output depends on
after      the steps whose output it reads
only       of that output, the names of the files that matter, if not all do
writes     its files and folders, which are cleared before it starts anew
resumes    after a kill, keep its files and checkpoints instead of starting anew
light      takes one core, so that others run beside it
array      run as --nj jobs of one thread, which share the parts of the sets, not as one job
shards     on a cluster, its job asks for arrays that take its sums in parts
here       on a cluster, its job runs where run.sh does; with shards, as it only joins them
gpu        it runs on `device`; or the streams and kinds of system for which it does
memory_mb  about what one of its jobs takes, by which fewer run at once on this machine
each       "system": one step per chosen system, whose name replaces SYSTEM above, after the
           systems that it reads; "stream": one per stream that they take from excerpts, whose name
           replaces STREAM; "fold": one more per fold, which writes under exp/folds/K
for        with each stream, the one that it is for, if not all
streams    for systems, the step that makes each stream; it counts only for those that read it
unless     a setting's value with which there is no such step
by_output  steps after it are redone only if its files change
"""

import ast
import hashlib
import json
import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, reduce
from pathlib import Path
from typing import Any

from runner import keeping
from runner.files import read_json, remove, write_whole
from runner.run import state_folder
from runner.sources import LISTING, file_state

SCRIPTS = Path(__file__).resolve().parents[1]
SOURCES_FILE = "sources.json"  # where a job lists the files outside the work folder that it read
PART_UTTERANCES = 250


@dataclass(frozen=True)
class Step:
    work: Path
    script: Path
    declared: dict[str, Any]
    system: str = ""
    fold: int = 0
    stream: str = ""

    @property
    def name(self) -> str:
        return self.key.replace("_system.", "_", 1).replace("_stream.", "_", 1)

    @property
    def key(self) -> str:
        fold = f"fold{self.fold}" if self.fold else ""
        stream = "" if "for" in self.declared else self.stream
        return ".".join(filter(None, [self.script.stem, self.system, stream, fold]))

    @property
    def stamp_file(self) -> Path:
        return state_folder(self.work) / "done" / f"{self.key}.json"

    @property
    def scratch(self) -> Path:
        return state_folder(self.work) / "started" / self.key

    @property
    def _shelf(self) -> keeping.Shelf:
        return keeping.Shelf(self.work, self.key, [self.work / n for n in self._listed("writes")])

    @property
    def _writes_data(self) -> bool:
        return any(name.startswith("data/") for name in self._listed("writes"))

    @property
    def uses_gpu(self) -> bool:
        settings, users = _settings(self.work), self.declared.get("gpu", [])
        subject = settings["system"][self.system]["kind"] if self.system else self.stream
        return settings["device"] != "cpu" and (users is True or subject.partition("+")[0] in users)

    @property
    def memory_mb(self) -> int:
        return int(self.declared.get("memory_mb", 100))

    def part_count(self) -> int:
        tables = (path.read_bytes() for path in self.work.glob("data/*/utt2spk"))
        return max(1, sum(math.ceil(len(text.splitlines()) / PART_UTTERANCES) for text in tables))

    def log(self, task: int = 0) -> Path:
        return self.work / "exp" / "log" / f"{self.key}{f'.{task}' * bool(task)}.log"

    def numbered_logs(self) -> Iterator[Path]:
        return self.log().parent.glob(f"{self.key}.[0-9]*.log")

    def _listed(self, what: str) -> list[str]:
        items = [
            item.replace("STREAM", self.stream).replace("SYSTEM", self.system)
            for item in self.declared.get(what, [])
        ]
        if self.fold:
            return [item.replace("exp/", f"exp/folds/{self.fold}/", 1) for item in items]
        return items

    def earlier(self) -> list["Step"]:
        """The steps whose output it reads: those of its own fold, where there is one."""
        scripts, found = self._listed("after"), []
        streams = ["", self.stream, self.stream.partition("+")[0]]  # a copy, and what it is of
        if self.system:
            needs = _settings(self.work)["needs"][self.system]
            streams += needs["streams"]
            scripts += [v for k, v in self.declared["streams"].items() if k in needs["streams"]]
            for other in steps_of(self.work, self.script.stem):
                is_source = other.system in needs["systems"] and other.fold == self.fold
                if is_source or (other.system == self.system and other.fold and not self.fold):
                    found.append(other)
        for other in (step for script in scripts for step in steps_of(self.work, script)):
            in_fold = other.fold == self.fold or "fold" not in other.declared.get("each", [])
            if in_fold and other.stream in streams:
                found.append(other)
        return found

    def inputs(self) -> dict[str, Any]:
        """All that the output depends on, apart from files outside the work folder."""
        settings = _settings(self.work)
        inputs = {"version": self.declared["version"]}
        for key in self.declared.get("reads", []):
            parts = (part.replace("SYSTEM", self.system) for part in key.split("."))
            inputs[key.replace("SYSTEM", self.system)] = reduce(dict.__getitem__, parts, settings)
        for earlier in self.earlier():
            stamp = read_json(earlier.stamp_file) or {}
            digests = _digests(stamp.get("outputs", {}))
            # A new file in a folder that it watches matters only if its output has changed.
            sources = {k: v for k, v in stamp.get("sources", {}).items() if not LISTING.search(k)}
            identity: object = [stamp.get("inputs"), sources, digests]
            if only := self._listed("only"):
                identity = [item for item in digests.items() if Path(item[0]).name in only]
            elif earlier.declared.get("by_output"):
                identity = digests
            digest = hashlib.sha256(json.dumps(identity).encode()).hexdigest()
            inputs[f"the output of {earlier.name}"] = digest
        return inputs

    def why_stale(self) -> str:
        """Empty if the step is up to date."""
        shelved = None if self.stamp_file.exists() else self._shelf.stamp()
        if shelved and not self._changed_since(shelved):
            remove(self.scratch)
            self._shelf.take_back(self.stamp_file)
        stamp = read_json(self.stamp_file)
        if not stamp:
            return "it has not finished"
        if changed := self._changed_since(stamp):
            return f"{changed} has changed"
        outputs = self._outputs(stamp["outputs"])
        for name, entry in stamp["outputs"].items():
            # Users may edit data directories and scp files; the steps that read them follow.
            editable = name.startswith("data/") or name.endswith(".scp")
            if name not in outputs or (outputs[name][-1] != entry[-1] and not editable):
                return f"{name} is missing or damaged"
        if outputs != stamp["outputs"]:
            write_whole(self.stamp_file, json.dumps(stamp | {"outputs": outputs}))
        return ""

    def _changed_since(self, stamp: dict[str, Any]) -> str:
        states = self._states(stamp["sources"])
        return _changed(stamp["inputs"], self.inputs()) or _changed(stamp["sources"], states)

    def back_up_edits(self) -> str:
        """A note, if the step is about to overwrite data directories that the user has edited."""
        interrupted = (self.scratch / "step.json").exists()  # half-written files are no edits
        if interrupted or not self._writes_data:
            return ""
        return keeping.back_up_edits(self.work, _digests(self._outputs({})))

    def begin(self, stage: int) -> bool:
        """Make the step ready to run. True if it carries on from an interrupted attempt."""
        if (stamp := read_json(self.stamp_file)) and self._changed_since(stamp):
            self._shelf.put(self.stamp_file)
        self.stamp_file.unlink(missing_ok=True)
        marker, start = self.scratch / "step.json", {"stage": stage, "inputs": self.inputs()}
        if read_json(marker) == start and self.declared.get("resumes"):
            return True
        for path in (self.scratch, *(self.work / name for name in self._listed("writes"))):
            remove(path)
        write_whole(marker, json.dumps(start))
        return False

    def finish(self, stage: int, seconds: float, peak_mb: float) -> None:
        sources = self._states(read_json(self.scratch / SOURCES_FILE) or [])
        outputs = self._outputs({})
        if self._writes_data:
            keeping.record_data(self.work, _digests(outputs))
        stamp = {
            "stage": stage,
            "step": self.name,
            "seconds": round(seconds, 2),
            "peak_mb": round(peak_mb),
            "inputs": self.inputs(),
            "sources": sources,
            "outputs": outputs,
        }
        # In this order, a kill in between redoes the step, and leaves no checkpoint to mistake.
        remove(self.scratch / "step.json")
        write_whole(self.stamp_file, json.dumps(stamp))
        remove(self.scratch)
        self._shelf.clear()

    def _states(self, names: Any) -> dict[str, list[int] | None]:
        """Size and time, by a name that stays the same if the work folder moves."""
        inside = f"{self.work}{os.sep}"
        return {name.removeprefix(inside): file_state(os.path.join(inside, name)) for name in names}

    def _outputs(self, known: dict[str, list[Any]]) -> dict[str, list[Any]]:
        """Size, time and digest of each file; only files that were touched are read again."""
        outputs = {}
        for path in self._files():
            name, state = str(path.relative_to(self.work)), file_state(str(path)) or []
            same = known.get(name, [])[:-1] == state
            outputs[name] = known[name] if same else [*state, self._digest(path)]
        return outputs

    def _files(self) -> Iterator[Path]:
        for name in self._listed("writes"):
            for path in [self.work / name, *sorted((self.work / name).rglob("*"))]:
                if path.is_file() and not path.name.startswith("."):
                    yield path

    def _digest(self, path: Path) -> str:
        if path.suffix == ".ark":  # too large to read again; its scp file has the offsets
            return str(path.stat().st_size)
        if path.suffix == ".scp":
            return hashlib.sha256(
                path.read_bytes().replace(os.fsencode(self.work) + b"/", b"/")
            ).hexdigest()
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def _declared_step(work: Path, script_name: str) -> Step:
    script = SCRIPTS / f"{script_name}.py"
    declared = next(
        ast.literal_eval(node.value)
        for node in ast.parse(script.read_bytes()).body
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "STEP"
    )
    return Step(work, script, declared)


def clear_if_unwanted(work: Path, script_name: str) -> None:
    """The output of a step that a setting has turned off must not pass for this run's."""
    step = _declared_step(work, script_name)
    if "unless" in step.declared and not steps_of(work, script_name):
        for name in step.declared["writes"]:
            remove(work / name)


@cache
def steps_of(work: Path, script_name: str, stage: int | None = None) -> list[Step]:
    """The script's steps; for systems, those that run at `stage`, or at any."""
    step, settings = _declared_step(work, script_name), _settings(work)
    script, declared = step.script, step.declared
    if any(settings[key] == value for key, value in declared.get("unless", {}).items()):
        return []
    each = declared.get("each", [])
    if "stream" in each:
        streams = [name for name in settings["streams"] if declared.get("for", name) == name]
        return [Step(work, script, declared, stream=name) for name in streams]
    folds = [*range(1, settings["folds"] + 1), 0] if "fold" in each else [0]
    if "system" not in each:
        return [Step(work, script, declared, "", fold) for fold in folds]
    return [
        Step(work, script, declared, name, fold)
        for name, spec in settings["system"].items()
        if stage in (None, spec["stage"])
        for fold in (folds if settings["needs"][name]["per_fold"] else [0])
    ]


@cache
def _settings(work: Path) -> Any:
    return read_json(work / "exp" / "settings.json")


def _digests(outputs: dict[str, list[Any]]) -> dict[str, str]:
    return {name: entry[-1] for name, entry in outputs.items()}


def _changed(old: dict[str, Any], new: dict[str, Any]) -> str:
    return next((key for key in old | new if old.get(key) != new.get(key)), "")
