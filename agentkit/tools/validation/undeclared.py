"""Find undeclared keys that were probably meant for a declared property.

JSON Schema allows undeclared keys by default, so a call with `dryrun` would run without its `dry_run`.
"""

import itertools
import re
from collections.abc import Callable, Iterator
from typing import Any

from agentkit.messages import Correction
from agentkit.tools.schema.flattening import list_branches
from agentkit.tools.validation.corrections import explain_unknown_key, find_nearest_name, get_similarity
from agentkit.tools.validation.patterns import get_remaining_time, matches_pattern

_MIN_TYPO_SIMILARITY = 0.7


class _Declarations:
    """What several subschemas, in any of their branches, declare about the members of one value."""

    def __init__(self, schemas: list[Any]) -> None:
        self.properties: dict[str, list[Any]] = {}
        self.patterns: dict[str, list[Any]] = {}
        self.additional: list[Any] = []
        self.items: list[Any] = []
        for branch in list_branches({"anyOf": schemas}):
            keywords = branch.keywords
            for name, schema, _ in branch.list_properties():
                self.properties.setdefault(name, []).append(schema)
            dependencies = keywords.get("dependentRequired", {})
            for name in itertools.chain(dependencies, *dependencies.values()):
                self.properties.setdefault(name, [True])
            for pattern, schema in keywords.get("patternProperties", {}).items():
                self.patterns.setdefault(pattern, []).append(schema)
            additional = keywords.get("additionalProperties", keywords.get("unevaluatedProperties", False))
            self.additional += [] if additional is False else [additional]
            self.items += [*keywords.get("prefixItems", ()), keywords.get("items", False)]

    def list_member_schemas(self, name: str) -> list[Any]:
        matched = [
            item for key, items in self.patterns.items() if matches_pattern(key, name) for item in items
        ]
        return self.properties.get(name, []) + matched


class UndeclaredKeyChecker:
    def __init__(self, schema: dict[str, Any], is_valid: Callable[[Any, Any], bool], *, closed: bool) -> None:
        self._root = _Declarations([schema])
        self._is_valid, self._closed = is_valid, closed

    def list_corrections(self, arguments: Any, tool: str, limit: int) -> list[Correction]:
        return list(itertools.islice(self._check_value(arguments, self._root, (), tool), limit))

    def _check_value(
        self, value: Any, declared: _Declarations, path: tuple[str | int, ...], tool: str
    ) -> Iterator[Correction]:
        if isinstance(value, list):
            containers = [(index, item) for index, item in enumerate(value) if isinstance(item, dict | list)]
            if containers and any(declared.items):
                item_declarations = _Declarations(declared.items)
                for index, item in containers:
                    yield from self._check_value(item, item_declarations, (*path, index), tool)
        elif isinstance(value, dict):
            omitted = {name: schemas for name, schemas in declared.properties.items() if name not in value}
            for name, member in value.items():
                if not (schemas := declared.list_member_schemas(name)):
                    is_open = bool(declared.additional)
                    intended = self._find_intended_key(
                        name, member, omitted, is_open=is_open, is_root=not path
                    )
                    if intended or (self._closed and not path and not is_open):
                        yield explain_unknown_key(tool, (*path, name), declared.properties, intended)
                        continue
                if isinstance(member, dict | list) and (schemas := schemas or declared.additional):
                    yield from self._check_value(member, _Declarations(schemas), (*path, name), tool)

    def _find_intended_key(
        self, name: str, value: Any, omitted: dict[str, list[Any]], *, is_open: bool, is_root: bool
    ) -> str | None:
        """Return the omitted property that the undeclared `name` may stand for."""
        if not omitted:
            return None
        get_remaining_time()
        folded = _fold_name(name)
        if exact := next((key for key in omitted if folded and _fold_name(key) == folded), None):
            return exact
        if is_open:  # The schema asks for other keys, so only a difference in spelling counts.
            return None
        if (nearest := find_nearest_name(name, omitted)) and get_similarity(
            name, nearest
        ) >= _MIN_TYPO_SIMILARITY:
            return nearest
        # A synonym or a translation, such as `simulate` for `dry_run`, shows only in its value.
        accepting = [
            key for key in omitted if is_root and any(self._is_valid(value, s) for s in omitted[key])
        ]
        return find_nearest_name(name, accepting) or next(iter(accepting), None)


def _fold_name(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()
