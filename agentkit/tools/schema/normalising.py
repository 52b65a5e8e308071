"""Rewrite the schemas that people and other programs write as plain JSON Schema 2020-12."""

import graphlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from agentkit.errors import UsageError
from agentkit.tools.schema.keywords import (
    ANNOTATIONS,
    APPLICATORS,
    CANONICAL_TYPES,
    DEFINITION_KEYWORDS,
    IN_PLACE_APPLICATORS,
    MAP_APPLICATORS,
    TYPE_ALIASES,
)
from agentkit.tools.schema.references import Reference, Resolver

# Counted with references expanded, since a few nested ones can stand for billions of checks.
MAX_SCHEMA_NODES = 50_000
MAX_SCHEMA_DEPTH = 64
# A shared definition is inlined only if its copies take at most this many characters. Otherwise each
# level of shared `$defs` would double the size of the schema.
_MAX_INLINED_SIZE = 8000

# A subschema that declares `$schema` would go back to the stock validator, which has no timeouts.
_DROPPED_KEYWORDS = {"$schema", "$id", "$comment", "$anchor", "$dynamicAnchor", "discriminator"}
_DROPPED_KEYWORDS.update(DEFINITION_KEYWORDS)
_UNICODE_ESCAPES = {r"\w": r"\p{Word}", r"\W": r"\P{Word}"}


def normalise_parameters(
    parameters: Mapping[str, Any] | None, *, from_python: bool = False
) -> dict[str, Any]:
    """Return the normalised schema of a tool's arguments, which must be an object."""
    if not isinstance(parameters, Mapping | None):
        raise UsageError("its parameters must be a JSON Schema object")
    schema = normalise_schema(parameters or {}, from_python=from_python)
    if "object" not in schema.get("type", "object"):
        raise UsageError(f"its parameters must have the type object, not {schema['type']}")
    if misplaced := [key for key, value in schema.items() if _is_misplaced_property(schema, key, value)]:
        raise UsageError(f'put {misplaced[0]!r} inside "properties"')
    return {"type": "object", "properties": {}, **schema} | {"type": "object"}


def normalise_schema(source: Mapping[str, Any], *, from_python: bool = False) -> dict[str, Any]:
    """Return a copy with standard keywords, whose size is linear in the size of `source`.

    References remain only to definitions that are recursive, or both shared and large. With `from_python`,
    the schema was generated from type hints: objects are closed by default, and `\\w` is Unicode-aware.
    """
    return _Normaliser(source, from_python).normalise_root()


def _is_misplaced_property(schema: dict[str, Any], key: str, value: Any) -> bool:
    if "properties" in schema or key in APPLICATORS | ANNOTATIONS | {"type", "$defs"}:
        return False
    return "type" in value if isinstance(value, dict) else str(value).lower() in CANONICAL_TYPES


@dataclass(eq=False)
class _Definition:
    """The root schema, or the target of a `$ref`."""

    name: str
    schema: Any = None
    """None while it is being normalised."""
    is_recursive: bool = False
    node_count: int = 0
    depth: int = 0
    size: int = 0
    """Approximate characters of JSON, including inlined definitions."""
    uses: list[tuple[_Definition, dict[str, Any]]] = field(default_factory=list)
    """Each subschema that refers to this definition, with the definition that contains it."""
    in_place_targets: list[_Definition] = field(default_factory=list)


