import json
import re

from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from agentkit import Call, Toolbox, extract, testing
from agentkit.tools.values import json_equal
from tests.extraction.helpers import TOOLBOX, dump_calls, extract_streamed

ANYTHING = {"name": "store", "parameters": {"properties": {"value": {}, "input": {"type": "string"}}}}
TREE = {
    "name": "plant",
    "parameters": {
        "properties": {
            "day": {"type": "string", "format": "date"},
            "size": {"anyOf": [{"type": "integer", "multipleOf": 5}, {"type": "null"}]},
            "at": {"type": "array", "prefixItems": [{"type": "number"}, {"type": "boolean"}]},
            "labels": {"type": "object"},
            "branches": {"type": "array", "items": {"$ref": "#"}},
        }
    },
}
TOOLS = Toolbox([*TOOLBOX, ANYTHING, TREE])
STRICT = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text('a1 "\\\n,:}]“”/#<'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('a "\\,:}'), inner, max_size=3),
    max_leaves=8,
)
quick = settings(
    max_examples=150, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)


@quick
@given(testing.replies(TOOLS), st.data())
def test_valid_calls_and_preceding_prose_round_trip(sample, data):
    reply = testing.check_reply(sample.text, TOOLS, data.draw(testing.cuts(sample.text)))
    assert (reply.calls, reply.corrections) == (sample.calls, [])
    assert reply.text.split() == " ".join(sample.prose).split()


@quick
@given(testing.replies(TOOLS, damage=testing.DAMAGE), st.data())
def test_damage_never_changes_a_call(sample, data):
    reply = testing.check_reply(sample.text, TOOLS, data.draw(testing.cuts(sample.text)))
    assert reply.corrections or reply.calls == sample.calls


@quick
@given(testing.mangled(TOOLS), st.data())
def test_chunking_and_truncation_preserve_the_result(text, data):
    testing.check_reply(text, TOOLS, data.draw(testing.cuts(text)))


@settings(quick, max_examples=25)
@given(testing.replies(TOOLS) | testing.replies(TOOLS, damage=testing.DAMAGE))
def test_truncation_at_any_offset_gives_no_other_call(sample):
    testing.check_reply(sample.text, TOOLS, range(len(sample.text) + 1))


@quick
@given(STRICT, st.sampled_from([None, 0, 100]), st.booleans())
def test_strict_json_is_untouched_even_one_character_at_a_time(value, indent, ascii_only):
    call = {"name": "store", "arguments": {"value": value}}
    reply = extract_streamed(
        f"<tool-call>{json.dumps(call, indent=indent, ensure_ascii=ascii_only)}</tool-call>", 1, TOOLS
    )
    assert json_equal(dump_calls(reply), [call])
    assert reply.calls[0].repairs == ()


@quick
@given(st.text("ab <>[]{}()\"'`~:,.=\n\\/#*") | st.text())
def test_text_without_markers_or_tool_names_is_unchanged(text):
    reply = extract(text, TOOLS)
    assert reply.corrections or reply.text == text.removeprefix("\ufeff")
    assert not reply.calls


FIELDS = {
    "title": {"type": "string"},
    "body": {"type": "string"},
    "labels": {"type": "array", "items": {"type": "string"}},
}
NOTE_TOOLS = Toolbox(
    [{"name": name, "parameters": {"properties": FIELDS}} for name in ("add_note", "send_note")]
)
SENTINEL = re.compile(r"Z\d+Z")
NOISE = ['"', "'", '"', "'", " ", " ", "a", "9", ",", ", ", ":", "=", "\n", "#", "()", "{x}", "[1]", "”"]
# Quotes, whole tags, and the single characters of tags and separators.
MARKUP_PIECES = [re.compile(piece) for piece in (r"[\"']", r"<[^<>]*>", r"[<>/=|,\]})]", r"[a-z_]")]


@st.composite
def damaged_replies(draw):
    """Replies in which each string has its own sentinel, nothing is escaped, and markup may be missing."""
    sentinels = (f"Z{index}Z" for index in range(100))
    calls = [
        Call(
            name,
            {key: [next(sentinels), next(sentinels)] if key == "labels" else next(sentinels) for key in keys},
        )
        for name, keys in draw(
            st.lists(
                st.tuples(
                    st.sampled_from(["add_note", "send_note"]),
                    st.lists(st.sampled_from(list(FIELDS)), min_size=1, unique=True),
                ),
                min_size=1,
                max_size=2,
            )
        )
    ]
    dialect = draw(st.sampled_from(testing.DIALECTS))
    damage = draw(st.sampled_from([(), (), ("single_quotes",), ("unquoted_keys",), ("missing_comma",)]))
    text = "\n".join(testing.write(call, dialect, damage) for call in calls)
    if dialect == "python":
        text = text.replace("]\n[", ", ")
    if draw(st.booleans()) and (pieces := list(draw(st.sampled_from(MARKUP_PIECES)).finditer(text))):
        piece = draw(st.sampled_from(pieces))
        text = text[: piece.start()] + text[piece.end() :]
    # If one value opens a bracket and a later one closes it, the text between them is valid as one value.
    unmatched = draw(st.sampled_from(["([{", ")]}"]))
    noise = st.lists(st.sampled_from([*NOISE, *unmatched]), max_size=3).map("".join)
    return SENTINEL.sub(lambda sentinel: draw(noise) + sentinel[0] + draw(noise), text), dialect


def iterate_strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from iterate_strings(item)


@settings(quick, max_examples=500)
@given(damaged_replies())
def test_no_repair_moves_an_argument_or_call_into_another(sample):
    text, dialect = sample
    # Python's triple quotes are valid syntax, like strict JSON, so nothing between them is repaired.
    assume(dialect not in ("python", "tool-code") or not re.search("'''|\"\"\"", text))
    reply = extract(text, NOTE_TOOLS)
    for call in [] if reply.corrections else reply.calls:
        for value in iterate_strings(call.arguments):
            assert len(SENTINEL.findall(value)) <= 1, (text, dialect, call, call.repairs)


def test_string_after_a_missing_comma_does_not_absorb_the_next_call():
    first = "<tool_call>{'name': 'add_note', 'arguments': {'labels': [''\n\"a' ', 'b']}}</tool_call>"
    second = "<tool_call>{'name': 'send_note', 'arguments': {'title': 'c \"}', 'body': 'd'}}</tool_call>"
    reply = extract(f"{first}\n{second}", NOTE_TOOLS)
    assert reply.corrections
    assert "send_note" not in repr([call.arguments for call in reply.calls])
