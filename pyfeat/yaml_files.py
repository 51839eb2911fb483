"""Settings from YAML, as they were typed, and within limits."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import yaml

from pyfeat.errors import UserError

MAX_BYTES, MAX_VALUES, MAX_DEPTH = 10_000_000, 1_000_000, 20


class _Loader(yaml.SafeLoader):
    """YAML would make 8 of the id 010, false of the language no, and 7.1 of the age 7.10."""

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        value = super().construct_object(node, deep)
        is_changed = isinstance(node, yaml.ScalarNode) and str(value).lower() != node.value.lower()
        is_plain = value is None or not (is_changed or node.tag.endswith(":timestamp"))
        return value if is_plain else node.value

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise yaml.MarkedYAMLError(None, None, "a key is no word", key.start_mark)
            if key.value in seen:
                raise yaml.MarkedYAMLError(None, None, f"{key.value} is set twice", key.start_mark)
            seen.add(key.value)
        self.flatten_mapping(node)
        return {key.value: self.construct_object(value, deep) for key, value in node.value}


def read_yaml(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is over the limit of {MAX_BYTES:,} bytes")
    content = parse_yaml(path.read_bytes(), path) or {}
    if not isinstance(content, dict):
        raise UserError(f"{path}: expected lines of the form 'key: value'")
    return content


def parse_yaml(text: str | bytes, source: object) -> Any:
    try:
        loader = _Loader(text)
        if (node := loader.get_single_node()) is None:
            return None
        if next(islice(_nodes(node, 0), MAX_VALUES, None), None):  # aliases multiply
            raise UserError(f"{source} is over the limit of {MAX_VALUES:,} values")
        return loader.construct_document(node)
    except RecursionError:
        raise UserError(f"{source} is nested deeper than the limit of {MAX_DEPTH}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise UserError(
            f"{source}: not valid YAML: {' '.join(str(error).split())}; check its brackets, and "
            "put quotes around a pattern"
        ) from None


def _nodes(node: yaml.Node, depth: int) -> Iterator[yaml.Node]:
    if depth > MAX_DEPTH:
        raise RecursionError
    yield node
    for child in node.value if isinstance(node, yaml.CollectionNode) else ():
        yield from _nodes(child[1] if isinstance(child, tuple) else child, depth + 1)
