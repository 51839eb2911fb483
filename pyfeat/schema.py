"""Checked settings, with errors that name the key."""

import difflib
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, cast

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError

from pyfeat.errors import UserError


class Schema(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


def unless_set(default: Any, **limits: Any) -> Any:
    """A field left out of dumps at its default, so that it does not change steps' fingerprints."""
    return Field(default=default, exclude_if=lambda value: value == default, **limits)


def _as_typed(value: object) -> object:
    return str(value).lower() if isinstance(value, int | float) else value


def _split_at_commas(value: object) -> object:
    if isinstance(value := _as_typed(value), str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return value


Text = Annotated[str, BeforeValidator(_as_typed)]  # an id or a cell, which may look like a number
type Listed[Item] = Annotated[list[Item], BeforeValidator(_split_at_commas)]
Names = Annotated[list[Text], BeforeValidator(_split_at_commas)]


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def checked[Checked](schema: type[Checked], values: object, source: object) -> Checked:
    try:
        return cast("Checked", _adapter(schema).validate_python(values))
    except ValidationError as error:
        # A mistyped key also makes a key missing; the mistyped one is the cause.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    key = ".".join(str(part) for part in fault["loc"] if "[" not in str(part))
    if fault["type"] == "extra_forbidden":
        known = _adapter(schema).json_schema()
        parts = [known, *known.get("$defs", {}).values()]
        names = {name for part in parts for name in part.get("properties", {})}
        word = str(fault["loc"][-1])
        beside = _keys_beside(known, fault["loc"][:-1])
        hint = did_you_mean(word, beside) or did_you_mean(word, names)
        if word in names:
            hint = f"; {word} belongs under another key"
        raise UserError(f"{source}: unknown key {key}{hint}")
    reason = fault["msg"].removeprefix("Value error, ")
    given = "" if isinstance(fault["input"], dict) else f"={fault['input']}"
    raise UserError(f"{source}: {key}{given}: {reason}" if key else f"{source}: {reason}")


def _keys_beside(known: dict[str, Any], path: tuple[int | str, ...]) -> set[str]:
    """Those of the group of settings at `path`, if plain keys lead there."""
    group = known
    for key in path:
        found = group.get("properties", {}).get(key, {})
        name = found.get("anyOf", [found])[0].get("$ref", "").rpartition("/")[2]
        group = known.get("$defs", {}).get(name, {})
    return set(group.get("properties", {}))


def did_you_mean(word: str, known: set[str], likeness: float = 0.6) -> str:
    nearest = difflib.get_close_matches(word.lower()[:200], sorted(known), 1, likeness)
    return f"; did you mean {nearest[0]}?" if nearest else ""
