import pytest

from tests.extraction.cases import load_corpus_cases, load_fixture_cases, load_reported_cases, score_case
from tests.extraction.helpers import dump_calls, extract_checked


def run_case(case):
    reply = extract_checked(case.text, case.toolbox, case.finish)
    return score_case(case, dump_calls(reply), bool(reply.corrections))


@pytest.mark.parametrize("case", load_corpus_cases() + load_reported_cases(), ids=lambda case: case.id)
def test_corpus(case):
    assert run_case(case) == "right"


def test_canitoolcall():
    cases = load_fixture_cases()
    assert len(cases) == 467
    assert {case.id: found for case in cases if (found := run_case(case)) != "right"} == {
        # A call to a tool that was not offered: we correct it, where the fixture ignores it.
        "gpt-oss/llamacpp-builtin-python-recipient": "missed",
        # The reasoning block never closes, and nothing runs from inside one.
        "qwen3-xml/llamacpp-q35-call-inside-think": "missed",
    }
