"""The answers of a work folder's systems and of `best` among them, for one seed."""

from dataclasses import replace
from functools import cached_property

from pynnet.fusion.best import best_estimates, choose_winners, fit_scale
from pynnet.recipe.catalogue import may_be_best, seed_copy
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
        """Among the systems that can answer for any recording."""
        work, specs = self._work, self._work.settings.system
        names = work.settings.candidates or [name for name in specs if may_be_best(name, specs)]
        rivals = {name: found for name, found in self.answers["dev"].items() if name in names}
        return choose_winners(rivals, work.examples("dev", all_utts=True), work.traits)

    @cached_property
    def scales(self) -> dict[str, float]:
        work, dev = self._work, self._work.examples("dev", all_utts=True)
        return {
            trait: fit_scale(work.traits[trait], self.answers["dev"][name].estimates[trait], dev)
            for trait, name in self.winners.items()
        }

    def best(self, part: str) -> Answers:
        by_system = {name: found.estimates for name, found in self.answers[part].items()}
        estimates = best_estimates(by_system, self.winners, self.scales, self._work.traits.values())
        return replace(next(iter(self.answers[part].values())), estimates=estimates)
