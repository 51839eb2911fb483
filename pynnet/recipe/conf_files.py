"""Finding files of settings by name, and laying one's values over another's."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pyfeat.errors import UserError
from pyfeat.schema import did_you_mean


def files_by_name(folders: Sequence[Path], suffix: str = ".yaml") -> dict[str, Path]:
    """An earlier folder's file hides a later one's."""
    paths = (path for folder in folders[::-1] for path in folder.glob(f"[!.]*{suffix}"))
    return dict(sorted({path.stem: path for path in paths}.items()))


def named_file(what: str, name: str, folders: Sequence[Path], suffix: str = ".yaml") -> Path:
    files = files_by_name(folders, suffix)
    require_known(what, name, set(files))
    return files[name]


def require_known(what: str, name: str, known: set[str]) -> None:
    if name not in known:
        hint = did_you_mean(name, known) or f"; there are {', '.join(sorted(known))}"
        raise UserError(f"unknown {what} {name}{hint}")


def merged(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: merged(base.get(key), value) for key, value in changes.items()}
