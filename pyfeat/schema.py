"""Checked settings, read from YAML, with errors that name the key."""

import difflib
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError

from pyfeat.errors import UserError


class Schema(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


def unless_set(default: Any, **limits: Any) -> Any:
    """A field left out of dumps at its default, so that it does not change steps' fingerprints."""
    return Field(default=default, exclude_if=lambda value: value == default, **limits)


def _split_at_commas(value: object) -> object:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return value


Names = Annotated[list[str], BeforeValidator(_split_at_commas)]


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        content = yaml.safe_load(path.read_bytes()) or {}
    except yaml.YAMLError as error:
        raise UserError(f"{path}: not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(content, dict):
        raise UserError(f"{path}: expected lines of the form 'key: value'")
    return content


def checked[Checked](schema: type[Checked], values: object, source: object) -> Checked:
    try:
        return TypeAdapter(schema).validate_python(values)
    except ValidationError as error:
        # A mistyped key also makes a key missing; the mistyped one is the cause.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    key = ".".join(str(part) for part in fault["loc"] if "[" not in str(part))
    if fault["type"] == "extra_forbidden":
        known = TypeAdapter(schema).json_schema()
        parts = [known, *known.get("$defs", {}).values()]
        names = {name for part in parts for name in part.get("properties", {})}
        raise UserError(f"{source}: unknown key {key}{did_you_mean(str(fault['loc'][-1]), names)}")
    reason = fault["msg"].removeprefix("Value error, ")
    given = "" if isinstance(fault["input"], dict) else f"={fault['input']}"
    raise UserError(f"{source}: {key}{given}: {reason}" if key else f"{source}: {reason}")


def did_you_mean(word: str, known: set[str]) -> str:
    nearest = difflib.get_close_matches(word.lower(), sorted(known), n=1)
    return f"; did you mean {nearest[0]}?" if nearest else ""
