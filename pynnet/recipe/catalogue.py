"""From --systems to the systems of a run: groups, what they depend on, and copies for seeds."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, cast

from pyfeat.errors import UserError
from pyfeat.frontend.speech_streams import WORD_RATE
from pyfeat.schema import Names, Schema, checked, did_you_mean
from pyfeat.yaml_files import read_yaml
from pynnet.recipe.conf_files import files_by_name, merged, require_known
from pynnet.systems.graph import with_sources
from pynnet.systems.specs import BASELINE, BEST, MAJORITY, FusionSpec, NetworkSpec, SystemSpec
from pynnet.systems.stream_names import BUILT_IN, is_own, publisher_of

ALL, CHOSEN = "all", "chosen"
OPTIONAL = "optional"  # the group that `all` leaves out
SEED_MARK = "@"
OWN_FEATURES = "own features"  # stands for any of them among a system's needs


class Needs(Schema):
    """What the runner must know of a system, to order its steps."""

    systems: list[str]
    streams: list[str]
    per_fold: bool


def seed_copy(name: str, number: int) -> str:
    return f"{name}{SEED_MARK}{number}" if number > 1 else name


class Catalogue:
    """The system files in these folders, changed as the settings ask."""

    def __init__(self, folders: Sequence[Path], changes: Mapping[str, Any]) -> None:
        self._files, self._changes = files_by_name(folders), changes
        self._values: dict[str, dict[str, Any]] = {}
        for name, path in self._files.items():
            if name in (ALL, BEST, CHOSEN, MAJORITY) or not name.replace("-", "_").isidentifier():
                raise UserError(
                    f"rename {path}: a system is one word, and not all, best, chosen or majority"
                )
        for name in changes:
            self._read(name)

    def choose(self, wanted: object, seeds: int) -> dict[str, SystemSpec]:
        """Each system comes after those that it reads, and the baseline is first."""
        names = [BASELINE]
        for word in checked(Names, wanted, "systems"):
            names += self._expand(word)
        specs: dict[str, SystemSpec] = {}

        def sources(name: str) -> list[str]:
            specs[name] = self._spec(name, [BASELINE])
            return specs[name].sources

        order = with_sources(names, sources)
        _require_publishers(specs)
        candidates = [k for k in order if specs[k].kind != "fusion" and may_be_best(k, specs)]
        specs = {name: self._spec(name, candidates) for name in order}
        chosen: dict[str, SystemSpec] = {}
        for name in with_sources(order, lambda name: specs[name].sources):
            stage = max([specs[name].stage, *(chosen[k].stage for k in specs[name].sources)])
            chosen[name] = specs[name].model_copy(update={"stage": stage})
        copies = (_copies(chosen, number) for number in range(2, seeds + 1))
        return chosen | {name: spec for copy in copies for name, spec in copy.items()}

    @cached_property
    def _groups(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {ALL: []}
        for name, path in self._files.items():
            own = checked(Names, self._read(name).get("groups", []), f"{path}: groups")
            for group in own + [ALL] * (OPTIONAL not in own):
                groups.setdefault(group, []).append(name)
        return groups

    def _expand(self, word: str) -> list[str]:
        if word == BEST:
            return []
        if word in self._files:
            return [word]
        require_known("system", word, {*self._files, *self._groups})
        return self._groups[word]

    def _read(self, name: str) -> dict[str, Any]:
        if name not in self._values:
            require_known("system", name, set(self._files))
            if not isinstance(changes := self._changes.get(name, {}), dict):
                raise UserError(f"settings: system.{name} is a group of settings; set one of them")
            self._values[name] = merged(read_yaml(self._files[name]), changes)
        return self._values[name]

    def _spec(self, name: str, candidates: list[str]) -> SystemSpec:
        values = {key: value for key, value in self._read(name).items() if key != "groups"}
        if values.get("members") == CHOSEN:
            values["members"] = candidates
        return checked(cast("type[SystemSpec]", SystemSpec), values, f"system {name}")


def is_for_everyone(name: str, specs: Mapping[str, SystemSpec]) -> bool:
    """Not if it is meant for some speakers, or needs a transcript, which prediction lacks."""
    return not specs[name].speakers and WORD_RATE not in _all_streams(name, specs)


def may_be_best(name: str, specs: Mapping[str, SystemSpec]) -> bool:
    """A model cannot compute the user's own features; if the baseline reads them, none is meant."""
    has_own = {k: any(map(is_own, _all_streams(k, specs))) for k in (name, BASELINE)}
    return is_for_everyone(name, specs) and has_own[name] <= has_own[BASELINE]


def _all_streams(name: str, specs: Mapping[str, SystemSpec]) -> set[str]:
    read = with_sources([name], lambda name: specs[name].sources)
    return {stream for each in read for stream in specs[each].streams}


def require_inputs(specs: Mapping[str, SystemSpec], features: Collection[str]) -> None:
    for name, spec in specs.items():
        for stream in set(filter(is_own, spec.streams)) - set(features):
            raise UserError(
                f"system {name}: unknown input {stream} (if it is your own, set features.{stream}="
                f"FILE.scp){did_you_mean(stream, {*BUILT_IN, *features})}"
            )


def _require_publishers(specs: Mapping[str, SystemSpec]) -> None:
    for name, spec in specs.items():
        for source in filter(None, map(publisher_of, spec.streams)):
            if not (isinstance(other := specs[source], NetworkSpec) and other.publishes):
                raise UserError(f"{name} reads {source}, but only windows and towers give frames")


def needs_of(specs: Mapping[str, SystemSpec]) -> dict[str, Needs]:
    """Ensembles are fitted on all folds' answers at once, unless a fold needs one as teacher."""
    trained = [name for name, spec in specs.items() if spec.kind != "fusion"]
    per_fold = with_sources(trained, lambda name: specs[name].sources)
    return {
        name: Needs(
            systems=spec.sources,
            streams=[OWN_FEATURES if is_own(k) else k for k in spec.training_streams],
            per_fold=name in per_fold,
        )
        for name, spec in specs.items()
    }


def _copies(specs: Mapping[str, SystemSpec], number: int) -> dict[str, SystemSpec]:
    """The networks again with another seed, and the systems that read those."""
    copies: dict[str, SystemSpec] = {}

    def copied(name: str) -> str:
        return seed_copy(name, number) if seed_copy(name, number) in copies else name

    for name, spec in specs.items():
        if isinstance(spec, NetworkSpec | FusionSpec) or any(copied(k) != k for k in spec.sources):
            changed = spec.reading(copied).model_copy(update={"seed_offset": number - 1})
            copies[seed_copy(name, number)] = changed
    return copies
