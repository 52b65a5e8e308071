"""From any JSON Schema to a constraint: a simplified schema for Ollama, and GBNF for llama.cpp.

Both accept more than the schema does, since engines refuse or ignore its rarer keywords. Every call is
validated against the full schema afterwards.
"""

import json
from dataclasses import replace
from itertools import chain
from typing import Any

from agentkit.tools.schema.flattening import (
    FlatSchema,
    ReferenceFilter,
    expand_once,
    flatten_schema,
    list_property_names,
)
from agentkit.tools.schema.normalising import MAX_SCHEMA_DEPTH

_MAX_NODES = 1000  # Engines compile the grammar for each request.
_MAX_RECURSION = 2
_SCALARS = ("string", "number", "integer", "boolean", "null")
_ANY: dict[str, Any] = {
    "anyOf": [{"type": kind} for kind in (*_SCALARS[:2], *_SCALARS[3:], "array", "object")]
}
_COMMON_RULES = r"""
ws ::= " "?
string ::= "\"" ([^"\\\x00-\x1f] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4}))* "\""
integer ::= "-"? ("0" | [1-9] [0-9]{0,19})
number ::= integer ("." [0-9]{1,20})? ([eE] [-+]? [0-9]{1,3})?
boolean ::= "true" | "false"
null ::= "null"
value ::= string | number | boolean | null | array | object
array ::= "[" (value ("," ws value)*)? "]"
object ::= "{" (string ":" ws value ("," ws string ":" ws value)*)? "}"
"""


def simplify(schema: Any) -> dict[str, Any]:
    """Keep the types, choices and structure of a normalised schema, without references.

    Every node is typed, and required keys come first.
    """
    return _Simplifier().simplify_schema(schema, 0)


class _Simplifier:
    """Expands references and unions within a budget. Beyond it, a node keeps only its type."""

    def __init__(self) -> None:
        self._remaining_nodes = _MAX_NODES
        self._active_targets: list[int] = []

    def simplify_schema(self, schema: Any, depth: int) -> dict[str, Any]:
        flat = flatten_schema(schema, self._make_reference_filter())
        keywords = flat.keywords
        is_truncated = self._remaining_nodes <= 0 or depth > MAX_SCHEMA_DEPTH or bool(flat.collapsed)
        self._remaining_nodes -= 1 + len(keywords.get("enum", ())) // 10
        if keywords.get("enum") and not is_truncated:
            return {"enum": keywords["enum"]}
        types = keywords.get("type", "object" if "properties" in keywords else None)
        self._active_targets += [id(reference.target) for reference in flat.expanded]
        if flat.unions and not is_truncated:
            branches = [self.simplify_schema(branch, depth + 1) for branch in _distribute_union(flat)]
        else:
            names = [types] if isinstance(types, str) else types or []
            branches = [{"type": n} if is_truncated else self._simplify_type(n, flat, depth) for n in names]
        del self._active_targets[len(self._active_targets) - len(flat.expanded) :]
        return branches[0] if len(branches) == 1 else {"anyOf": branches} if branches else _ANY

    def _make_reference_filter(self) -> ReferenceFilter:
        is_first_use = expand_once()
        return lambda reference: (
            self._active_targets.count(id(reference.target)) < _MAX_RECURSION and is_first_use(reference)
        )

    def _simplify_type(self, name: str, flat: FlatSchema, depth: int) -> dict[str, Any]:
        keywords = flat.keywords
        if name == "array" and "items" in keywords and "prefixItems" not in keywords:
            items = self.simplify_schema(keywords["items"], depth + 1)
            return {"type": name, "items": items, "minItems": min(keywords.get("minItems", 0), 1)}
        if name != "object" or "patternProperties" in keywords:
            return {"type": name}
        additional = keywords.get("additionalProperties")
        if not keywords.get("properties") and additional is not False:
            if additional and isinstance(additional, dict):
                return {"type": name, "additionalProperties": self.simplify_schema(additional, depth + 1)}
            return {"type": name}
        required = list(dict.fromkeys(keywords.get("required", ())))
        schemas = dict.fromkeys(required, True) | keywords.get("properties", {})
        # Keys that are required only under a condition must remain possible.
        conditional = list_property_names({"anyOf": [part for group in flat.conditionals for part in group]})
        for key in chain(conditional, *keywords.get("dependentRequired", {}).values()):
            schemas.setdefault(key, True)
        properties = {
            key: self.simplify_schema(schema, depth + 1)
            for key, schema in schemas.items()
            if schema is not False
        }
        return {"type": name, "properties": properties, "required": required, "additionalProperties": False}


def _distribute_union(flat: FlatSchema) -> list[Any]:
    """Return each branch of the first union, combined with the rest of `flat`."""
    first, *others = flat.unions
    common = replace(flat, unions=others).to_schema()
    return [{"allOf": [common, branch]} for branch in first if branch is not False]


def to_gbnf(schema: dict[str, Any]) -> str:
    """The grammar of one JSON value of a simplified schema, on one line."""
    rules: list[str] = []

    def add_rule(body: str) -> str:
        rules.append(f"r{len(rules)} ::= {body}")
        return f"r{len(rules) - 1}"

    def compile_node(node: dict[str, Any]) -> str:
        if "enum" in node:
            return add_rule(" | ".join(map(_format_literal, node["enum"])))
        if "anyOf" in node:
            return add_rule(" | ".join(map(compile_node, node["anyOf"])))
        if "items" in node:
            item = compile_node(node["items"])
            return add_rule(f'"[" ({item} ("," ws {item})*){"" if node.get("minItems") else "?"} "]"')
        if values := node.get("additionalProperties"):
            pair = add_rule(f'string ":" ws {compile_node(values)}')
            return add_rule(f'"{{" ({pair} ("," ws {pair})*)? "}}"')
        if "properties" not in node:
            return str(node["type"])
        pairs = {
            key: add_rule(f'{_format_literal(key)} ":" ws {compile_node(part)}')
            for key, part in node["properties"].items()
        }
        required = ' "," ws '.join(pair for key, pair in pairs.items() if key in node["required"])
        # Built from the end, so that the grammar grows in step with the number of optional keys.
        tail, firsts = '""', ['""']
        for pair in reversed([pair for key, pair in pairs.items() if key not in node["required"]]):
            firsts.append(f"{pair} {tail}")
            tail = add_rule(f'("," ws {pair})? {tail}')
        return add_rule(f'"{{" {required} {tail} "}}"' if required else f'"{{" ({" | ".join(firsts)}) "}}"')

    return f"root ::= {compile_node(schema)}\n" + "\n".join(rules) + _COMMON_RULES


def _format_literal(value: Any) -> str:
    return json.dumps(json.dumps(value, ensure_ascii=False), ensure_ascii=False)