class _Normaliser:
    def __init__(self, root: Mapping[str, Any], from_python: bool) -> None:
        self._root, self._from_python = root, from_python
        self._definitions: dict[int, _Definition] = {}
        self._completed: list[_Definition] = []
        self._stack: list[tuple[_Definition, int]] = []

    def normalise_root(self) -> dict[str, Any]:
        root = self._add_definition(self._root, "root", 0)
        try:
            graphlib.TopologicalSorter({item: item.in_place_targets for item in self._completed}).prepare()
        except graphlib.CycleError as error:
            raise UsageError(f"$ref {error.args[1][0].name!r} refers to itself without end") from None
        retained: dict[str, Any] = {}
        # A definition is inlined only after its own references have been linked.
        for definition in sorted(self._completed, key=lambda item: not item.is_recursive):
            self._link_uses(definition, retained)
        schema = dict(root.schema)
        while "$ref" in schema and isinstance(target := schema["$ref"].target, dict):
            schema = target | {key: value for key, value in schema.items() if key != "$ref"}
        return schema | {"$defs": retained} if retained else schema

    def _link_uses(self, definition: _Definition, retained: dict[str, Any]) -> None:
        """Inline `definition` into each use, or add it to `retained` and refer to it."""
        target = definition.schema
        if definition.is_recursive or definition.size * (len(definition.uses) - 1) > _MAX_INLINED_SIZE:
            name = definition.name
            while name in retained:
                name += f"_{len(retained)}"
            reference = Reference(f"#/$defs/{name}")
            reference.target = retained[name] = target
            target, definition.size = {"$ref": reference}, len(reference)
        for container, schema in definition.uses:
            container.size += definition.size
            if isinstance(target, dict) and schema.keys() <= ANNOTATIONS:
                annotations = dict(schema)
                schema.clear()
                schema.update(target | annotations)
            else:
                schema["allOf"] = [*schema.get("allOf", ()), target]

    @cached_property
    def _resolver(self) -> Resolver:
        return Resolver(self._root)

    def _add_definition(self, source: Any, name: str, depth: int) -> _Definition:
        definition = self._definitions[id(source)] = _Definition(name)
        self._stack.append((definition, depth))
        definition.schema = self._normalise_subschema(source, depth + 1, in_place=True)
        self._stack.pop()
        self._completed.append(definition)
        return definition

    def _add_use(self, source: Mapping[str, Any], schema: dict[str, Any], depth: int, in_place: bool) -> None:
        """Record that `schema` refers to a definition. `_link_uses` completes it."""
        target = self._resolver.resolve_reference(source)
        if (definition := self._definitions.get(id(target))) is None:
            name = re.sub(r"\W", "_", re.split("[/#]", source["$ref"])[-1][:40]) or "node"
            definition = self._add_definition(target, name, depth)
        container = self._stack[-1][0]
        definition.uses.append((container, schema))
        if in_place:
            container.in_place_targets.append(definition)
        if definition.schema is None:
            definition.is_recursive = True
        elif not definition.is_recursive:
            self._count_nodes(definition.node_count, depth + definition.depth)

    def _count_nodes(self, node_count: int, depth: int) -> None:
        container, start_depth = self._stack[-1]
        container.node_count += node_count
        container.depth = max(container.depth, depth - start_depth)
        if container.node_count > MAX_SCHEMA_NODES:
            raise UsageError(f"its schema passes the limit of {MAX_SCHEMA_NODES} subschemas")
        if depth > MAX_SCHEMA_DEPTH:
            raise UsageError(f"its schema passes the limit of {MAX_SCHEMA_DEPTH} levels of nesting")

    def _normalise_subschema(self, source: Any, depth: int, *, in_place: bool) -> Any:
        """`in_place` is true while `source` describes the same value as the enclosing definition."""
        self._count_nodes(1, depth)
        if isinstance(source, bool):
            return source
        if isinstance(source, str) and source.lower() in CANONICAL_TYPES:
            source = {"type": source}
        if not isinstance(source, Mapping):
            raise UsageError(f"{source!r:.60} stands where a schema should")
        schema = _modernise_keywords(source)
        match schema:
            case {"allOf": [dict() as only], **annotations} if annotations.keys() <= ANNOTATIONS:
                schema = self._normalise_subschema(only, depth + 1, in_place=in_place)
                schema.update(annotations)
                self._stack[-1][0].size += len(repr(annotations))
                return schema
        for key, value in schema.items():
            self._stack[-1][0].size += len(str(key)) + (0 if key in APPLICATORS else len(repr(value)))
            if key in APPLICATORS:
                is_in_place = in_place and key in IN_PLACE_APPLICATORS
                schema[key] = self._normalise_applicator(key, value, depth + 1, is_in_place)
        if self._from_python:
            _apply_python_semantics(schema)
        if schema.pop("$ref", None) is not None:
            self._add_use(source, schema, depth, in_place)
        return schema

    def _normalise_applicator(self, keyword: str, value: Any, depth: int, in_place: bool) -> Any:
        if keyword in MAP_APPLICATORS and isinstance(value, Mapping):
            self._stack[-1][0].size += sum(len(str(name)) for name in value)
            return {k: self._normalise_subschema(item, depth, in_place=in_place) for k, item in value.items()}
        if isinstance(value, list):
            return [self._normalise_subschema(item, depth, in_place=in_place) for item in value]
        return self._normalise_subschema(value, depth, in_place=in_place)


