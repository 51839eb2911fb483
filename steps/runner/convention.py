"""Kaldi's way to call a launcher, `[options] [JOB=1:N] log command...`, and to configure one."""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from runner.run import Refusal

OWN_OPTIONS = ("config", "grace", "max_jobs_run")  # they need no line in the file


@dataclass(frozen=True)
class Call:
    options: dict[str, str]  # with underscores in their names
    flags: list[str]  # for the scheduler, as they are
    variable: str  # empty for a single job
    tasks: range
    log: str
    command: list[str]

    @classmethod
    def parse(cls, arguments: Sequence[str]) -> "Call":
        words, options, variable, tasks = list(arguments), {}, "", range(1, 2)
        flags: list[str] = []
        while len(words) > 2:
            if span := re.fullmatch(r"(\w+)=(\d+)(?::(\d+))?", words[0]):
                variable, tasks = span[1], range(int(span[2]), int(span[3] or span[2]) + 1)
                del words[0]
            elif words[0].startswith("--"):
                name, equals, value = words.pop(0)[2:].partition("=")
                options[name.replace("-", "_")] = value if equals else words.pop(0)
            elif words[0].startswith("-"):
                count = {"-V": 1, "-pe": 3}.get(words[0], 2)
                flags, words = [*flags, *words[:count]], words[count:]
            else:
                break
        if len(words) < 2 or words[0].startswith("-"):
            raise Refusal("expected [options] [JOB=1:N] log command...")
        if not tasks or not tasks[0]:
            raise Refusal("tasks are numbered from 1, as in JOB=1:4")
        if tasks[1:] and variable not in words[0]:
            raise Refusal(f"the name of the log must hold {variable}, as there are several tasks")
        return cls(options, flags, variable, tasks, words[0], words[1:])

    def log_of(self, task: int) -> Path:
        return Path(self.log.replace(self.variable, str(task)) if self.variable else self.log)

    def shell_line(self) -> str:
        """Bash reads the words again, so that a quoted | or > works."""
        quoted = (
            (f"'{word}'" if '"' in word else f'"{word}"') if re.search(r"\s|^$", word) else word
            for word in self.command
        )
        return " ".join(quoted)


@dataclass(frozen=True)
class Config:
    path: Path
    command: list[str]
    flags: dict[tuple[str, str], str]  # by option and value, which may be *
    defaults: dict[str, str]

    @classmethod
    def read(cls, path: Path) -> "Config":
        command, flags, defaults = "", {}, {}
        for number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1):
            if not (line := line.partition("#")[0].strip()):
                continue
            if found := re.fullmatch(r"command\s+(.+)", line):
                command = found[1]
            elif found := re.fullmatch(r"option\s+([\w-]+)=(\S+)\s*(.*)", line):
                flags[found[1].replace("-", "_"), found[2]] = found[3]
            elif found := re.fullmatch(r"default\s+([\w-]+)=(\S+)", line):
                defaults[found[1].replace("-", "_")] = found[2]
            else:
                raise Refusal(f"{path}, line {number}: expected command, option or default")
        if not command:
            raise Refusal(f"{path} has no line `command`")
        return cls(path, words_of(command, path), flags, defaults)

    def flags_for(self, options: Mapping[str, str]) -> list[str]:
        words = []
        for name, value in options.items():
            text = self.flags.get((name, value), self.flags.get((name, "*")))
            if text is None and name not in OWN_OPTIONS:
                raise Refusal(
                    f"{self.path} does not say what --{name} means; add `option {name}=*`"
                )
            words += [word.replace("$0", value) for word in words_of(text or "", self.path)]
        return words


def words_of(text: str, source: object) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        raise Refusal(f"{source}: the quotes of {text} do not match") from None


def option_in(words: Sequence[str], name: str) -> str | None:
    """The last value that these words give the option."""
    values = re.findall(rf"(?:^| )--{name.replace('-', '[-_]')}[ =](\S+)", " ".join(words))
    return values[-1] if values else None


def unsplittable(word: str) -> str:
    """Quoted without white space, so that it passes any such launcher and then bash unchanged."""
    escaped = re.sub(
        r"[^\w/.+-]",
        lambda odd: "".join(f"\\x{byte:02x}" for byte in odd[0].encode(errors="surrogateescape")),
        word,
    )
    return word if escaped == word else f"$'{escaped}'"
