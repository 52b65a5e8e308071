"""Hypothesis strategies, for fuzzing your own tools and the extraction of their calls."""

import itertools
import json
import math
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import regex
from hypothesis import assume
from hypothesis import strategies as st

from agentkit.extraction import Extractor, Reply, extract
from agentkit.extraction.serialization import DAMAGE, TEMPLATES, format_raw_value, write
from agentkit.messages import Call, Finish
from agentkit.tools import Toolbox
from agentkit.tools.values import Raw, json_equal

__all__ = ["DAMAGE", "DIALECTS", "Sample", "calls", "check_reply", "cuts", "mangled", "replies", "write"]

DIALECTS = tuple(TEMPLATES)

_SYNTAX = [*"{}[]()<>\"'`“”’\\,:=#\n\r\t ", "//", "/*", "*/", "```", '"}', '", "', "...", "null", "1e999"]
_MARKERS = ["<tool-call>", "</tool-call>", "<think>", "</think>", "TOOL_RESULT:", "\nObservation:"]
_MARKERS += ["[TOOL_CALLS]", "</parameter>", "</function>", '<|"|>', "<|end|>", "\nAction: "]
_TEXT = st.lists(st.text(max_size=8) | st.sampled_from(_SYNTAX + _MARKERS), max_size=5).map("".join)
_PROSE = st.sampled_from(
    ["", "Let me check.", "If a < b, see [1] and {x}.", "Use `<tool-call>` here.", "好的。"]
)
_FORMATS: dict[str, st.SearchStrategy[str]] = {
    "date": st.dates().map(str),
    "date-time": st.datetimes().map(lambda moment: moment.isoformat() + "Z"),
    "time": st.times().map(str),
    "email": st.from_regex(r"[a-z]{1,8}@example\.com", fullmatch=True),
    "uuid": st.uuids().map(str),
    "ipv4": st.ip_addresses(v=4).map(str),
    "ipv6": st.ip_addresses(v=6).map(str),
}
_PATTERN_TOKEN = regex.compile(r"(?P<property>\\[pP]\{[^}]++\})|\\.|[\[\]]")
_SAMPLE_CHARACTERS = "".join(map(chr, range(0x20, 0xD800)))
_CLASS_SIZE = 100
_SCALARS = ("string", "integer", "number", "boolean", "null")
_MAX_OPTIONAL_DEPTH = 4  # Below this depth, recursive schemas get only what they require.


@dataclass(frozen=True)
class Sample:
    """A reply, with the calls and prose that extraction is expected to give."""

    text: str
    calls: list[Call]
    prose: list[str]
    dialect: str
    damage: frozenset[str]


def calls(tools: Toolbox | Iterable[Any]) -> st.SearchStrategy[Call]:
    """Valid calls, whose strings are rich in quotes, brackets and markers."""
    toolbox = Toolbox(tools)
    drawn = st.one_of(
        [
            st.builds(Call, st.just(tool.name), _build_values(tool.parameters, tool.parameters, 0))
            for tool in toolbox
        ]
    )
    return drawn.filter(lambda call: toolbox.check(call.name, call.arguments) == call)


def replies(
    tools: Toolbox | Iterable[Any], *, dialects: Sequence[str] = DIALECTS, damage: Collection[str] = ()
) -> st.SearchStrategy[Sample]:
    """Replies with one to three calls amid prose. Up to three kinds of `damage` are applied."""
    toolbox = Toolbox(tools)
    call_lists = st.lists(calls(toolbox), min_size=1, max_size=3)
    damage_sets = (
        st.frozensets(st.sampled_from(sorted(damage)), min_size=1, max_size=3)
        if damage
        else st.just(frozenset[str]())
    )

    @st.composite
    def draw_sample(draw: st.DrawFn) -> Sample:
        expected_calls, applied_damage = draw(call_lists), draw(damage_sets)
        usable_dialects = [
            name for name in dialects if all(_can_write(call, name, toolbox) for call in expected_calls)
        ]
        assume(usable_dialects)
        dialect, before, after = draw(st.sampled_from(usable_dialects)), draw(_PROSE), draw(_PROSE)
        lines = [before, *(write(call, dialect, applied_damage) for call in expected_calls), after]
        return Sample(
            "\n".join(filter(None, lines)),
            expected_calls,
            [before] if before else [],
            dialect,
            applied_damage,
        )

    return draw_sample()


