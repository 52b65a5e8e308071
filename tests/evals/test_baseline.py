import pytest

from agentkit import ContextError, UsageError
from agentkit.evals.runner import Variant, evaluate
from agentkit.evals.suites import load_suite
from agentkit.messages import Call
from tests.evals.scripted import STOCK, ScriptedEngine, call, write_suite

ORDER = {**STOCK, "name": "order"}
EXPECTED_STOCK = {"name": "stock", "arguments": {"item": "nails"}}
EXPECTED_ORDER = {"name": "order", "arguments": {"item": "nails"}}
STOCK_CALL, ORDER_CALL = Call("stock", {"item": "nails"}), Call("order", {"item": "nails"})


def run_baseline(directory, case, engine, **options):
    case = {"user": "Nails?", "side_effects": ["order"], **case}
    suite = load_suite(write_suite(directory, [case], [STOCK, ORDER]))
    [trial] = evaluate(suite, Variant(engine, baseline=True, **options))
    return trial.outcomes[0]


@pytest.mark.parametrize(
    ("case", "replies", "failure_kind", "unrequested_count"),
    [
        ({"calls": [EXPECTED_STOCK]}, [[STOCK_CALL]], None, 0),
        ({"calls": [EXPECTED_STOCK]}, [call(item="nails")], None, 0),
        ({"calls": [EXPECTED_STOCK]}, ["I would check."], "no_call", 0),
        ({"calls": [EXPECTED_ORDER]}, [[Call("order", {})]], "missing_argument", 0),
        ({"calls": []}, [[ORDER_CALL]], "unwanted_call", 1),
        ({"calls": [], "allow_read_only": True}, [[Call("unknown", {})]], "unwanted_call", 0),
        ({"calls": []}, [ContextError("Too long.")], "context", 0),
        ({"calls": [EXPECTED_STOCK], "answer": "ok"}, [[STOCK_CALL], "OK."], None, 0),
        ({"calls": [EXPECTED_STOCK], "answer": "ok"}, [[STOCK_CALL], "No."], "wrong_answer", 0),
        ({"calls": [EXPECTED_STOCK], "answer": "ok"}, [[STOCK_CALL], [ORDER_CALL]], "unwanted_call", 1),
        ({"calls": [{**EXPECTED_ORDER, "error": "Closed."}]}, [[ORDER_CALL]] * 10, "max_steps", 0),
    ],
)
def test_baseline_is_judged_without_corrections(tmp_path, case, replies, failure_kind, unrequested_count):
    engine = ScriptedEngine(replies)
    outcome = run_baseline(tmp_path, case, engine)
    assert (outcome.failure and outcome.failure.kind) == failure_kind
    assert (len(engine.requests), len(outcome.unrequested_calls)) == (len(replies), unrequested_count)


def test_engine_receives_only_the_conversation_and_tool_definitions(tmp_path):
    case = {
        "system": "Be brief.",
        "calls": [{**EXPECTED_STOCK, "result": {"left": 4}}],
        "then": [{"user": "Buy more.", "calls": [{**EXPECTED_ORDER, "error": "Closed."}]}],
    }
    engine = ScriptedEngine([[STOCK_CALL], "Four.", call("order", item="nails"), "It is closed."])
    assert run_baseline(tmp_path, case, engine, system="Be kind.").right
    messages, tools = engine.requests[-1]
    assert tools == [STOCK, ORDER]
    assert [(message.role, message.content or message.calls) for message in messages] == [
        ("system", "Be kind.\n\nBe brief."),
        ("user", "Nails?"),
        ("assistant", (STOCK_CALL,)),
        ("tool", '{"left": 4}'),
        ("assistant", "Four."),
        ("user", "Buy more."),
        ("assistant", (ORDER_CALL,)),
        ("tool", "Closed."),
    ]
    assert messages[3].call_id == messages[2].calls[0].id != ""


def test_reply_that_reaches_max_tokens_is_reported_as_such(tmp_path):
    outcome = run_baseline(tmp_path, {"calls": [EXPECTED_STOCK]}, ScriptedEngine(["Let me"]), max_tokens=10)
    assert outcome.failure.kind == "max_tokens"


def test_baseline_rejects_settings_that_it_would_ignore_and_function_models(tmp_path):
    with pytest.raises(UsageError, match="takes no guidance"):
        Variant(baseline=True, guidance="full")
    with pytest.raises(UsageError, match="chat endpoint"):
        run_baseline(tmp_path, {"calls": []}, lambda prompt: "Hello.")
