"""Format a normalised schema on one line, in a notation close to TypeScript's."""

import json
from types import EllipsisType
from typing import Any

from agentkit.tools.schema.flattening import FlatSchema, expand_once, flatten_schema
from agentkit.tools.values import format_value, join_names

type _Members = dict[str | EllipsisType | None, str]
"""Formatted members by property name. None is the key of a map's values, and `...` of omitted fields."""

_MAX_FULL_LENGTH = 600  # A longer shape omits the optional fields of nested objects.
_MAX_REPEATED_LENGTH = 200  # Longer common fields are written once, not in each branch of a union.


def format_shape(schema: Any) -> str:
    """Return a shape such as `{"pay": {"card": string} | {"iban": string}, "note"?: string}`."""
    return " | ".join(list_shapes(schema, name_root=True))


def list_shapes(schema: Any, *, name_root: bool = False) -> list[str]:
    """Return one shape for each alternative at the root of `schema`.

    A shared or recursive definition is written once as `Name = shape`; at the root, only with `name_root`.
    """
    shapes = _ShapeFormatter(name_root, omit_optional=False).list_shapes(schema, is_root=True)
    if sum(map(len, shapes)) > _MAX_FULL_LENGTH:
        return _ShapeFormatter(name_root, omit_optional=True).list_shapes(schema, is_root=True)
    return shapes


class _ShapeFormatter:
    def __init__(self, name_root: bool, *, omit_optional: bool) -> None:
        self._name_root, self._omit_optional = name_root, omit_optional
        self._should_expand = expand_once()

    def list_shapes(self, schema: Any, *, is_root: bool = False, is_optional: bool = False) -> list[str]:
        flat = flatten_schema(schema, self._should_expand, drop_null=is_optional)
        return self._list_named_shapes(flat, {}, is_root)

    def _list_named_shapes(self, flat: FlatSchema, inherited: _Members, is_root: bool) -> list[str]:
        shapes = self._list_flat_shapes(flat, inherited, is_root)
        if flat.expanded and (self._name_root or not is_root):
            return [f"{flat.expanded[0].name} = {_group_shapes(shapes)}"]
        return shapes

    def _format_schema(self, schema: Any, *, is_optional: bool = False) -> str:
        return " | ".join(self.list_shapes(schema, is_optional=is_optional))

    def _list_flat_shapes(self, flat: FlatSchema, inherited: _Members, is_root: bool) -> list[str]:
        """`inherited` maps the name of each field of the enclosing schema to its formatted member."""
        keywords = flat.keywords
        if "enum" in keywords:
            return [join_names([format_value(choice) for choice in keywords["enum"]], " | ") or "nothing"]
        members = self._format_members(flat, inherited, is_root)
        operands = [reference.name for reference in flat.collapsed]
        types = keywords.get("type", "object" if members else "array" if "items" in keywords else "any")
        names = [types] if isinstance(types, str) else types
        is_distributed = len(flat.unions) == 1 and len("".join(members.values())) <= _MAX_REPEATED_LENGTH
        unions = []
        for branches in flat.unions:
            shapes = []
            for branch in branches:
                flat_branch = flatten_schema(branch, self._should_expand)
                if "type" in keywords:
                    flat_branch.keywords.setdefault("type", types)
                shapes += self._list_named_shapes(flat_branch, members if is_distributed else {}, is_root)
            unions.append(list(dict.fromkeys(shapes)))
        if is_distributed and not operands and not {"items", "prefixItems"} & keywords.keys():
            return unions[0]
        own = [self._format_type(name, keywords, members) for name in names] or ["nothing"]
        if not operands and not unions:
            return own
        groups = unions if own == ["any"] else [own, *unions]
        return [" & ".join([*operands, *map(_group_shapes, groups)])]

    def _format_members(self, flat: FlatSchema, inherited: _Members, is_root: bool) -> _Members:
        members = dict(inherited)
        for name, schema, is_required in flat.list_properties():
            key = json.dumps(name, ensure_ascii=False)
            if name in inherited and schema is True:  # The branch only makes the field required.
                members[name] = inherited[name].replace(f"{key}?", key, 1) if is_required else inherited[name]
            elif is_required or is_root or not self._omit_optional:
                marker = "" if is_required or inherited.get(name, "").startswith(f"{key}:") else "?"
                members[name] = f"{key}{marker}: {self._format_schema(schema, is_optional=not is_required)}"
            else:
                members[...] = "..."
        values = [
            *flat.keywords.get("patternProperties", {}).values(),
            flat.keywords.get("additionalProperties"),
        ]
        if shapes := [self._format_schema(value) for value in values if value and isinstance(value, dict)]:
            members[None] = f"<key>: {' | '.join(shapes)}"
        return members

    def _format_type(self, name: str, keywords: dict[str, Any], members: _Members) -> str:
        if name == "object" and members:
            return f"{{{', '.join(members.values())}}}"
        if name == "array":
            items = [*keywords.get("prefixItems", ()), *filter(None, [keywords.get("items")])]
            return f"[{', '.join(map(self._format_schema, items))}]" if items else name
        return name


def _group_shapes(shapes: list[str]) -> str:
    return shapes[0] if len(shapes) == 1 else f"({' | '.join(shapes)})"
