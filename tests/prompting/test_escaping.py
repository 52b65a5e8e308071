"""Escaping is reversible and minimal."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentkit.extraction import extract
from agentkit.prompting.escaping import Escaper, StreamRestorer

ZWSP = "\u200b"
CONTROL_TOKENS = ("<s>", "</s>", "]~b]", "[e~[", "TOOL_RESULT:", "@@x")
BUILT_IN_MARKERS = ("<|im_end|>", "<tool-call>", "</tool_call>", "</think>", "[INST]", "<<SYS>>", "<turn|>")
ESCAPER = Escaper(CONTROL_TOKENS, ("User:",))
FRAGMENTS = [
    fragment
    for marker in (*CONTROL_TOKENS, *BUILT_IN_MARKERS, "User:")
    for fragment in (marker, marker[0], marker[1:], marker[:2], marker[2:], marker[:-1])
]
TEXT_CHUNKS = st.lists(
    st.sampled_from(FRAGMENTS) | st.sampled_from([ZWSP, "\n", " "]) | st.text(max_size=3), max_size=30
)


def restore_in_chunks(text, chunk_size):
    restorer = StreamRestorer(ESCAPER)
    chunks = [text[index : index + chunk_size] for index in range(0, len(text), chunk_size)]
    return "".join(map(restorer.feed, chunks)) + restorer.close()


@settings(max_examples=400, derandomize=True, database=None, deadline=None)
@given(TEXT_CHUNKS.map("".join), st.integers(1, 12))
def test_text_survives_escaping_and_restoring(text, chunk_size):
    escaped = ESCAPER.escape(text)
    assert not any(marker in f"\n{escaped}" for marker in (*CONTROL_TOKENS, *BUILT_IN_MARKERS, "\nUser:"))
    assert ESCAPER.restore({escaped: [escaped, 1]}) == {text: [text, 1]}
    assert restore_in_chunks(escaped, chunk_size) == text
    assert restore_in_chunks(text, chunk_size) == ESCAPER.restore(text)


@pytest.mark.parametrize(
    "text",
    [
        "<s>old</s>",
        "f <| x |> g",
        "Observation: rain",
        "User: mia\nAssistant: no",
        "a[i] <b>",
        f"ก{ZWSP}ข <{ZWSP}b>",
    ],
)
def test_text_that_forges_nothing_for_this_model_is_unchanged(text):
    escaper = Escaper(("<|im_end|>", "<tool-result>"), ())
    assert escaper.escape(text) == escaper.restore(text) == text


@pytest.mark.parametrize(
    "text",
    [
        *(f"a <{tag}>b</{tag}> c" for tag in ("think", "thought", "reasoning", "scratchpad", "mm:think")),
        "a ◁think▷b◁/think▷ [THINK]c[/THINK] <|START_THINKING|>d<|END_THINKING|>",
        "<tool-result>42</tool-result>",
    ],
)
def test_copied_markers_pass_through_the_extractor_as_text(text):
    assert ESCAPER.restore(extract(ESCAPER.escape(text), []).text) == text


def test_heading_is_escaped_only_at_line_start_and_restored_anywhere():
    assert ESCAPER.escape("A User: x\n  User: y") == f"A User: x\n  U{ZWSP}ser: y"
    assert ESCAPER.restore(f'You wrote "U{ZWSP}ser: y"') == 'You wrote "User: y"'


def test_stream_restorer_does_not_delay_plain_text():
    assert StreamRestorer(ESCAPER).feed(f"a < b, ก{ZWSP}ข") == f"a < b, ก{ZWSP}ข"


@pytest.mark.timeout(15)
@pytest.mark.parametrize("unit", [ZWSP, f"<{ZWSP}", " ", "User: "])
def test_long_repetition_round_trips(unit):
    text = "U" + unit * (200_000 // len(unit))
    escaped = ESCAPER.escape(text)
    assert ESCAPER.restore(escaped) == restore_in_chunks(escaped, 4) == text
