import dataclasses
import datetime
import enum
import itertools

import numpy
import ollama
import pytest

from agentkit import Call, Message, UsageError
from agentkit.history import get_pending_calls, plain, read_messages, result_text, to_dict

NAME = "get_bitcoin_price_usd"


@pytest.mark.parametrize(
    ("asked", "answered"),
    [
        ({"tool_calls": [{"name": NAME, "arguments": "{}"}]}, {"role": "tool", "name": NAME}),
        (
            {"tool_calls": [{"function": {"name": NAME, "arguments": {}}}]},
            {"role": "tool", "tool_name": NAME},
        ),
        ({"tool_calls": [{"function": {"name": NAME}}]}, {"role": "tool"}),
        (
            {"content": None, "tool_calls": [{"id": "c1", "function": {"name": NAME, "arguments": ""}}]},
            {"role": "tool", "tool_call_id": "c1"},
        ),
        ({"function_call": {"name": NAME, "arguments": "{}"}}, {"role": "function", "name": NAME}),
    ],
)
def test_each_shape_pairs_the_result_with_its_call(asked, answered):
    first, second = read_messages([{"role": "assistant", **asked}, {"content": "67250", **answered}])
    assert first.calls == (Call(NAME, {}),)
    assert first.calls[0].id
    assert second == Message("tool", "67250", name=NAME, call_id=first.calls[0].id)


def test_results_pair_by_id_then_by_name_then_by_order():
    calls = [{"id": id, "name": name} for id, name in [("1", "a"), ("2", "b"), ("3", "a"), ("4", "c")]]
    results = [{"tool_call_id": "3"}, {"name": "b"}, {}, {}]
    messages = read_messages(
        [{"role": "assistant", "tool_calls": calls}, *({"role": "tool"} | r for r in results)]
    )
    assert [(m.call_id, m.name) for m in messages[1:]] == [("1", "a"), ("2", "b"), ("3", "a"), ("4", "c")]
    assert [call.id for call in get_pending_calls(messages[:3])] == ["3", "4"]


def make_reply(*ids):
    return {"role": "assistant", "tool_calls": [{"id": id, "name": "get"} for id in ids]}


def make_result(id):
    return {"role": "tool", "tool_call_id": id, "content": f"result {id}"}


@pytest.mark.parametrize("order", list(itertools.permutations("abc")))
def test_results_are_sorted_into_call_order(order):
    messages = read_messages([make_reply(*"abc"), *map(make_result, order)])
    assert [(m.call_id, m.content) for m in messages[1:]] == [(id, f"result {id}") for id in "abc"]


@pytest.mark.parametrize(
    ("history", "expected"),
    [
        (
            [make_reply("a"), make_reply("b"), make_result("b"), make_result("a")],
            ["", "result a", "", "result b"],
        ),
        ([make_reply("a", "b"), make_result("b")], ["", "null", "result b"]),
        ([make_reply("a"), make_result("trimmed"), make_result("a")], ["", "result a", "result trimmed"]),
        ([make_reply("a"), make_reply("a"), make_result("a")], ["", "", "result a"]),
        (
            [{"role": "tool", "content": "21 degrees"}, {"role": "user", "content": "Hi"}],
            ["21 degrees", "Hi"],
        ),
    ],
)
def test_result_never_follows_another_call(history, expected):
    messages = read_messages(history)
    assert [message.content for message in messages] == expected
    assert read_messages(messages) == messages


@pytest.mark.parametrize("arguments", ['{"city": "Par', "[1]", "Paris"])
def test_malformed_arguments_of_past_call_are_kept_as_text(arguments):
    (message,) = read_messages([{"role": "assistant", "tool_calls": [{"name": "a", "arguments": arguments}]}])
    assert message.calls == (Call("a", {"arguments": arguments}),)


def test_openai_shape_round_trips():
    messages = [
        Message("system", "Be brief."),
        Message("user", "é?"),
        Message("assistant", "", (Call("a", {"x": ["é"]}, id="c"),)),
        Message("tool", "no", name="a", call_id="c", is_error=True),
    ]
    assert read_messages(map(to_dict, messages)) == messages


def test_client_objects_parts_and_structured_results():
    parts = [{"type": "text", "text": "a"}, {"type": "text", "text": "b"}]
    messages = read_messages(
        [
            {"role": "developer", "content": parts},
            ollama.Message(
                role="assistant", tool_calls=[{"function": {"name": "ls", "arguments": {"n": 1}}}]
            ),
            {"role": "tool", "content": [{"type": "file", "name": "a.txt"}]},
        ]
    )
    assert messages[0] == Message("system", "a\nb")
    assert messages[1].calls == (Call("ls", {"n": 1}),)
    assert messages[2].content == '[{"type": "file", "name": "a.txt"}]'


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("hello", "must be an object"),
        ({"role": "robot"}, "'robot'"),
        ({"role": "user", "content": 3}, '"content"'),
        ({"role": "user", "content": [{"type": "image_url"}]}, "text only"),
        ({"role": "user", "images": ["x"]}, "text only"),
        ({"role": "user", "tool_calls": [{"name": "a"}]}, "only an assistant"),
        ({"role": "assistant", "tool_calls": [{}]}, "needs a name"),
    ],
)
def test_invalid_message_error_names_index(message, cause):
    with pytest.raises(UsageError, match=r"messages\[1\].*" + cause):
        read_messages([{"role": "user", "content": "hi"}, message])


def test_any_result_has_a_json_form():
    point = dataclasses.make_dataclass("Point", ["x"])(enum.Enum("Size", {"BIG": "big"}).BIG)
    value = {"p": point, "d": datetime.date(2026, 1, 2), "n": float("nan"), "a": numpy.arange(2)}
    assert plain(value) == {"p": {"x": "big"}, "d": "2026-01-02", "n": "NaN", "a": [0, 1]}
    assert result_text(None) == "null"
    keyed = {(n, n): "x" * 100 for n in range(50)}
    assert result_text(keyed) == repr(keyed)
