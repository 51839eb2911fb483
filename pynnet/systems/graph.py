"""The order of systems that read each other's answers."""

from collections.abc import Callable, Iterable

from pyfeat.errors import UserError


def with_sources(names: Iterable[str], sources: Callable[[str], Iterable[str]]) -> list[str]:
    """These systems in their order, each preceded by all that it reads."""
    ordered: dict[str, None] = {}

    def visit(name: str, readers: list[str]) -> None:
        if name in readers:
            raise UserError(f"systems read each other in a circle: {' > '.join([*readers, name])}")
        if name not in ordered:
            for source in sources(name):
                visit(source, [*readers, name])
            ordered[name] = None

    for name in names:
        visit(name, [])
    return list(ordered)