def mangled(tools: Toolbox | Iterable[Any]) -> st.SearchStrategy[str]:
    """Replies with random deletions, and insertions of syntax and markers. They have no expected result."""
    edits = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 6), _TEXT), min_size=1, max_size=4)

    def apply_edits(sample: Sample, changes: list[tuple[float, int, str]]) -> str:
        text = sample.text
        for fraction, removed, inserted in changes:
            index = int(fraction * len(text))
            text = text[:index] + inserted + text[index + removed :]
        return text

    toolbox = Toolbox(tools)
    return st.builds(apply_edits, replies(toolbox) | replies(toolbox, damage=DAMAGE), edits)


def cuts(text: str) -> st.SearchStrategy[list[int]]:
    """Sorted offsets at which to split `text` into chunks."""
    return st.lists(st.integers(0, len(text)), max_size=8).map(sorted)


def check_reply(text: str, toolbox: Toolbox, places: Sequence[int] = (), **options: Any) -> Reply:
    """Raise AssertionError unless the invariants hold for `text`, split at the offsets `places`."""
    unchunked = extract(text, toolbox, **options)
    for call in unchunked.calls:
        _assert_property(toolbox.check(call.name, call.arguments) == call, "a call does not validate", call)
        json.dumps(call.arguments, allow_nan=False, ensure_ascii=False).encode()
    finish: Finish
    for finish in ("stop", "length"):
        extractor, offsets = Extractor(toolbox, **options), [0, *sorted(places), len(text)]
        events = [e for start, end in itertools.pairwise(offsets) for e in extractor.feed(text[start:end])]
        streamed = Reply.from_events(events + extractor.close(finish))
        expected = unchunked if finish == "stop" else extract(text, toolbox, finish=finish, **options)
        _assert_property(streamed == expected, "chunking changed the reply", streamed, expected)
        repairs = [[call.repairs for call in reply.calls] for reply in (streamed, expected)]
        _assert_property(repairs[0] == repairs[1], "chunking changed the repairs", *repairs)
    # A bare end of reasoning, or a limit, cancels the calls before it.
    if not unchunked.reasoning and all(correction.kind != "limit" for correction in unchunked.corrections):
        for offset in places:
            early = extract(text[:offset], toolbox, finish="length", **options).calls
            _assert_property(
                early == unchunked.calls[: len(early)],
                f"a cut at {offset} gave other calls",
                early,
                unchunked.calls,
            )
    return unchunked


def _assert_property(condition: bool, failure: str, *values: object) -> None:
    if not condition:
        raise AssertionError("\n".join([failure, *map(repr, values)]))


def _can_write(call: Call, dialect: str, toolbox: Toolbox) -> bool:
    """Raw text has no escapes and no types, and Python's keywords are identifiers."""
    template, arguments = TEMPLATES[dialect], call.arguments
    if "KEYWORDS" in template:
        return all(key.isidentifier() for key in arguments)
    if "TOKENS" in template:
        return '<|\\"|>' not in json.dumps(arguments)
    if "TAGS" not in template:
        return True
    texts = {key: Raw(format_raw_value(value)) for key, value in arguments.items()}
    typed = toolbox.check(call.name, texts)
    return (
        isinstance(typed, Call)
        and json_equal(typed.arguments, arguments)
        and all(key.isidentifier() and not text.endswith("\r") for key, text in texts.items())
        and not any("</parameter>" in text for text in texts.values())
    )


