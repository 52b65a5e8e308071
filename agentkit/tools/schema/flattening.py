"""Merge the `allOf` and `$ref` of a normalised schema, so that code can read one level of it at a time."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from agentkit.tools.schema.references import Reference
from agentkit.tools.values import make_json_key

type ReferenceFilter = Callable[[Reference], bool]

_SEPARATE_KEYWORDS = {"$ref", "$defs", "allOf", "anyOf", "oneOf", "if", "then", "else", "dependentSchemas"}


@dataclass(slots=True)
class FlatSchema:
    """A valid value satisfies `keywords`, one branch of each union, and each conditional that applies."""

    keywords: dict[str, Any] = field(default_factory=dict)
    """Merged keywords, with `const` as an `enum`. An empty `type` or `enum` means that no value is valid."""
    unions: list[list[Any]] = field(default_factory=list)
    conditionals: list[tuple[Any, Any, Any]] = field(default_factory=list)
    """The subschemas of `if`, `then` and `else`. `dependentSchemas` is expressed in the same way."""
    expanded: list[Reference] = field(default_factory=list)
    collapsed: list[Reference] = field(default_factory=list)
    """References whose targets are not merged."""

    def list_properties(self) -> list[tuple[str, Any, bool]]:
        """Return the name and schema of each property, and whether it is required. Required ones lead."""
        required = dict.fromkeys(self.keywords.get("required", ()), True)
        declared = self.keywords.get("properties", {})
        schemas = declared | {name: True for name in required if name not in declared}
        entries = [
            (name, schema, name in required) for name, schema in schemas.items() if schema is not False
        ]
        return sorted(entries, key=lambda entry: not entry[2])

    def to_schema(self) -> dict[str, Any]:
        """Return the equivalent JSON Schema."""
        schema = dict(self.keywords)
        parts: list[dict[str, Any]] = [
            *({"$ref": reference} for reference in self.collapsed),
            *({"anyOf": branches} for branches in self.unions),
            *(dict(zip(("if", "then", "else"), group, strict=True)) for group in self.conditionals),
        ]
        for part in parts:
            if schema.keys().isdisjoint(part):
                schema |= part
            else:
                schema.setdefault("allOf", []).append(part)
        return schema


def expand_once() -> ReferenceFilter:
    """Return a filter that accepts each reference once, which keeps a walk linear in the schema's size."""
    seen: set[int] = set()

    def is_first_use(reference: Reference) -> bool:
        is_first = id(reference.target) not in seen
        seen.add(id(reference.target))
        return is_first

    return is_first_use


def flatten_schema(
    schema: Any, should_expand: ReferenceFilter | None = None, *, drop_null: bool = False
) -> FlatSchema:
    """Merge the top level of `schema`. With `drop_null`, a union of one branch and null is that branch."""
    should_expand = should_expand or expand_once()
    flat, pending = FlatSchema(), [schema]
    while pending:
        part = pending.pop()
        if not isinstance(part, dict):
            if part is False:
                flat.keywords["type"] = []
            continue
        conjuncts = list(part.get("allOf", ()))
        if isinstance(reference := part.get("$ref"), Reference):
            if should_expand(reference):
                flat.expanded.append(reference)
                conjuncts.append(reference.target)
            else:
                flat.collapsed.append(reference)
        for branches in filter(None, (part.get("anyOf"), part.get("oneOf"))):
            remaining = [branch for branch in branches if not drop_null or branch != {"type": "null"}]
            if len(remaining) == 1:
                conjuncts += remaining
            else:
                flat.unions.append(branches)
        if "if" in part:
            flat.conditionals.append((part["if"], part.get("then", True), part.get("else", True)))
        for name, dependent in part.get("dependentSchemas", {}).items():
            flat.conditionals.append(({"required": [name]}, dependent, True))
        for keyword, value in part.items():
            if keyword not in _SEPARATE_KEYWORDS:
                _merge_keyword(
                    flat.keywords, *(("enum", [value]) if keyword == "const" else (keyword, value))
                )
        pending += reversed(conjuncts)
    if drop_null and isinstance(types := flat.keywords.get("type"), list) and len({*types} - {"null"}) == 1:
        flat.keywords["type"] = next(name for name in types if name != "null")
    return flat


def list_property_names(schema: Any) -> list[str]:
    """Return the name of every property that `schema` declares for its own value, in any branch."""
    return list(
        dict.fromkeys(name for flat in list_branches(schema) for name, _, _ in flat.list_properties())
    )


def list_branches(schema: Any) -> list[FlatSchema]:
    """Flatten `schema` and every union branch and conditional subschema that describes the same value."""
    should_expand = expand_once()
    branches = [flatten_schema(schema, should_expand)]
    for flat in branches:  # The list grows as it is read.
        subschemas = [subschema for group in (*flat.unions, *flat.conditionals) for subschema in group]
        branches += [flatten_schema(subschema, should_expand) for subschema in subschemas]
    return branches


def _merge_keyword(keywords: dict[str, Any], keyword: str, value: Any) -> None:
    """Where two values cannot be combined, as with descriptions, the outer schema's is kept."""
    if keyword not in keywords:
        # Containers that later merges extend in place are copied.
        is_extended = keyword in ("properties", "patternProperties", "required", "dependentRequired")
        keywords[keyword] = value.copy() if is_extended else value
        return
    current = keywords[keyword]
    match keyword:
        case "type":
            keywords[keyword] = _intersect_types(current, value)
        case "enum":
            allowed = set(map(make_json_key, value))
            keywords[keyword] = [choice for choice in current if make_json_key(choice) in allowed]
        case "required":
            current += value
        case "dependentRequired":
            current |= {name: [*current.get(name, ()), *names] for name, names in value.items()}
        case "properties" | "patternProperties":
            current |= {
                name: _intersect_schemas(current.get(name, True), item) for name, item in value.items()
            }
        case "items" | "additionalProperties" | "unevaluatedProperties" | "unevaluatedItems" | "contains":
            keywords[keyword] = _intersect_schemas(current, value)
        case "prefixItems":
            shared = map(_intersect_schemas, current, value, strict=False)
            keywords[keyword] = [*shared, *current[len(value) :], *value[len(current) :]]
        case "minimum" | "exclusiveMinimum" | "minItems":
            keywords[keyword] = max(current, value)
        case "maximum" | "exclusiveMaximum" | "maxItems":
            keywords[keyword] = min(current, value)


def _intersect_schemas(left: Any, right: Any) -> Any:
    if left is True or right is False:
        return right
    return left if right is True or left is False else {"allOf": [left, right]}


def _intersect_types(left: str | list[str], right: str | list[str]) -> str | list[str]:
    first, second = ([types] if isinstance(types, str) else types for types in (left, right))
    common = [
        name
        for name in dict.fromkeys([*first, *second])
        if all(name in types or (name == "integer" and "number" in types) for types in (first, second))
    ]
    return common[0] if len(common) == 1 else common
