"""What a corpus holds, for its owner to check before anything is trained."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import soundfile

from pyfeat.audio import MAX_OVERSHOOT_SECONDS, UNKNOWN_LENGTH
from pyfeat.corpus.datadir import DataDir, LeftOut
from pyfeat.corpus.sets import units_of
from pyfeat.corpus.traits import Trait, bounds_of, with_derived
from pyfeat.sound_files import is_cut_short, open_file

MAX_CLASSES_SHOWN = 12


@dataclass
class Lengths:
    """From the recordings' headers. Those that are piped or need ffmpeg are not measured."""

    seconds: float = 0
    unmeasured: int = 0
    missing: list[LeftOut] = field(default_factory=list)
    cut_short: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, data: DataDir) -> "Lengths":
        found = cls()
        by_source = {
            source: None if source.endswith("|") else found._measure(source)
            for source in dict.fromkeys(data.recordings.values())
        }
        for recording, start, end, _ in map(data.segment, data.speakers):
            length = by_source[source := data.recordings[recording]]
            if length and max(start, end - MAX_OVERSHOOT_SECONDS) > length:
                found.missing.append(
                    LeftOut(source, "a part lies past its end; times are in seconds")
                )
                continue
            last = length if end < 0 else end
            found.unmeasured += last is None
            found.seconds += max((last or 0) - start, 0)
        return found

    def facts(self) -> dict[str, str]:
        unmeasured = {"utterances of unknown length": str(self.unmeasured)}
        return {"hours": f"{self.seconds / 3600:.2f}", **(unmeasured if self.unmeasured else {})}

    def _measure(self, path: str) -> float | None:
        try:
            with open_file(path) as sound:
                self.cut_short += [path] * is_cut_short(sound)
                is_known = 0 < sound.frames < UNKNOWN_LENGTH
                return float(sound.frames / sound.samplerate) if is_known else None
        except (soundfile.LibsndfileError, ValueError):
            return None
        except OSError as error:
            self.missing.append(LeftOut(path, error.strerror or "cannot be opened"))
            return 0


def sizes(data: DataDir) -> dict[str, str]:
    return {
        **({"groups by split_by": str(len(units_of(data)))} if data.units else {}),
        "speakers": str(len(set(data.speakers.values()))),
        "utterances": str(len(data.speakers)),
    }


def make_up(data: DataDir, traits: Mapping[str, Trait]) -> dict[str, str]:
    """The speakers of each class, and the range of each number."""
    facts = {}
    for name, labels in with_derived(data.labels, traits).items():
        counts = data.speakers_by_label(labels)
        if not (classes := traits[name].classes):
            bounds = [bound for label in counts for bound in bounds_of(label)]
            facts[name] = f"{min(bounds):.3g} to {max(bounds):.3g}" if bounds else ""
        elif len(classes) > MAX_CLASSES_SHOWN:
            facts[f"classes of {name}"] = str(len(counts))
        else:
            facts |= {f"speakers: {name} {k}": str(counts[k]) for k in classes}
    return facts


def side_by_side(facts: Mapping[str, Mapping[str, str]]) -> list[list[str]]:
    """A column per set."""
    names = dict.fromkeys(name for column in facts.values() for name in column)
    return [["", *facts], *([k, *(column.get(k, "") for column in facts.values())] for k in names)]


def by_reason(left_out: list[LeftOut]) -> list[str]:
    examples = {each.why: each.what for each in reversed(left_out)}
    counts = Counter(each.why for each in left_out).most_common(5)
    return [f"{count}, such as {examples[why]}: {why}" for why, count in counts]
