"""Show a tool to a model in a fraction of the tokens of its JSON Schema."""

from collections.abc import Iterator
from typing import Any
from weakref import WeakKeyDictionary

from agentkit.prompting.formats import to_json
from agentkit.tools import Tool
from agentkit.tools.schema.flattening import FlatSchema, expand_once, flatten_schema
from agentkit.tools.schema.shapes import format_shape
from agentkit.tools.values import format_value

_CONSTRAINTS = ("format", "pattern", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
_listings: WeakKeyDictionary[Tool, str] = WeakKeyDictionary()


def list_tool(tool: Tool) -> str:
    if tool not in _listings:
        heading = f"{tool.name}: {' '.join(tool.description.split())}".removesuffix(": ")
        _, lines = _ListingFormatter().format_schema(tool.parameters)
        _listings[tool] = "\n".join([heading, *lines])
    return _listings[tool]


def fields(schema: dict[str, Any]) -> list[tuple[str, dict[str, Any], bool]]:
    """The name and schema of each property, and whether it is required. Required ones come first.

    References are followed only at the root, so a recursive walk over the result always ends.
    """
    flat = flatten_schema(schema, None if "$defs" in schema else lambda reference: False)
    return [(name, plain(member), is_required) for name, member, is_required in flat.list_properties()]


def plain(schema: Any) -> dict[str, Any]:
    """The schema without its null alternative, with `allOf` merged and with `const` as an enum."""
    return flatten_schema(schema, lambda reference: False, drop_null=True).to_schema()


def type_name(schema: dict[str, Any]) -> str:
    return _ListingFormatter().format_schema(schema)[0]


class _ListingFormatter:
    """Writes a shared or recursive definition out once, as `Name = type`, and afterwards only its name."""

    def __init__(self) -> None:
        self._should_expand = expand_once()

    def format_schema(self, schema: Any) -> tuple[str, list[str]]:
        """Return the type of `schema`, and the lines that describe its members."""
        return self._format_flat(self._flatten_schema(schema))

    def _flatten_schema(self, schema: Any) -> FlatSchema:
        return flatten_schema(schema, self._should_expand, drop_null=True)

    def _format_flat(self, flat: FlatSchema) -> tuple[str, list[str]]:
        keywords = flat.keywords
        lines = list(self._format_properties(flat))
        types = keywords.get("type", "object" if lines else "array" if "items" in keywords else "any")
        names = [types] if isinstance(types, str) else list(types)
        if "array" in names or names == ["any"]:
            array_type, item_lines = self._format_items(keywords)
            names = [array_type if name == "array" else name for name in names]
            lines += item_lines
        own_type = " | ".join(map(to_json, keywords["enum"]) if "enum" in keywords else names) or "nothing"
        operands = [reference.name for reference in flat.collapsed]
        for branches in flat.unions:
            union_type, variant_lines = self._format_union(branches)
            lines += variant_lines
            if union_type not in ("any", "object") or own_type == "any":
                operands.append(union_type)
        if not operands or "enum" in keywords or own_type.startswith("["):
            operands.insert(0, own_type)
        lines += self._format_conditionals(flat)
        label = "".join(f"{reference.name} = " for reference in flat.expanded)
        return label + " & ".join(operands), lines

    def _format_properties(self, flat: FlatSchema) -> Iterator[str]:
        dependencies = flat.keywords.get("dependentRequired", {})
        for name, schema, is_required in flat.list_properties():
            yield from self._format_member(name + "?" * (not is_required), schema, is_required)
        for pattern, schema in flat.keywords.get("patternProperties", {}).items():
            yield from self._format_member(f"<key {pattern}>", schema)
        for keyword in ("additionalProperties", "unevaluatedProperties"):
            if isinstance(schema := flat.keywords.get(keyword), dict) and schema:
                yield from self._format_member("<key>", schema)
        for name, required in dependencies.items():
            if required:
                yield f"if {name}: required {', '.join(required)}"

    def _format_member(self, label: str, schema: Any, is_required: bool = True) -> list[str]:
        if schema is False:
            return []
        flat = self._flatten_schema(schema)
        member_type, lines = self._format_flat(flat)
        keywords = flat.keywords
        facts = [member_type, *(f"{key} {keywords[key]}" for key in _CONSTRAINTS if key in keywords)]
        # A null default only repeats that the field is optional.
        if not is_required and keywords.get("default") is not None:
            facts.append(f"default {format_value(keywords['default'])}")
        return [_append_description(f"- {label} ({', '.join(facts)})", flat), *_indent_lines(lines)]

    def _format_items(self, keywords: dict[str, Any]) -> tuple[str, list[str]]:
        types, lines = [], []
        for index, schema in enumerate(keywords.get("prefixItems", ())):
            item_type, item_lines = self.format_schema(schema)
            types.append(item_type)
            lines += [f"[{index}]:", *_indent_lines(item_lines)] if item_lines else []
        for schema in (keywords.get("items"), keywords.get("unevaluatedItems")):
            if isinstance(schema, dict) and schema:
                item_type, item_lines = self.format_schema(schema)
                types.append(item_type)
                lines += item_lines
        if isinstance(keywords.get("contains"), dict):
            lines += self._format_member("<contains>", keywords["contains"])
        return f"[{', '.join(types)}]" if types else "array", lines

    def _format_union(self, branches: list[Any]) -> tuple[str, list[str]]:
        flats = [self._flatten_schema(branch) for branch in branches if branch is not False]
        formatted = [(flat, *self._format_flat(flat)) for flat in flats]
        union_type = " | ".join(dict.fromkeys(branch_type for _, branch_type, _ in formatted))
        variants = [(flat, branch_type, lines) for flat, branch_type, lines in formatted if lines]
        if len(variants) == 1:
            return union_type, variants[0][2]
        lines = []
        for number, (flat, branch_type, members) in enumerate(variants, 1):
            heading = f"variant {number}" + f" ({branch_type})" * (branch_type != "object")
            lines += [
                _append_description(heading, flat) if flat.keywords.get("description") else f"{heading}:"
            ]
            lines += _indent_lines(members)
        return union_type, lines

    def _format_conditionals(self, flat: FlatSchema) -> Iterator[str]:
        for condition, *consequences in flat.conditionals:
            for prefix, schema in zip(("if", "if not"), consequences, strict=True):
                if lines := self.format_schema(schema)[1]:
                    yield f"{prefix} {format_shape(condition)}:"
                    yield from _indent_lines(lines)


def _append_description(line: str, flat: FlatSchema) -> str:
    return f"{line}: {' '.join(str(flat.keywords.get('description', '')).split())}".removesuffix(": ")


def _indent_lines(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]
