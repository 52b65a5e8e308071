import asyncio

import pytest

from agentkit import ContextError
from agentkit.evals.runner import Variant, evaluate
from agentkit.evals.suites import load_suite
from tests.evals.scripted import STOCK, call, write_suite

ORDER = {**STOCK, "name": "order"}
NAILS = {"name": "stock", "arguments": {"item": "nails"}, "result": {"left": 40}}
BUY = {"name": "order", "arguments": {"item": "nails"}}
STOCK_NAILS, ORDER_NAILS = call(item="nails"), call("order", item="nails")


@pytest.fixture
def play(tmp_path):
    def play(case, *replies, tools=(STOCK, ORDER), **options):
        script, play.prompts = iter(replies), []

        def model(prompt):
            play.prompts.append(prompt)
            return next(script)

        suite = load_suite(write_suite(tmp_path, [{"user": "Nails?", **case}], tools))
        [trial] = evaluate(suite, Variant(model, guidance="off", **options))
        return trial.outcomes[0]

    return play


@pytest.mark.parametrize(
    ("case", "replies", "kind"),
    [
        ({"calls": [BUY]}, [ORDER_NAILS], None),
        ({"calls": [BUY]}, [call("order"), ORDER_NAILS], None),
        ({"calls": [BUY]}, [call("order")] * 3, "max_corrections"),
        ({"calls": [BUY]}, [STOCK_NAILS], "wrong_tool"),
        ({"calls": []}, ["No."], None),
        ({"calls": []}, [STOCK_NAILS], "unwanted_call"),
        ({"calls": [NAILS], "answer": 40}, [STOCK_NAILS, "40 left."], None),
        ({"calls": [NAILS], "answer": 40}, [STOCK_NAILS, "400 left."], "wrong_answer"),
        ({"calls": [NAILS], "answer": 40}, ["40 left."], "no_call"),
        ({"calls": [NAILS], "answer": 40}, [STOCK_NAILS, STOCK_NAILS, "40 left."], None),
        ({"calls": [NAILS, BUY]}, [call(item="bolts")], "wrong_value"),
        ({"calls": [NAILS, BUY]}, [STOCK_NAILS, "Done."], "too_few_calls"),
        ({"calls": [NAILS, BUY]}, [ORDER_NAILS + STOCK_NAILS, "Done."], None),
        ({"calls": [NAILS, BUY], "ordered": True}, [ORDER_NAILS], "wrong_order"),
        ({"calls": [NAILS, BUY]}, [ORDER_NAILS, STOCK_NAILS, ORDER_NAILS], "unwanted_call"),
        ({"calls": [NAILS, {**BUY, "repeat": True}]}, [ORDER_NAILS, STOCK_NAILS, ORDER_NAILS, "Done."], None),
        ({"calls": [{**NAILS, "optional": True}, BUY], "ordered": True}, [ORDER_NAILS, "Done."], None),
        ({"calls": [{**BUY, "error": "Shut."}], "answer": "shut"}, [ORDER_NAILS] * 2 + ["It is shut."], None),
        ({"calls": [{**BUY, "error": "Shut."}]}, [ORDER_NAILS] * 10, "max_steps"),
        ({"answer": "many", "then": {"user": "Two.", "calls": [BUY]}}, ["How many?", "Done."], "no_call"),
    ],
)
def test_verdicts(play, case, replies, kind):
    failure = play(case, *replies).failure
    assert (failure and failure.kind) == kind
    assert len(play.prompts) == len(replies)


def test_a_follow_up_sees_the_whole_conversation(play):
    case = {"system": "Be curt.", "calls": [NAILS], "then": [{"user": "Buy more.", "calls": [BUY]}]}
    outcome = play(case, STOCK_NAILS, "Forty.", ORDER_NAILS, "Bought.", system="Be kind.")
    assert (outcome.right, outcome.answer, [one["name"] for one in outcome.calls]) == (
        True,
        "Bought.",
        ["stock", "order"],
    )
    for text in ("Be curt.", "Be kind.", "Nails?", '"left": 40', "Forty.", "Buy more."):
        assert play.prompts[-1].count(text) == 1
    assert [entry.prompt for entry in outcome.transcript if entry.kind == "model"] == play.prompts


@pytest.mark.parametrize(
    ("expected", "item", "ran"),
    [({"run": True}, "nails", True), ({"run": True}, "bolts", False), ({"result": 1}, "nails", False)],
)
def test_a_real_tool_runs_only_for_an_expected_call_that_says_so(play, tmp_path, expected, item, ran):
    (tmp_path / "real.py").write_text(
        "import agentkit, pathlib\n@agentkit.tool\ndef order(item: str):\n"
        "    pathlib.Path(__file__).with_name('ran').touch()\n    return 'ordered for real'\n"
    )
    play({"calls": [{**BUY, **expected}]}, call("order", item=item), "Done.", tools=["real.py"])
    assert (tmp_path / "ran").exists() == ("ordered for real" in play.prompts[-1]) == ran


def test_context_overflow_does_not_count_as_a_right_decline(tmp_path):
    def model(prompt):
        raise ContextError("Too long.")

    [trial] = evaluate(load_suite(write_suite(tmp_path, [{"user": "Hi", "calls": []}])), Variant(model))
    assert trial.summary.failures == {"context": 1}


def test_case_timeout_is_a_failure(tmp_path):
    async def model(prompt):
        await asyncio.Event().wait()

    suite = load_suite(write_suite(tmp_path, [{"user": "Hi", "calls": []}, {"user": "Hi", "answer": "hi"}]))
    [trial] = evaluate(suite, Variant(model, timeout=0.05))
    assert trial.summary.failures == {"timeout": 2}
