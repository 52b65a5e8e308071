"""Parse arguments that are written as raw text between tags."""

from collections.abc import Collection
from typing import Any

import regex

from agentkit.extraction.literals import parse_declared_json
from agentkit.extraction.stream_buffer import Match, ParseError, Parser, Pattern, StreamBuffer
from agentkit.extraction.syntax import Syntax, TagPatterns, parse_attributes
from agentkit.tools.values import Raw, format_value, json_equal

_FRAME = regex.compile(r"\A\r?\n|\r?\n\Z")
_AFTER_INTENDED_CLOSER = regex.compile(r"[ \t]*+[\r\n<]")
_GARBLED_CLOSER = regex.compile(r"<[/|]|>\s*+\Z")
_CDATA_START = Pattern(r"\s{0,64}+<!\[CDATA\[")
_CDATA_END = Pattern(r"\]\]>")
_SPLIT_CDATA_END = "]]]]><![CDATA[>"  # XML's way to write `]]>` inside a section.
_JSON_TYPES = ("object", "array", "integer", "number", "boolean", "null")
_MAX_WRAPPERS = 3
_KEY_DISTANCE = 24  # Characters between the remnant of a tag and the key that it held.


class TagParser:
    """These values have no escapes, so a closing tag counts only if the call's structure continues."""

    def __init__(self, source: StreamBuffer, syntax: Syntax, tags: TagPatterns, repairs: list[str]) -> None:
        self._source, self._syntax, self._tags, self._repairs = source, syntax, tags, repairs
        self._keys_in_values: set[str] = set()
        self._contains_call = False

    def parse(self, parameter_names: Collection[str]) -> Parser[dict[str, Any]]:
        """Parse consecutive arguments, and refuse a value that has absorbed another argument."""
        source = self._source
        arguments: dict[str, Any] = {}
        texts = []
        while (yield from source.peek_token()) and (opener := (yield from self._consume_opener())):
            key, declared_type = _parse_declaration(opener)
            if not key:
                raise ParseError("an argument name in each tag")
            self._contains_call = False
            if self._tags.cdata and declared_type is None and (yield from source.consume(_CDATA_START)):
                value = text = yield from self._parse_cdata()
            else:
                text = yield from self._parse_text()
                value = self._convert(_FRAME.sub("", text) if self._tags.framed else text, declared_type)
            if not json_equal(arguments.setdefault(key, value), value):
                raise ParseError(f"{format_value(key)} only once")
            if not self._contains_call:
                texts.append(text)
        if absorbed := self._keys_in_values - arguments.keys():
            raise ParseError(f"a closing tag before {format_value(min(absorbed))}")
        missing = [name for name in parameter_names if name not in arguments]
        for text in texts:
            self._reject_damaged_tag(text, missing)
        return arguments

    def _consume_opener(self) -> Parser[Match | None]:
        if tags := (yield from self._syntax.find_tags(self._source, self._tags)):
            self._tags = tags
            return (yield from self._source.consume(tags.opener))
        return None

    def _convert(self, text: str, declared_type: str | None) -> Any:
        """Apply the type that the tag declares. A `Raw` value is left for the schema to type."""
        if declared_type == "string":
            return text
        if declared_type is None:
            return Raw(text)
        return parse_declared_json(text, self._repairs)

    def _parse_cdata(self) -> Parser[str]:
        source, start = self._source, self._source.offset
        while (yield from source.skip_until(_CDATA_END)):
            end = source.offset
            source.index += len("]]>")
            if (yield from source.peek_token()) and (yield from source.consume(self._tags.closer)):
                text = source.get_text(start, end)
                for tag in self._tags.opener.compiled.finditer(text):
                    if _CDATA_START.compiled.match(text, tag.end()):
                        raise ParseError("]]> before the next tag")  # This section was never closed.
                return text.replace(_SPLIT_CDATA_END, "]]>")
        raise ParseError("]]>", truncated=True, resume_offset=start)

    def _parse_text(self) -> Parser[str]:
        source, start, tags = self._source, self._source.offset, self._tags
        contains_closer = False
        depth = 0  # Of arguments in a call that the value itself contains.
        unclosed_end = None  # Where the value ends if it has no closing tag of its own.
        while stop := (yield from source.skip_until(tags.stop)):
            end, length = source.offset, len(stop[0])
            if stop.re is tags.closer.compiled:
                source.index += length
                if depth:
                    depth -= 1
                elif (yield from self._is_at_structure()):
                    return source.get_text(start, end)
                elif not self._contains_call and _AFTER_INTENDED_CLOSER.match(
                    source.get_text(end + length, source.offset + 1)
                ):
                    raise ParseError("the next tag")  # The closer is genuine, and what follows is garbled.
                contains_closer = True
            elif opener := (yield from source.peek(tags.opener)):
                if unclosed_end is not None:
                    break
                if self._contains_call:
                    depth += 1
                elif tags.framed and source.text[source.index - 1] == "\n" and not contains_closer:
                    unclosed_end = end
                    break
                else:
                    self._keys_in_values.add(_parse_declaration(opener)[0])
            elif (yield from source.peek(self._syntax.opener)):
                self._contains_call = True
            elif (
                unclosed_end is None
                and not (self._contains_call or contains_closer)
                and (yield from self._is_at_call_end())
            ):
                unclosed_end = end
            source.seek(end + length)
        if unclosed_end is None or _GARBLED_CLOSER.search(source.get_text(start, unclosed_end)[-40:]):
            raise ParseError("closing tag", truncated=True, resume_offset=start)
        source.rewind(unclosed_end)
        if stop and not tags.framed:
            # Without a line break at its end, nothing shows that the value is complete.
            raise ParseError("closing tag")
        self._repairs.append("missing_close")
        return source.get_text(start, unclosed_end)

    def _is_at_structure(self) -> Parser[bool]:
        source = self._source
        at_end = not (source.skip_whitespace() or (yield from source.peek_token()))
        return at_end or bool((yield from source.peek(self._syntax.tag_or_boundary)))

    def _is_at_call_end(self) -> Parser[bool]:
        """Whether the next closers lead to the end of the reply, or to another call."""
        source = self._source
        for _ in range(_MAX_WRAPPERS + 1):
            if not (yield from source.consume(self._syntax.closer)):
                break
            if not (yield from source.peek_token()) or (yield from source.peek(self._syntax.opener)):
                return True
        return False

    def _reject_damaged_tag(self, text: str, missing: list[str]) -> None:
        """Raise ParseError if `text` has the remnant of a tag that held one of the `missing` parameters."""
        if not missing:
            return
        for name in missing:
            if f"\n<{name}>\n" in text and f"</{name}>" not in text:
                raise ParseError(f"complete tags around {format_value(name)}")
        for fragment in self._tags.fragment.compiled.finditer(text) if self._tags.fragment else ():
            if fragment.lastgroup == "certain":
                raise ParseError("complete tags around each argument")
            for name in missing:
                distance = _KEY_DISTANCE + len(name)
                if name in text[max(fragment.start() - distance, 0) : fragment.end() + distance]:
                    raise ParseError(f"complete tags around {format_value(name)}")


def _parse_declaration(opener: Match) -> tuple[str, str | None]:
    """Return the argument's name, and "string", "json" or None for the type that the tag declares."""
    groups = opener.groupdict()
    attributes = dict(parse_attributes(groups.get("attributes") or ""))
    key = (groups.get("key") or "").strip() or attributes.get("name", attributes.get("key", ""))
    type_name = (groups.get("type") or attributes.get("type", "")).strip()
    if attributes.get("string") == "true" or type_name == "string":
        return key, "string"
    return key, "json" if attributes.get("string") == "false" or type_name in _JSON_TYPES else None
