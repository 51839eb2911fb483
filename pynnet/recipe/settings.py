"""The settings of a run: conf/defaults.yaml, then the recipe's file, then --set."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from pyfeat.channels import parse_channel
from pyfeat.corpus.commonvoice import CommonVoiceSettings
from pyfeat.corpus.traits import AGE_GROUP, MINOR, parse_groups
from pyfeat.encoders.settings import EncoderSettings
from pyfeat.errors import UserError
from pyfeat.frontend.settings import FrontEnd
from pyfeat.frontend.speech_streams import SPEECH_STREAMS, copy_of
from pyfeat.listing.settings import Layout
from pyfeat.schema import Listed, Names, Schema, Text, checked, did_you_mean
from pyfeat.yaml_files import MAX_DEPTH, parse_yaml, read_yaml
from pynnet.recipe.catalogue import Catalogue, Needs, is_for_everyone, needs_of, require_inputs
from pynnet.recipe.conf_files import merged, named_file, require_known
from pynnet.recipe.locations import CONF, IMPORTERS
from pynnet.systems.specs import SystemSpec
from pynnet.systems.stream_names import is_own

RECIPE_FILE = "recipe.yaml"
DEFAULT_FRONTEND, TABLE_IMPORTER = "thesis", "table"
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


def _feature_name(name: str) -> str:
    if not is_own(name):
        raise ValueError("name features by one word that is none of voxage's own streams")
    return name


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
    layout: Layout | None = None
    channel: Annotated[Text, AfterValidator(parse_channel)] | None = None
    leave_out: Names | None = None
    split_by: Annotated[Names, AfterValidator(_column_names)] | None = None
    features: dict[Annotated[str, AfterValidator(_feature_name)], Listed[Path]] | None = None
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
    device: str = Field(pattern=r"^(auto|cpu|cuda(:\d+)?)$")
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
    keys = set(values)
    sections = [key for key, value in values.items() if isinstance(value, dict)]
    if recipe:
        for key, value in read_yaml(recipe / RECIPE_FILE).items():
            values = merged(values, _nested(key, value))
    for key, text in changes.items():
        values = merged(values, _nested(key, typed_value(key, text)))
    if unknown := values.keys() - keys:
        raise UserError(f"settings: unknown key {min(unknown)}{_nearest(min(unknown), keys)}")
    for key in sections:
        if not isinstance(values[key], dict):
            raise UserError(f"settings: {key} is a group of settings; set one, as {key}.NAME=VALUE")
    for section, key in (
        (values, "corpus"),
        (values["ubm"], "kaldi_file"),
        (values["ivector"], "kaldi_file"),
    ):
        if section.get(key) and recipe:  # in a recipe's file, paths start at its folder
            section[key] = recipe / Path(str(section[key])).expanduser()
    if recipe and (own := recipe / str(values["encoder"]["model"])).is_dir():
        values["encoder"]["model"] = str(own)
    presets = read_yaml(CONF / "age_groups.yaml")
    if (groups := str(values["age_groups"]).lower()).isalpha():
        require_known("preset of age_groups", groups, set(presets))
        values["age_groups"] = presets[groups]
    values["corpus"] = corpus or values["corpus"]
    values["importer"] = values["importer"] or importer_for(values["corpus"], values["layout"])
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
    if settings.layout and settings.importer != TABLE_IMPORTER:
        raise UserError(
            f"layout is for tables and file names; remove importer: {settings.importer}"
        )
    if recipe and settings.features:
        own_files = settings.features.items()
        rooted = {name: [recipe / path.expanduser() for path in paths] for name, paths in own_files}
        settings = settings.model_copy(update={"features": rooted})
    require_inputs(specs, settings.features or {})
    for name in settings.candidates or []:
        require_known("candidate", name, set(names))
        if not is_for_everyone(name, specs):
            raise UserError(f"candidates: {name} needs a transcript, or is for some speakers only")
    return settings


def importer_for(corpus: str | Path | None, layout: object = None) -> str:
    """Kaldi's data directories if it looks like those, and otherwise tables and file names."""
    marks = ("wav.scp", "utt2spk", "train/wav.scp", "train/utt2spk", "test/wav.scp", "dev/wav.scp")
    is_kaldi = not corpus or any(Path(corpus, name).exists() for name in marks)
    return "kaldi_dirs" if is_kaldi and not layout else TABLE_IMPORTER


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


def typed_value(key: str, text: str) -> Any:
    """Single values stay text, which the schema converts; YAML would misread some paths."""
    starts = ("[",) if key == "layout.pattern" else ("[", "{")
    return parse_yaml(text, f"--set {key}") if text == "null" or text.startswith(starts) else text


def _nested(key: str, value: object) -> Any:
    """What follows layout.values.TRAIT is one key, as a cell may hold dots."""
    parts = key.split(".", 3 if key.startswith("layout.values.") else -1)
    if len(parts) > MAX_DEPTH:
        raise UserError(f"settings: {key[:60]} is nested deeper than the limit of {MAX_DEPTH}")
    for part in reversed(parts):
        value = {part: value}
    return value


def _nearest(key: str, keys: set[str]) -> str:
    """Also among the keys of groups, as gaussians is of ubm."""
    groups: list[type[Schema]] = [Ubm, Ivector, Split, Layout]
    inner = {name: f"{k.__name__.lower()}.{name}" for k in groups for name in k.model_fields}
    return (
        f"; did you mean {inner[key]}?"
        if key in inner
        else did_you_mean(key, keys | {*inner.values()})
    )
