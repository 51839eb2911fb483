"""The pages' texts, in a file per language."""

from collections.abc import Sequence
from pathlib import Path
from string import Template

from pyfeat.errors import UserError, some
from pyfeat.progress import note
from pyfeat.schema import did_you_mean
from pyfeat.yaml_files import read_yaml
from pynnet.recipe.conf_files import require_known

type Texts = dict[str, str]

FIRST = "en"
_OURS = Path(__file__).parent / "languages"
_CONSENT = {"privacy", "consent"}


def read_languages(own: Path, wanted: Sequence[str] = ()) -> dict[str, Texts]:
    """A file in `own` changes texts of one of ours, or adds a language, which needs them all."""
    languages = {path.stem: _read(path) for path in sorted(_OURS.glob("*.yaml"))}
    known, changed = set(languages[FIRST]), {}
    for path in sorted(own.glob("[!.]*[!~]")):
        if path.suffix.lower() not in (".yaml", ".yml"):
            raise UserError(f"{path} would not be read; name it by its language's code, as en.yaml")
        given = changed[code := path.stem.lower()] = _read(path)
        for key in given.keys() - known:
            raise UserError(f"{path}: unknown key {key}{did_you_mean(key, known)}")
        languages[code] = languages.get(code, {}) | given
        if missing := known - languages[code].keys():
            raise UserError(f"{path} lacks {some(missing)}; see {_OURS / FIRST}.yaml")
    for code in wanted:
        require_known("language", code, set(languages))
    offered = {code: languages[code] for code in wanted or languages}
    with_own = {code for code in offered if changed.get(code, {}).keys() & _CONSENT}
    if with_own and (stock := offered.keys() - with_own):
        note(f"{some(stock)} still has voxage's own consent text; change them, or see --languages")
    return offered


def _read(path: Path) -> Texts:
    return {key: str("" if text is None else text) for key, text in read_yaml(path).items()}


def filled(texts: Texts, key: str, **values: object) -> str:
    return Template(texts[key]).safe_substitute(values)
