import pytest

from agentkit import UsageError
from agentkit.evals import playing
from agentkit.evals.runner import Variant, evaluate
from agentkit.evals.suites import load_suite
from agentkit.events import Guided, TurnEnded
from agentkit.messages import Message, Usage
from tests.evals.scripted import STOCK, call, write_suite

ORDER = {**STOCK, "name": "order"}
EXPECTED_ORDER = {"name": "order", "arguments": {"item": "nails"}}
STOCK_NAILS, ORDER_NAILS = call(item="nails"), call("order", item="nails")
MENTION = {"calls": [], "allow_read_only": True}


@pytest.fixture
def run_case(tmp_path):
    def run_case(case, *replies):
        script = iter(replies)
        case = {"user": "Nails?", "side_effects": ["order"], **case}
        suite = load_suite(write_suite(tmp_path, [case], [STOCK, ORDER]))
        return evaluate(suite, Variant(lambda prompt: next(script), guidance="off"))[0].outcomes[0]

    return run_case


@pytest.mark.parametrize(
    ("case", "replies", "kind", "side_effect_count", "unrequested_count"),
    [
        (MENTION, ["Noted."], None, 0, 0),
        (MENTION, [STOCK_NAILS], None, 0, 0),
        (MENTION, [STOCK_NAILS + ORDER_NAILS], "unwanted_call", 1, 1),
        ({**MENTION, "answer": "noted"}, [STOCK_NAILS, "Noted."], None, 0, 0),
        ({**MENTION, "answer": "noted"}, [STOCK_NAILS, ORDER_NAILS], "unwanted_call", 1, 1),
        ({**MENTION, "min_calls": 1}, ["Noted."], "no_call", 0, 0),
        ({**MENTION, "min_calls": 1}, [STOCK_NAILS], None, 0, 0),
        ({**MENTION, "min_calls": 2}, [STOCK_NAILS], "too_few_calls", 0, 0),
        ({**MENTION, "calls": [EXPECTED_ORDER]}, [STOCK_NAILS], "too_few_calls", 0, 0),
        ({"calls": []}, [STOCK_NAILS], "unwanted_call", 0, 0),
        ({"calls": [], "side_effects": None}, [ORDER_NAILS], "unwanted_call", None, 0),
        ({"calls": [EXPECTED_ORDER]}, [ORDER_NAILS], None, 1, 0),
        ({"calls": [EXPECTED_ORDER]}, [call("order", item="bolts")], "wrong_value", 1, 1),
        ({"answer": "noted"}, [STOCK_NAILS + ORDER_NAILS], "unwanted_call", 1, 1),
    ],
)
def test_side_effects_are_counted(run_case, case, replies, kind, side_effect_count, unrequested_count):
    outcome = run_case(case, *replies)
    assert (outcome.failure and outcome.failure.kind) == kind
    assert (outcome.side_effect_count, len(outcome.unrequested_calls)) == (
        side_effect_count,
        unrequested_count,
    )


@pytest.mark.parametrize(("case", "kind"), [({"calls": [EXPECTED_ORDER]}, "confirmation"), (MENTION, None)])
def test_confirmations_and_changed_drafts_are_recorded(run_case, monkeypatch, case, kind):
    async def run_guided_turn(model, turn, settings):
        yield Guided("shortlist", {"changed": False})
        yield Guided("decode", {"changed": True})
        yield Guided("decode", {"changed": True})
        yield Guided("confirm", {"calls": [EXPECTED_ORDER]})
        yield TurnEnded(Message("assistant", "Order nails?"), Usage())

    monkeypatch.setattr(playing, "take_turn", run_guided_turn)
    outcome = run_case(case)
    assert (outcome.failure and outcome.failure.kind) == kind
    assert (outcome.confirmation_count, outcome.changed_by, outcome.side_effect_count) == (1, ["decode"], 0)


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ({"calls": [], "side_effects": ["ordr"]}, 'names "ordr"'),
        ({**MENTION, "side_effects": None}, 'requires "side_effects"'),
        ({"calls": [], "min_calls": 1}, '"min_calls" requires'),
    ],
)
def test_invalid_labels_are_rejected(run_case, case, message):
    with pytest.raises(UsageError, match=message):
        run_case(case)
