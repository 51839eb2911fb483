"""The answers of a work folder's systems and of `best` among them, for one seed."""

from functools import cached_property

from pynnet.fusion.best import choose_winners, winning_answers
from pynnet.recipe.catalogue import seed_copy
from pynnet.recipe.work import Work
from pynnet.systems.answers import Answers

PARTS = ("dev", "test")


class Outcomes:
    def __init__(self, work: Work, seed_number: int = 1) -> None:
        self._work = work
        copies = {name: seed_copy(name, seed_number) for name in work.trained_systems()}
        folders = {k: copy if copy in work.settings.system else k for k, copy in copies.items()}
        self.answers = {
            part: {name: work.answers(folder, part) for name, folder in folders.items()}
            for part in PARTS
        }

    @cached_property
    def winners(self) -> dict[str, str]:
        """Systems that are meant for some speakers only do not compete."""
        work = self._work
        on_dev = self.answers["dev"].items()
        rivals = {name: found for name, found in on_dev if not work.settings.system[name].speakers}
        return choose_winners(rivals, work.examples("dev", all_utts=True), work.traits)

    def best(self, part: str) -> Answers:
        return winning_answers(self.winners, self.answers[part], self._work.traits)
