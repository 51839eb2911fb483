"""Columns from file names, by a pattern such as {speaker}-{gender}-{age}-*.wav."""

import re
from collections.abc import Sequence

from pyfeat.errors import UserError
from pyfeat.listing.columns import Column, Sheet

MAX_WILDCARDS = 12
_TOKEN = re.compile(r"(\{[^{}/]*\}|\*\*/|\*|\?)")
_WILDCARDS = {"**/": "(?:[^/]+/)*", "*": "[^/]*", "?": "[^/]"}


def fields_of(paths: Sequence[str], patterns: Sequence[str]) -> tuple[Sheet, list[bool]]:
    """A row per path from the first pattern that fits its end, and whether any does."""
    expressions = list(map(_expression, patterns))
    matches = [next(filter(None, (e.search(path) for e in expressions)), None) for path in paths]
    rows = [match.groupdict() if match else {} for match in matches]
    names = dict.fromkeys(name for each in expressions for name in each.groupindex)
    places = [(path, 0) for path in paths]
    columns = [Column(name, [row.get(name, "") for row in rows], places) for name in names]
    return Sheet("file names", columns, places), list(map(bool, matches))


def _expression(pattern: str) -> re.Pattern[str]:
    tokens, parts, seen = _TOKEN.split(pattern.replace("\\", "/").lstrip("/")), [], set()
    if len(tokens) > 2 * MAX_WILDCARDS + 1:
        raise UserError(f"layout.pattern is over the limit of {MAX_WILDCARDS} fields and wildcards")
    for token in tokens:
        name = token[1:-1].strip().lower()
        if token in _WILDCARDS:
            parts.append(_WILDCARDS[token])
        elif _TOKEN.fullmatch(token) and name.isidentifier():
            parts.append(f"(?P={name})" if name in seen else f"(?P<{name}>[^/]+?)")
            seen.add(name)
        elif "{" in token or "}" in token:
            raise UserError(f"layout.pattern={pattern}: a field is one word in braces: {{speaker}}")
        else:
            parts.append(re.escape(token))
    return re.compile(rf"(?:^|/){''.join(parts)}\Z", re.IGNORECASE)
