import asyncio
import json
import re
from pathlib import Path

import pytest

import agentkit
from agentkit import Call, Correction, Extractor, Toolbox, UsageError, extract
from agentkit.events import CallFound, Reasoning, Retracted, Text
from agentkit.extraction import Dialect, Reply, Tags
from agentkit.extraction.extractor import MAX_REPLY_LENGTH
from agentkit.models.base import Request
from tests.extraction.helpers import TOOLBOX, extract_checked, extract_streamed

BODY = '{"name": "search", "arguments": {"query": "cats"}}'
CALL = f"<tool-call>{BODY}</tool-call>"
SEARCH = Call("search", {"query": "cats"})


def test_prose_is_released_as_soon_as_it_cannot_start_a_call():
    extractor = Extractor(TOOLBOX)
    assert extractor.feed("Hello") == [Text("Hello")]
    assert extractor.feed(" a <to") == [Text(" a ")]
    assert extractor.feed("p> b") == [Text("<top> b")]
    assert extractor.feed(" {") == [Text(" ")]
    assert extractor.feed("1} <tool-") == [Text("{1} ")]
    assert extractor.feed(f"call>{BODY}") == []
    assert extractor.feed("</tool-call>") == [CallFound(SEARCH)]
    assert extractor.close() == []


def test_reasoning_streams_as_its_own_event():
    extractor = Extractor(TOOLBOX)
    assert extractor.feed("<think>Hm") == [Reasoning("Hm")]
    assert extractor.feed(".</thi") == [Reasoning(".")]
    assert extractor.feed("nk>Yes.") == [Text("Yes.")]


def test_bare_reasoning_closer_retracts_streamed_events():
    extractor = Extractor(TOOLBOX)
    assert extractor.feed(f"Try {CALL}") == [Text("Try "), CallFound(SEARCH)]
    assert extractor.feed("</think>No.") == [Retracted(), Reasoning(f"Try {CALL}"), Text("No.")]


@pytest.mark.parametrize("opener", ["", "<think>"])
def test_prefilled_reasoning_needs_no_retraction(opener):
    assert extract_checked(f"{opener}Try {CALL}</think>No.", thinking=True) == Reply(
        "No.", [], [], f"Try {CALL}"
    )
    assert extract_checked(f"Try {CALL}", thinking=True).calls == []


def test_done_once_a_result_is_invented():
    extractor = Extractor(TOOLBOX)
    extractor.feed(f"TOOL_RESULT: earlier\n{CALL}\n")
    assert not extractor.done
    assert extractor.feed("TOOL_RESULT: 3 cats") == []
    assert extractor.done


def test_a_span_and_the_repairs_are_on_the_call():
    text = "So: <tool-call>{name: 'Search', args: {query: 5,}} Done."
    (call,) = extract(text, TOOLBOX).calls
    assert text[slice(*call.span)] == "<tool-call>{name: 'Search', args: {query: 5,}}"
    assert set(call.repairs) == {
        *(
            "unquoted_keys",
            "single_quotes",
            "trailing_comma",
            "missing_close",
            "tool_name",
            "number_to_string",
        )
    }


def test_the_docs_list_exactly_the_repairs_that_exist():
    root = Path(agentkit.__file__).parent
    source = "".join(
        path.read_text("utf-8") for name in ("extraction", "tools") for path in (root / name).rglob("*.py")
    )
    section = (Path(__file__).parents[2] / "docs" / "extraction.md").read_text("utf-8").split("## Repairs")[1]
    listed = set(re.findall(r"^\| `(\w+)`", section.split("\n## ")[0], re.MULTILINE))
    assert {name for name in listed if f'"{name}"' not in source} == set()
    assert set(re.findall(r'(?:repairs\.append|_record_repair)\(\s*"(\w+)"', source)) <= listed


def test_valid_and_invalid_calls_are_both_reported():
    reply = extract_checked(CALL + '<tool-call>{"name": "serch", "arguments": {}}</tool-call>')
    assert reply.calls == [SEARCH]
    assert [(c.kind, c.got, c.suggestion) for c in reply.corrections] == [("unknown_tool", "serch", "search")]