def _apply_python_semantics(schema: dict[str, Any]) -> None:
    if "properties" in schema:
        schema.setdefault("additionalProperties", False)
    if isinstance(pattern := schema.get("pattern"), str):
        schema["pattern"] = re.sub(r"\\.", lambda match: _UNICODE_ESCAPES.get(match[0], match[0]), pattern)


def _modernise_keywords(source: Mapping[str, Any]) -> dict[str, Any]:
    """Copy one schema, with the keywords of older drafts, OpenAPI and Python rewritten for 2020-12."""
    schema: dict[str, Any] = {
        key: list(value) if isinstance(value, tuple) else value
        for key, value in source.items()
        if key not in _DROPPED_KEYWORDS and (value is not None or key in ("const", "default"))
    }
    if "$dynamicRef" in schema or "$recursiveRef" in schema:
        raise UsageError("dynamic references are not supported; use $ref")
    if "type" in schema:
        _normalise_types(schema)
    if isinstance(schema.get("items"), list):
        schema["prefixItems"] = schema.pop("items")
        if "additionalItems" in schema:
            schema["items"] = schema.pop("additionalItems")
    for bound, exclusive in ("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum"):
        if isinstance(schema.get(exclusive), bool) and schema.pop(exclusive) and bound in schema:
            schema[exclusive] = schema.pop(bound)
    if isinstance(schema.get("dependencies"), Mapping):
        for name, dependency in schema.pop("dependencies").items():
            key = "dependentRequired" if isinstance(dependency, list) else "dependentSchemas"
            schema[key] = {**schema.get(key, {}), name: dependency}
    if isinstance(schema.get("required"), bool):
        del schema["required"]  # The parent's `required` lists it.
    if isinstance(members := schema.get("properties"), Mapping):
        flagged = [
            k for k, sub in members.items() if isinstance(sub, Mapping) and sub.get("required") is True
        ]
        if flagged:
            schema["required"] = list(dict.fromkeys([*schema.get("required", ()), *flagged]))
    choices = schema.get("enum")
    if schema.get("type") == "array" and isinstance(choices, list) and all(type(c) is str for c in choices):
        # No array equals a string, so these can only be the choices for its items.
        items = schema.get("items")
        schema["items"] = {**(items if isinstance(items, Mapping) else {}), "enum": schema.pop("enum")}
    return schema


def _normalise_types(schema: dict[str, Any]) -> None:
    source = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    # The `ollama` client writes `int | float` as "integer, number".
    names = [name.strip().lower() for entry in source for name in str(entry).split(",")]
    if "any" in names or "" in names or not names:
        del schema["type"]
        return
    if unknown := [name for name in names if name not in CANONICAL_TYPES]:
        raise UsageError(f"{unknown[0]!r:.60} is not a type; use one of {', '.join(TYPE_ALIASES)}")
    if schema.pop("nullable", False) is True:
        names.append("null")
        if isinstance(schema.get("enum"), list) and None not in schema["enum"]:
            schema["enum"] = [*schema["enum"], None]
    names = list(dict.fromkeys(CANONICAL_TYPES[name] for name in names))
    schema["type"] = names[0] if len(names) == 1 else names
