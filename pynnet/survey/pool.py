"""The clips that listeners may hear: those of the test set that the researcher has allowed."""

import math
import os
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pyfeat.audio import Clip
from pyfeat.corpus.datadir import DataDir
from pyfeat.corpus.tables import read_lines
from pyfeat.corpus.traits import AGE, GENDER, bounds_of, label_text
from pyfeat.errors import UserError, WrongCall, some
from pyfeat.frontend.streams import OK
from pyfeat.progress import note
from pynnet.recipe.work import Work
from pynnet.survey.store import Facts
from pynnet.systems.answers import answer
from pynnet.systems.specs import BEST

ALL = "all"
_HEADERS = ("utt", "utterance", "id", "clip", "clips", "path", "file", "speaker")


@dataclass(frozen=True)
class Pool:
    facts: Mapping[str, Facts]
    clips: Mapping[str, Clip]
    asks_gender: bool
    ages: range | None  # that listeners may give, if they are asked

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
    tests = {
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
    return Pool(facts, {utt: test.clip(utt) for utt in utts}, GENDER in asked, ages)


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
    named: dict[str, list[str]] = {}
    everyone = [(data, utt) for data in work.sets.values() for utt in data.speakers]
    for names_of in (_speaker, _recording, _utterance):  # the narrowest wins
        own = defaultdict(list)
        for data, utt in everyone:
            for name in set(names_of(data, utt)):
                own[name].append(utt)
        named |= own
    sources = {utt: data.clip(utt).source for data, utt in everyone}
    allowed: set[str] = set()
    for place, (number, line) in enumerate(read_lines(path)):
        entry = " ".join(line.split()).strip('",; ')
        found = named.get(entry) or named.get(os.path.abspath(path.parent / entry), [])
        if not found and (
            not entry or entry[0] == "#" or (not place and entry.lower() in _HEADERS)
        ):
            continue
        is_shared = len({sources[utt] for utt in found}) > 1 and entry == os.path.basename(
            sources[found[0]]
        )
        if not found or is_shared:
            why = (
                "several recordings have this name"
                if found
                else "it is no utterance, recording or speaker of this run"
            )
            raise UserError(f"{path}, line {number} ({entry[:60]!r}): {why}; list one id per line")
        allowed.update(found)
    if heard := allowed - work.sets["test"].speakers.keys():
        note(f"clips that are not in the test set are left out: {some(heard)}")
    return sorted(allowed - heard)


def _speaker(data: DataDir, utt: str) -> list[str]:
    return [data.speakers[utt]]


def _recording(data: DataDir, utt: str) -> list[str]:
    return [source := data.clip(utt).source, os.path.basename(source)]


def _utterance(data: DataDir, utt: str) -> list[str]:
    return [utt, f"{utt} {data.speakers[utt]}"]  # also as a line of utt2spk
