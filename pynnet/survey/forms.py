"""What listeners send, checked. A field that is wrong is named, so that the page can say so."""

from collections.abc import Collection, Mapping

from pynnet.survey.store import Background

GENDERS, OTHER = ("f", "m"), "other"
LISTENER_AGES, CHILDREN = range(1, 121), range(31)
MAX_TEXT = 100


class Form:
    def __init__(self, values: Mapping[str, str]) -> None:
        self.values = values
        self.wrong: list[str] = []

    def choice(self, name: str, choices: Collection[str]) -> str:
        value = self.values.get(name, "")
        self.wrong += [name] * (value not in choices)
        return value

    def number(self, name: str, allowed: range) -> int:
        text = self.values.get(name, "").strip()
        number = int(text) if text.isdecimal() and len(text) < 9 else -1
        self.wrong += [name] * (number not in allowed)
        return number

    def text(self, name: str, is_required: bool = False) -> str:
        words = " ".join(self.values.get(name, "").split())
        self.wrong += [name] * (len(words) > MAX_TEXT or (is_required and not words))
        return "".join(filter(str.isprintable, words))

    def background(self, language: str, languages: Mapping[str, str]) -> Background:
        """`languages` has their own names, by code."""
        gender, age = self.choice("gender", (*GENDERS, OTHER)), self.number("age", LISTENER_AGES)
        if (tongue := self.choice("tongue", (*languages, OTHER))) == OTHER:
            tongue = self.text("other_tongue", is_required=True)
            tongue = {v.lower(): code for code, v in languages.items()}.get(tongue.lower(), tongue)
        children, their_ages = self.number("children", CHILDREN), self.text("children_ages")
        self.choice("consent", ["yes"])
        return Background(language, gender, age, tongue, children, their_ages)
