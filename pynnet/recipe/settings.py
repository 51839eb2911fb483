"""The settings of a run: conf/defaults.yaml, then the recipe's file, then --set."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import AfterValidator, Field, model_validator

from pyfeat.corpus.commonvoice import CommonVoiceSettings
from pyfeat.corpus.traits import AGE_GROUP, MINOR, parse_groups
from pyfeat.encoders.settings import EncoderSettings
from pyfeat.errors import UserError
from pyfeat.frontend.settings import FrontEnd
from pyfeat.frontend.speech_streams import SPEECH_STREAMS, copy_of
from pyfeat.schema import Names, Schema, checked, read_yaml
from pynnet.recipe.catalogue import Catalogue, Needs, is_for_everyone, needs_of
from pynnet.recipe.conf_files import merged, named_file, require_known
from pynnet.recipe.locations import CONF, IMPORTERS
from pynnet.systems.specs import SystemSpec

RECIPE_FILE = "recipe.yaml"
DEFAULT_FRONTEND = "thesis"
MAX_GAUSSIANS = 16384
MAX_DIM = 4096
MAX_FOLDS = 100
MAX_SEEDS = 100

_COLUMNS = {"utt", "speaker", "status", "path", "model", "reason", AGE_GROUP, MINOR}


def _trait_names(names: list[str]) -> list[str]:
    if not names or any(name in _COLUMNS or not name.isidentifier() for name in names):
        raise ValueError(f"name traits by single words, none of {', '.join(sorted(_COLUMNS))}")
    return names


def _column_names(names: list[str]) -> list[str]:
    if not all(name.isidentifier() for name in names):
        raise ValueError("name each column by one word, as in spk2NAME or utt2NAME")
    return names


def _fold_count(folds: int) -> int:
    if folds == 1:
        raise ValueError("give 2 or more folds, or 0 for none")
    return folds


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


class Report(Schema):
    by: Annotated[Names, AfterValidator(_column_names)]


class Seeds(Schema):
    seeds: int = Field(ge=1, le=MAX_SEEDS)


class Settings(Seeds):
    corpus: Path | None
    importer: str
    download_url: str | None
    commonvoice: CommonVoiceSettings | None = None
    synthetic: bool
    traits: Annotated[Names, AfterValidator(_trait_names)]
    age_groups: Annotated[Names, AfterValidator(lambda groups: list(parse_groups(groups)))]
    max_unreadable: float = Field(ge=0, le=1)
    split: Split
    frontend: FrontEnd
    ubm: Ubm
    ivector: Ivector
    encoder: EncoderSettings = EncoderSettings(model="openai/whisper-base", depth=6)
    streams: list[str] = []  # noqa: RUF012 (those of excerpts that the systems read)
    candidates: Names | None = None
    systems: list[str]
    system: dict[str, SystemSpec]  # also the copies for further seeds
    needs: dict[str, Needs]
    folds: Annotated[int, Field(ge=0, le=MAX_FOLDS), AfterValidator(_fold_count)]
    report: Report
    card: str | None = None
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
        values = merged(values, read_yaml(recipe / RECIPE_FILE))
    for key, text in changes.items():
        values = merged(values, _nested(key, text))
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
    if recipe and (own := recipe / str(values["encoder"]["model"])).is_dir():
        values["encoder"]["model"] = str(own)
    presets = read_yaml(CONF / "age_groups.yaml")
    if (groups := str(values["age_groups"]).lower()).isalpha():
        require_known("preset of age_groups", groups, set(presets))
        values["age_groups"] = presets[groups]
    values["corpus"] = corpus or values["corpus"]
    named_file("importer", str(values["importer"]), [IMPORTERS], ".py")
    values["frontend"] = _frontend(values["frontend"], bool(values["ubm"]["kaldi_file"]))
    folders = [*([recipe / "systems"] if recipe else []), CONF / "systems"]
    seeds = checked(Seeds, {"seeds": values["seeds"]}, "settings").seeds
    specs = Catalogue(folders, values["system"]).choose(values["systems"], seeds)
    names = [name for name, spec in specs.items() if not spec.seed_offset]
    read = {stream for spec in specs.values() for stream in spec.training_streams}
    streams = sorted(stream for stream in read if copy_of(stream)[0] in SPEECH_STREAMS)
    values |= {"system": specs, "systems": names, "needs": needs_of(specs), "streams": streams}
    settings = checked(Settings, values, "settings")
    for name in settings.candidates or []:
        require_known("candidate", name, set(names))
        if not is_for_everyone(name, specs):
            raise UserError(f"candidates: {name} needs a transcript, or is for some speakers only")
    return settings


def frontend_values(preset: str) -> dict[str, Any]:
    names = DEFAULT_FRONTEND, preset
    base, own = (named_file("frontend.preset", name, [CONF / "frontends"]) for name in names)
    return read_yaml(base) | read_yaml(own)


def _frontend(changes: dict[str, Any], imported_ubm: bool) -> dict[str, Any]:
    preset = changes.pop("preset")
    if imported_ubm and not preset:
        raise UserError(
            "Kaldi's model files do not record their front end; name it with --set "
            "frontend.preset=kaldi, and set any frontend keys that differed in their training"
        )
    return frontend_values(str(preset or DEFAULT_FRONTEND)) | changes


def _nested(key: str, text: str) -> Any:
    """Single values stay text, which the schema converts; YAML would misread some paths."""
    try:
        value = yaml.safe_load(text) if text == "null" or text.startswith(("[", "{")) else text
    except yaml.YAMLError:
        raise UserError(f"--set {key}={text}: brackets or quotes do not match") from None
    for part in reversed(key.split(".")):
        value = {part: value}
    return value
