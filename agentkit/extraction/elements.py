"""Parse arguments that are written as nested elements, as in `<tags><item>a</item></tags>`."""

from collections.abc import Iterator
from typing import Any

from agentkit.extraction.stream_buffer import ParseError, Parser, StreamBuffer
from agentkit.extraction.syntax import Syntax, TagPatterns
from agentkit.tools.values import MAX_DEPTH, Raw, format_value, json_equal, make_depth_error

type Element = tuple[str, str | list[Element]]
"""A name, with either text or child elements."""
type Schema = dict[str, Any]

_ITEM = "item"


class ElementParser:
    """The markup does not distinguish arrays, objects and empty strings, so the schema does."""

    def __init__(self, source: StreamBuffer, syntax: Syntax, tags: TagPatterns, schema: Schema) -> None:
        self._source, self._syntax, self._tags, self._root = source, syntax, tags, schema

    def parse(self) -> Parser[dict[str, Any]]:
        source = self._source
        arguments: dict[str, Any] = {}
        schemas = self._expand_schemas([self._root])
        while (
            (yield from source.peek_token())
            and not (yield from source.peek(self._syntax.opener))
            and (yield from source.peek(self._tags.opener))
        ):
            key, content = yield from self._parse_element(1)
            value = self._convert(content, _get_member_schemas(schemas, key))
            if not json_equal(arguments.setdefault(key, value), value):
                raise ParseError(f"{format_value(key)} only once")
        if (yield from source.peek_token()) and not (yield from source.peek(self._syntax.boundary)):
            raise ParseError("the next tag")
        return arguments

    def _parse_element(self, depth: int) -> Parser[Element]:
        source, tags = self._source, self._tags
        if depth > MAX_DEPTH:
            raise make_depth_error()
        opener = yield from source.consume(tags.opener)
        assert opener
        key = opener["key"]
        children: list[Element] = []
        while True:
            start = source.offset
            if not (tag := (yield from source.skip_until(tags.stop))):
                raise ParseError(
                    f"a closing tag for {format_value(key)}", truncated=True, resume_offset=start
                )
            text, is_closer = source.get_text(start, source.offset), tag.re is tags.closer.compiled
            is_mixed = (children or not is_closer) and text.strip()
            is_damaged = tags.fragment and tags.fragment.compiled.search(text)
            if is_mixed or is_damaged or (is_closer and tag["key"] != key):
                raise ParseError(f"a closing tag for {format_value(key)}")
            if is_closer:
                source.index += len(tag[0])
                return key, children or text
            children.append((yield from self._parse_element(depth + 1)))

    def _convert(self, content: str | list[Element], schemas: list[Any]) -> Any:
        schemas = self._expand_schemas(schemas)
        types = {name for schema in schemas for name in _get_types(schema)}
        if isinstance(content, str):
            if content.strip() or "string" in types or types.isdisjoint(("array", "object")):
                return Raw(content)
            content = []
        if all(key == _ITEM for key, _ in content) and ("array" in types or "object" not in types):
            return [
                self._convert(item, _get_item_schemas(schemas, index))
                for index, (_, item) in enumerate(content)
            ]
        members: dict[str, list[Any]] = {}
        for key, item in content:
            members.setdefault(key, []).append(self._convert(item, _get_member_schemas(schemas, key)))
        return {key: values if len(values) > 1 else values[0] for key, values in members.items()}

    def _expand_schemas(self, schemas: list[Any]) -> list[Schema]:
        """Return `schemas` with every schema that they reference or combine."""
        expanded: dict[int, Schema] = {}
        pending = list(schemas)
        while pending:
            if isinstance(schema := pending.pop(), dict) and id(schema) not in expanded:
                expanded[id(schema)] = schema
                if "$ref" in schema:
                    pending.append(self._root["$defs"][schema["$ref"].rpartition("/")[2]])
                for keyword in ("allOf", "anyOf", "oneOf"):
                    pending += schema.get(keyword, ())
        return list(expanded.values())


def _get_types(schema: Schema) -> Iterator[str]:
    types = schema.get("type", ["object"] if "properties" in schema else [])
    yield from [types] if isinstance(types, str) else types


def _get_member_schemas(schemas: list[Schema], key: str) -> list[Any]:
    return [schema.get("properties", {}).get(key, schema.get("additionalProperties")) for schema in schemas]


def _get_item_schemas(schemas: list[Schema], index: int) -> list[Any]:
    return [
        prefix[index] if index < len(prefix := schema.get("prefixItems", ())) else schema.get("items")
        for schema in schemas
    ]
