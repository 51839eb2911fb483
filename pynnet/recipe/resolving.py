"""A run's settings from conf/defaults.yaml, then the recipe's file, then --set."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pyfeat.errors import UserError
from pyfeat.frontend.speech_streams import SPEECH_STREAMS, copy_of
from pyfeat.listing.settings import Layout
from pyfeat.schema import Schema, checked, did_you_mean
from pyfeat.yaml_files import MAX_DEPTH, parse_yaml, read_yaml
from pynnet.recipe.catalogue import Catalogue, is_for_everyone, needs_of, require_inputs
from pynnet.recipe.conf_files import merged, named_file, require_known
from pynnet.recipe.locations import CONF, IMPORTERS
from pynnet.recipe.settings import Ivector, Seeds, Settings, Split, Ubm

RECIPE_FILE = "recipe.yaml"

DEFAULT_FRONTEND, TABLE_IMPORTER = "thesis", "table"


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
