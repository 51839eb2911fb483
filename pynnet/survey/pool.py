"""The clips that listeners may hear: those of the test set that the researcher has allowed."""

import math
import os
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pyfeat.audio import Clip
from pyfeat.corpus.datadir import DataDir, joined
from pyfeat.corpus.tables import read_lines
from pyfeat.corpus.traits import AGE, AGE_GROUP, GENDER, bounds_of, label_text
from pyfeat.errors import UserError, WrongCall, some
from pyfeat.frontend.streams import OK
from pyfeat.progress import note
from pynnet.recipe.work import Work
from pynnet.survey.store import Facts
from pynnet.systems.answers import answer
from pynnet.systems.specs import BEST

ALL = "all"
_HEADER = re.compile(r"((utt|utterance|speaker|clip|file|path|recording|id|name)s?[ _]?)+")


@dataclass(frozen=True)
class Pool:
    facts: Mapping[str, Facts]
    clips: Mapping[str, Clip]
    ages: range | None  # that listeners may give, if they are asked
    whole_years: bool

    @cached_property
    def by_speaker(self) -> dict[str, list[Facts]]:
        grouped = defaultdict(list)
        for each in self.facts.values():
            grouped[each.speaker].append(each)
        return dict(grouped)


def read_pool(work: Work, listing: str, ages: range | None) -> Pool:
    if not (work.system(BEST) / "test.tsv").exists():
        raise WrongCall(f"{work.root} has no answers to compare with; finish its run first")
    test, answers = work.sets["test"], work.answers(BEST, "test")
    if not (asked := [name for name in (GENDER, AGE) if test.labels.get(name)]):
        raise UserError(f"the test set of {work.root} has neither genders nor ages to guess")
    ages = (ages or _ages_of(work)) if AGE in asked else None
    utts = list(test.speakers) if listing == ALL else _listed(Path(listing).expanduser(), work)
    tests: dict[str, Callable[[str], bool]] = {
        "hold no speech, or are newer than the run": lambda u: answers.statuses.get(u) == OK,
        "lack a label": lambda utt: all(utt in test.labels[name] for name in asked),
        "lie outside --ages": lambda utt: not ages or _is_inside(test, utt, ages),
    }
    for why, is_fit in tests.items():
        if unfit := {utt for utt in utts if not is_fit(utt)}:
            note(f"clips that {why} are left out: {some(unfit)}")
            utts = [utt for utt in utts if utt not in unfit]
    if gone := [path for path in test.of_utterances(set(utts)).files() if not os.path.isfile(path)]:
        raise UserError(f"recordings are missing: {some(gone)}; bring them back")
    rows, facts = answers.rows_of(utts), {}
    for row, utt in enumerate(utts):
        truth = {name: label_text(test.labels[name][utt]) for name in asked}
        own = {name: answer(work.traits[name], rows[name][row]) for name in asked if name in rows}
        gender = str(own[GENDER]) if GENDER in own else None
        age = float(own[AGE]) if AGE in own else None
        facts[utt] = Facts(utt, test.speakers[utt], truth.get(GENDER), truth.get(AGE), gender, age)
    whole_years = AGE not in asked or work.traits[AGE_GROUP].whole_years
    return Pool(facts, {utt: test.clip(utt) for utt in utts}, ages, whole_years)


def _ages_of(work: Work) -> range:
    """The whole corpus's, which says less about the clips than their own would."""
    labels = {age for data in work.sets.values() for age in data.labels.get(AGE, {}).values()}
    bounds = [math.floor(bound) for age in labels for bound in bounds_of(age)]
    return range(min(bounds), max(bounds) + 1)


def _is_inside(test: DataDir, utt: str, ages: range) -> bool:
    return all(math.floor(bound) in ages for bound in bounds_of(test.labels[AGE][utt]))


def _listed(path: Path, work: Work) -> list[str]:
    """A line is an utterance, a recording or a speaker, and nothing else: it may not say `no`."""
    if not path.is_file():
        raise WrongCall(f"--clips {path} is no file; give one with an utterance per line, or {ALL}")
    everyone = joined(list(work.sets.values()))
    named, allowed = _by_name(everyone), set[str]()
    for number, line in read_lines(path):
        entry = _plain(line)
        found = named.get(entry) or named.get(_plain(os.path.abspath(path.parent / line.strip())))
        is_header = not allowed and _HEADER.fullmatch(entry.lower())
        if found:
            allowed.update(found)
        elif entry and entry[0] != "#" and not is_header:
            raise UserError(
                f"{path}, line {number} ({line.strip()[:60]!r}): it names no utterance, speaker or "
                "single recording of this run; list one per line"
            )
    if heard := allowed - work.sets["test"].speakers.keys():
        note(f"clips that are not in the test set are left out: {some(heard)}")
    return sorted(allowed - heard)


def _by_name(data: DataDir) -> dict[str, list[str]]:
    """The utterances of each speaker, of each end of a path that is only one's, and each itself."""
    of_speakers, of_files, files = defaultdict(list), defaultdict(list), defaultdict(set)
    single: dict[str, list[str]] = {}
    for utt, speaker in data.speakers.items():
        of_speakers[_plain(speaker)].append(utt)
        of_files[source := data.clip(utt).source].append(utt)
        lines = utt, f"{utt} {speaker}", f"{utt} {source}"  # also as in utt2spk and wav.scp
        single |= {_plain(line): [utt] for line in lines}
    for source in of_files:
        parts = source.split(os.sep)
        for start in range(len(parts)):
            files[_plain(os.sep.join(parts[start:]))].add(source)
    sure = {name: of_files[min(own)] for name, own in files.items() if len(own) == 1}
    return {**of_speakers, **sure, **single}


def _plain(line: str) -> str:
    return " ".join(re.sub(r'[",;]', " ", line).split())