def _build_values(schema: Any, root: dict[str, Any], depth: int) -> st.SearchStrategy[Any]:
    """Values that mostly fit a normalised schema. `calls` filters out those that break a rarer keyword."""
    if not isinstance(schema, dict):
        return _build_values({}, root, depth) if schema else st.nothing()
    if "$ref" in schema:
        return st.deferred(
            lambda: _build_values(root["$defs"][schema["$ref"].rpartition("/")[2]], root, depth)
        )
    if "const" in schema or "enum" in schema:
        return st.sampled_from(schema.get("enum", [schema.get("const")]))
    rest = {key: value for key, value in schema.items() if key not in ("allOf", "anyOf", "oneOf")}
    if parts := schema.get("allOf"):
        return _build_values(
            rest | {k: v for part in parts if isinstance(part, dict) for k, v in part.items()}, root, depth
        )
    if (branches := schema.get("anyOf") or schema.get("oneOf")) and "properties" not in schema:
        return st.one_of(
            [_build_values(rest | b if isinstance(b, dict) else b, root, depth) for b in branches]
        )
    types = schema.get("type", "object" if "properties" in schema else _SCALARS)
    return st.one_of(
        [
            _build_typed_values(name, schema, root, depth)
            for name in ([types] if isinstance(types, str) else types)
        ]
    )


def _build_typed_values(
    name: str, schema: dict[str, Any], root: dict[str, Any], depth: int
) -> st.SearchStrategy[Any]:
    if name == "object":
        members = {
            key: _build_values(sub, root, depth + 1) for key, sub in schema.get("properties", {}).items()
        }
        required = {key: members.pop(key, _TEXT) for key in schema.get("required", ())}
        if not required and not members and schema.get("additionalProperties", depth > 0):
            other = _build_values(schema.get("additionalProperties", {}), root, depth + 1)
            return st.dictionaries(st.text(min_size=1, max_size=6), other, max_size=2)
        return st.fixed_dictionaries(required, optional=members if depth < _MAX_OPTIONAL_DEPTH else {})
    if name == "array":
        if "prefixItems" in schema:
            return st.tuples(*(_build_values(sub, root, depth + 1) for sub in schema["prefixItems"])).map(
                list
            )
        min_size = schema.get("minItems", 0)
        max_size = min(schema.get("maxItems", math.inf), min_size + 3 * (depth < _MAX_OPTIONAL_DEPTH))
        unique = json.dumps if schema.get("uniqueItems") else None
        return st.lists(
            _build_values(schema.get("items", {}), root, depth + 1),
            min_size=min_size,
            max_size=max_size,
            unique_by=unique,
        )
    if name == "string":
        if "pattern" in schema:
            pattern = _expand_unicode_properties(schema["pattern"])
            return st.from_regex(pattern, fullmatch=True, alphabet=st.characters(codec="utf-8"))
        sized = _TEXT.map(lambda text: text.ljust(schema.get("minLength", 0), "x")[: schema.get("maxLength")])
        return _FORMATS.get(schema.get("format", ""), sized)
    if name in ("integer", "number"):
        return _build_numbers(schema, is_integer=name == "integer")
    return st.booleans() if name == "boolean" else st.none()


def _expand_unicode_properties(pattern: str) -> str:
    """Replace each `\\p{...}` with some of its characters, since Hypothesis parses patterns with `re`."""
    in_class = False

    def expand_token(token: regex.Match[str]) -> str:
        nonlocal in_class
        if not token["property"]:
            in_class = token[0] == "[" or (in_class and token[0] != "]")
            return token[0]
        characters = re.escape("".join(regex.findall(token[0], _SAMPLE_CHARACTERS)[:_CLASS_SIZE]))
        return characters if in_class else f"[{characters}]"

    return _PATTERN_TOKEN.sub(expand_token, pattern)


def _build_numbers(schema: dict[str, Any], *, is_integer: bool) -> st.SearchStrategy[Any]:
    low = schema.get("minimum", schema.get("exclusiveMinimum"))
    high = schema.get("maximum", schema.get("exclusiveMaximum"))
    if not is_integer and "multipleOf" not in schema:
        return st.floats(low, high, allow_nan=False, allow_infinity=False)
    step = schema.get("multipleOf", 1)
    first, last = (
        None if low is None else math.ceil(low / step),
        None if high is None else math.floor(high / step),
    )
    return st.integers(first, last).map(lambda count: round(count * step, 10))
