"""The pages' texts, in a file per language."""

from pathlib import Path
from string import Template

from pyfeat.errors import UserError, some
from pyfeat.schema import did_you_mean
from pyfeat.yaml_files import read_yaml

type Texts = dict[str, str]

FIRST = "en"
_OURS = Path(__file__).parent / "languages"


def read_languages(own: Path) -> dict[str, Texts]:
    """A file in `own` changes texts of one of ours, or adds a language, which needs them all."""
    languages: dict[str, Texts] = {}
    for path in [*sorted(_OURS.glob("*.yaml")), *sorted(own.glob("[!.]*.yaml"))]:
        given = {key: str("" if text is None else text) for key, text in read_yaml(path).items()}
        texts = languages[path.stem] = languages.get(path.stem, {}) | given
        known = (
            languages[FIRST].keys()
            if path.parent == _OURS
            else read_yaml(_OURS / f"{FIRST}.yaml").keys()
        )
        for key in given.keys() - known:
            raise UserError(f"{path}: unknown key {key}{did_you_mean(key, set(known))}")
        if missing := known - texts.keys():
            raise UserError(f"{path} lacks {some(missing)}; see {_OURS / FIRST}.yaml")
    return languages


def filled(texts: Texts, key: str, **values: object) -> str:
    return Template(texts[key]).safe_substitute(values)
