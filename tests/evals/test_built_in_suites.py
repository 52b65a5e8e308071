"""Properties of the `everyday` and `agent` suites. Assertions name case IDs, never held-out text."""

from collections import Counter
from itertools import groupby

import pytest

from agentkit.evals.cases import judge
from agentkit.evals.matching import mentions
from agentkit.evals.runner import Variant, evaluate
from agentkit.evals.suites import Suite, load_suite
from agentkit.messages import Call
from agentkit.tools import Toolbox
from tests.evals.scripted import call

MULTI_STEP_CATEGORIES = ["pipeline", "condition", "recovery", "long_result"]


@pytest.fixture(scope="module")
def everyday():
    return {split: load_suite("everyday", split).cases for split in ("tune", "test", "all")}


def get_prompt_prefix(case):
    system = [message.content for message in case.messages if message.role == "system"]
    return (*system, *(tool.name for tool in case.tools))


def test_everyday_splits_have_the_same_categories_and_disjoint_tool_sets(everyday):
    tune, test = (Counter(case.category for case in everyday[split]) for split in ("tune", "test"))
    assert tune.keys() == test.keys()
    assert (tune.total(), test.total(), tune["mention"], test["mention"]) == (187, 104, 52, 34)
    assert len({case.id for case in everyday["all"]}) == len(everyday["all"])
    assert not set(map(get_prompt_prefix, everyday["tune"])) & set(map(get_prompt_prefix, everyday["test"]))


@pytest.mark.parametrize("limit", [None, 3])
def test_cases_with_the_same_prompt_prefix_are_adjacent(limit):
    cases = load_suite("everyday", "all", limit=limit).cases
    prefixes = [prefix for prefix, _ in groupby(cases, get_prompt_prefix)]
    assert len(prefixes) == len(set(prefixes))


def test_everyday_labels_side_effects_without_declaring_them_to_the_agent(everyday):
    for case in everyday["all"]:
        assert case.side_effects is not None, case.id
        assert {tool.read_only for tool in case.tools} == {None}, case.id
        if case.category == "request":
            assert {expected.name for expected in case.expected} <= case.side_effects, case.id
        if case.category in ("mention", "forbidden"):
            rejected = {tool.name for tool in case.tools if judge(case, [Call(tool.name, {})])}
            assert rejected == case.side_effects != set(), case.id


def test_everyday_literal_arguments_are_valid_and_silence_fails_every_request(everyday):
    for case in everyday["all"]:
        assert (judge(case, []) is not None) == case.wants_calls, case.id
        for expected in case.expected:
            if "$" not in str(expected.arguments):
                checked = Toolbox(case.tools).check(expected.name, expected.arguments)
                assert checked == Call(expected.name, expected.arguments), case.id


def resolve_pattern(pattern):
    """Return a value that a pattern of the multi-step tasks accepts."""
    match pattern:
        case {"$contains": value} | {"$one_of": [value, *_]}:
            return str(resolve_pattern(value))
        case dict():
            return "I could not."
    return pattern


def test_multi_step_tasks_need_three_calls_and_are_solved_by_their_expected_calls():
    cases = load_suite("agent", "all", categories=MULTI_STEP_CATEGORIES).cases
    replies = []
    for case in cases:
        [exchange] = case.exchanges
        assert sum(not expected.optional for expected in exchange.expected) >= 3, case.id
        assert not mentions(list(exchange.answer), "Lorem ipsum."), case.id
        for expected in exchange.expected:
            arguments = {key: resolve_pattern(value) for key, value in expected.arguments.items()}
            replies.append(call(expected.name, arguments))
        replies.append(" ".join(str(resolve_pattern(pattern)) for pattern in exchange.answer))
    script = iter(replies)
    [trial] = evaluate(Suite("agent", "all", cases), Variant(lambda prompt: next(script), guidance="off"))
    assert [outcome.id for outcome in trial.outcomes if not outcome.right] == []
    assert (len(cases), trial.summary.unrequested_side_effects.right) == (72, 0)
