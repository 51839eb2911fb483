"""The settings of a run: conf/defaults.yaml, then the recipe's file, then --set."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import AfterValidator, Field, model_validator

from pyfeat.corpus.traits import AGE_GROUP, MINOR, parse_groups
from pyfeat.errors import UserError
from pyfeat.frontend.settings import FrontEnd
from pyfeat.schema import Names, Schema, checked, did_you_mean, read_yaml
from pynnet.recipe.locations import CONF, IMPORTERS
from pynnet.systems.specs import BASELINE, BEST, SystemSpec

RECIPE_FILE = "recipe.yaml"
DEFAULT_FRONTEND = "thesis"
MAX_GAUSSIANS = 16384
MAX_DIM = 4096

_COLUMNS = {"utt", "speaker", "status", "path", "model", "reason", AGE_GROUP, MINOR}


def _trait_names(names: list[str]) -> list[str]:
    if not names or any(name in _COLUMNS or not name.isidentifier() for name in names):
        raise ValueError(f"name traits by single words, none of {', '.join(sorted(_COLUMNS))}")
    return names


class Split(Schema):
    test: float = Field(gt=0, lt=1)
    dev: float = Field(ge=0, lt=1)
    seed: int = Field(ge=0)


class Ubm(Schema):
    gaussians: int | None = Field(ge=1, le=MAX_GAUSSIANS)
    covariance: Literal["diag", "full"]
    kaldi_file: Path | None


class Ivector(Schema):
    dim: int | None = Field(ge=1, le=MAX_DIM)
    passes: int = Field(ge=1)
    kaldi_file: Path | None


class Settings(Schema):
    corpus: Path | None
    importer: str
    download_url: str | None
    synthetic: bool
    traits: Annotated[Names, AfterValidator(_trait_names)]
    age_groups: Annotated[Names, AfterValidator(lambda groups: list(parse_groups(groups)))]
    max_unreadable: float = Field(ge=0, le=1)
    split: Split
    frontend: FrontEnd
    ubm: Ubm
    ivector: Ivector
    systems: list[str]
    system: dict[str, SystemSpec]
    device: str = Field(pattern=r"^(cpu|cuda(:\d+)?)$")
    seed: int = Field(ge=0)

    @model_validator(mode="after")
    def _extractor_has_its_ubm(self) -> Self:
        if self.ivector.kaldi_file and not self.ubm.kaldi_file:
            raise ValueError("an extractor works only with its own UBM; set ubm.kaldi_file too")
        return self


def resolve_settings(
    recipe: Path | None, corpus: str | None, changes: Mapping[str, str]
) -> Settings:
    values: dict[str, Any] = {"corpus": None, **read_yaml(CONF / "defaults.yaml")}
    sections = [key for key, value in values.items() if isinstance(value, dict)]
    if recipe:
        values = _merged(values, read_yaml(recipe / RECIPE_FILE))
    for key, text in changes.items():
        values = _merged(values, _nested(key, text))
    for key in sections:
        if not isinstance(values[key], dict):
            raise UserError(f"settings: {key} is a group of settings; set one, as {key}.NAME=VALUE")
    for section, key in (
        (values, "corpus"),
        (values["ubm"], "kaldi_file"),
        (values["ivector"], "kaldi_file"),
    ):
        if section[key] and recipe:  # in a recipe's file, paths start at its folder
            section[key] = recipe / Path(str(section[key])).expanduser()
    values["corpus"] = corpus or values["corpus"]
    _named_file("importer", str(values["importer"]), [IMPORTERS], ".py")
    values["frontend"] = _frontend(values["frontend"], bool(values["ubm"]["kaldi_file"]))
    values["system"] = _systems(values["systems"], values["system"], recipe)
    values["systems"] = list(values["system"])
    return checked(Settings, values, "settings")


def frontend_values(preset: str) -> dict[str, Any]:
    names = DEFAULT_FRONTEND, preset
    base, own = (_named_file("frontend.preset", name, [CONF / "frontends"]) for name in names)
    return read_yaml(base) | read_yaml(own)


def _frontend(changes: dict[str, Any], imported_ubm: bool) -> dict[str, Any]:
    preset = changes.pop("preset")
    if imported_ubm and not preset:
        raise UserError(
            "Kaldi's model files do not record their front end; name it with --set "
            "frontend.preset=kaldi, and set any frontend keys that differed in their training"
        )
    return frontend_values(str(preset or DEFAULT_FRONTEND)) | changes


def _systems(wanted: object, changes: Mapping[str, Any], recipe: Path | None) -> dict[str, Any]:
    """The chosen systems' files, changed as asked. A recipe's systems/ folder comes first."""
    folders = [recipe / "systems"] if recipe else []
    folders.append(CONF / "systems")
    names = [BASELINE]
    for name in checked(Names, wanted, "systems"):
        names += sorted(_files(folders, ".yaml")) if name == "all" else [name]
    files = {
        name: _named_file("system", name, folders) for name in (*names, *changes) if name != BEST
    }
    return {
        name: _merged(read_yaml(files[name]), changes.get(name, {}))
        for name in names
        if name != BEST
    }


def _files(folders: list[Path], suffix: str) -> dict[str, Path]:
    return {path.stem: path for folder in folders[::-1] for path in folder.glob(f"*{suffix}")}


def _named_file(what: str, name: str, folders: list[Path], suffix: str = ".yaml") -> Path:
    files = _files(folders, suffix)
    if name not in files:
        hint = did_you_mean(name, set(files)) or f"; there are {', '.join(sorted(files))}"
        raise UserError(f"unknown {what} {name}{hint}")
    return files[name]


def _merged(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: _merged(base.get(key), value) for key, value in changes.items()}


def _nested(key: str, text: str) -> Any:
    """Single values stay text, which the schema converts; YAML would misread some paths."""
    try:
        value = yaml.safe_load(text) if text == "null" or text.startswith(("[", "{")) else text
    except yaml.YAMLError:
        raise UserError(f"--set {key}={text}: brackets or quotes do not match") from None
    for part in reversed(key.split(".")):
        value = {part: value}
    return value