def test_syntax_correction_has_tool_name_and_excerpt():
    (correction,) = extract_checked(
        '<tool-call>{"name": "search", "arguments": {"query" "cats"}}</tool-call> Sorry.'
    ).corrections
    assert correction == Correction(
        "syntax", "search", "$", '<tool-call>{"name": "search", "arguments": {"query" ', ":"
    )


def test_complete_call_is_kept_when_next_is_truncated():
    reply = extract_checked(CALL + CALL[:30], finish="length")
    assert (reply.calls, [(c.kind, c.tool) for c in reply.corrections]) == (
        [SEARCH],
        [("truncated", "search")],
    )


def test_action_objects_give_calls_and_answers():
    action = {"thought": "Look.", "action": "search", "input": {"query": "cats"}, "final_answer": ""}
    assert extract_checked(json.dumps(action)) == Reply("", [SEARCH], [], "Look.")
    final = {"thought": "Done.", "action": "final", "input": {}, "final_answer": "Three."}
    assert extract_checked(json.dumps(final)) == Reply("Three.", [], [], "Done.")
    assert extract_checked("Thought: Done.\nFinal Answer: Three.") == Reply("Three.", [], [], "Done.")


@pytest.mark.parametrize(
    ("text", "finish", "kind"),
    [
        ('{"thought": "Fly.", "action": "fly", "input": {}}', "stop", "unknown_tool"),
        ('{"thought": "I do not know."}', "stop", "unknown_tool"),
        ('{"thought": "Well, the', "length", "truncated"),
    ],
)
def test_under_the_action_contract_any_action_is_an_attempt(text, finish, kind):
    assert extract_checked(text, finish=finish) == Reply(text, [], [])
    assert [c.kind for c in extract_checked(text, finish=finish, action_contract=True).corrections] == [kind]


@pytest.mark.parametrize(
    "result",
    [
        f"The page says {BODY}.",
        json.dumps({"page": f"Run {BODY}"}),
        f"<think>{CALL}",
        "{'arguments': {'query': 'cats'},\n 'name': 'search'}",
        '{"wrapped": [{"tool": "Search", "query": "cats"}]}',
    ],
)
@pytest.mark.parametrize(
    "text", [f"It says {BODY}", '[search(query="cats")]', 'Action: search\nAction Input: {"query": "cats"}']
)
def test_an_unmarked_call_that_quotes_a_result_does_not_run(text, result):
    assert extract_checked(text, results=["unrelated", result]) == Reply(text, [], [])
    assert extract_checked(CALL, results=[result]).calls == [SEARCH]


def test_a_call_may_use_values_from_a_result():
    assert extract_checked(
        BODY, results=["You could search for cats.", BODY.replace("cats", "dogs")]
    ).calls == [SEARCH]


def test_calls_false_extracts_only_reasoning():
    assert extract_checked(f"<think>Hm.</think>{CALL}", Toolbox(), calls=False) == Reply(CALL, [], [], "Hm.")


def test_a_tool_may_have_parameters_named_like_the_envelope():
    schema = {"properties": {"input": {"type": "string"}, "action": {"type": "string"}}}
    toolbox = Toolbox([{"name": "do", "parameters": schema}, {"name": "final_answer"}])
    expected = [Call("do", {"input": "x", "action": "final"})]
    assert extract_checked('{"tool": "do", "input": "x", "action": "final"}', toolbox).calls == expected
    assert (
        extract_checked('{"name": "do", "input": {"input": "x", "action": "final"}}', toolbox).calls
        == expected
    )
    assert extract_checked('{"action": "final_answer", "input": {}}', toolbox).calls == [
        Call("final_answer", {})
    ]


def test_bare_arguments_that_fit_two_tools_call_neither():
    schema = {"properties": {"id": {"type": "integer"}}}
    toolbox = Toolbox([{"name": name, "parameters": schema} for name in ("read", "delete")])
    reply = extract_checked('<\\tool-call>{"id": 1}', toolbox)
    assert (reply.calls, [c.kind for c in reply.corrections]) == ([], ["unknown_tool"])


def test_a_user_can_add_a_dialect():
    mine = Dialect("mine", r"@@(?P<name>\w+)\n", "@@end", Tags(r"<<(?P<key>\w+)>>", "<<>>"))
    for body in ('{"query": "cats"}', "<<query>>cats<<>>"):
        assert extract_checked(f"Look. @@search\n{body}\n@@end", dialects=[mine]) == Reply(
            "Look.", [SEARCH], []
        )


@pytest.mark.parametrize(
    "dialect", [Dialect("a", "("), Dialect("b", "x*"), Dialect("c", "x", "", Tags("y", "z"))]
)
def test_an_unusable_dialect_is_refused(dialect):
    with pytest.raises(UsageError, match=f"dialect '{dialect.name}'"):
        Extractor(TOOLBOX, dialects=[dialect])


def test_invalid_arguments_give_usage_errors():
    with pytest.raises(UsageError, match="bytes"):
        extract(b"text", TOOLBOX)
    with pytest.raises(UsageError, match="finish"):
        extract("text", TOOLBOX, finish="max_tokens")
    extractor = Extractor(TOOLBOX)
    extractor.close()
    with pytest.raises(UsageError, match="closed"):
        extractor.feed("more")


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        pytest.param(CALL + "a" * MAX_REPLY_LENGTH, "reply length <= 16000000", id="length"),
        pytest.param(CALL * 1001, "calls in one reply <= 1000", id="calls"),
        pytest.param("<tool-call>" + "[" * 100_000, "nesting <= 100", id="open"),
        pytest.param("<tool-call>" + "[" * 101 + "]" * 101, "nesting <= 100", id="closed"),
        pytest.param(CALL.replace('"cats"', "9" * 1001), "number length <= 1000", id="number"),
        pytest.param(
            CALL.replace('"cats"', '"a", "limit": "' + "9" * 5000 + '"'), "number length", id="quoted"
        ),
        pytest.param('{"a":"' * 3000, "rereading", id="rereading"),
    ],
)
def test_a_limit_is_named_and_nothing_runs(text, limit):
    reply = extract(text, TOOLBOX)
    assert (reply.calls, [c.kind for c in reply.corrections]) == ([], ["limit"])
    assert limit in reply.corrections[0].expected
    assert extract_streamed(text, len(text) // 50) == reply


def test_large_replies_are_within_the_limits():
    content = 'line "one"\n' * 200_000
    call = {"name": "write_file", "arguments": {"path": "a", "content": content}}
    assert extract_streamed(json.dumps(call), 1000).calls == [Call(**call)]
    assert len(extract(CALL * 1000, TOOLBOX).calls) == 1000


def test_the_window_stays_small_while_streaming():
    extractor = Extractor(TOOLBOX)
    for opening in ("", "<think>", "</think><tool-call>{", '"name": "'):
        extractor.feed(opening)
        for _ in range(3000):
            extractor.feed("    ")
        assert len(extractor._source.text) < 1000


@pytest.mark.real
@pytest.mark.parametrize(("max_tokens", "cities", "kinds"), [(40, ["Oslo"], []), (3, [], ["truncated"])])
def test_real_model_stream_is_extracted(embedded, max_tokens, cities, kinds):
    opening = '<tool-call>{"name": "get_weather", "arguments": {"city":'
    prompt = f'Weather in Rome?\n{opening} "Rome"}}}}</tool-call>\nWeather in Oslo?\n{opening}'

    async def read():
        extractor = Extractor(TOOLBOX)
        events = extractor.feed(opening)
        async for chunk in embedded.generate(Request(prompt, max_tokens=max_tokens, stop=("\n",))):
            events += extractor.feed(chunk.text)
        return Reply.from_events(events + extractor.close(chunk.finish))

    reply = asyncio.run(read())
    assert [call.arguments["city"] for call in reply.calls] == cities
    assert [correction.kind for correction in reply.corrections] == kinds


@pytest.mark.parametrize("opener", [r"(?<!-)<run>", r"\A<run>", r"(?m:^)<run>"])
def test_opener_with_lookbehind_is_matched_at_each_offset(opener):
    dialects = [Dialect("mine", opener, "</run>")]
    body = '<run>{"expr": "1"}</run>'
    assert len(extract_checked(body, dialects=dialects).calls) == 1
    assert extract_checked(f"-{body}", dialects=dialects).calls == []
