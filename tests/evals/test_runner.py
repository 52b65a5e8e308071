import asyncio

import pytest

from agentkit import ModelError, UsageError
from agentkit.evals.runner import Variant, evaluate
from agentkit.evals.suites import load_suite
from agentkit.paths import cache_dir
from agentkit.prompting.template import prompt_source
from tests.evals.scripted import asked, call, chat_server, counting, write_suite


@pytest.fixture
def suite(tmp_path, monkeypatch):
    monkeypatch.setenv("AGENTKIT_HOME", str(tmp_path))
    return load_suite(write_suite(tmp_path, counting(8)))


@pytest.fixture
def server():
    """A server that is always right, but fails on the cases in `down`."""

    def reply(prompt):
        server.seen.append(asked(prompt))
        return None if asked(prompt) in server.down else call(item=f"item{asked(prompt)}")

    def server(**options):
        server.seen = []
        return Variant(**address, **options)

    server.down = ()
    with chat_server(reply) as address:
        yield server


def interrupt(suite, server, **options):
    server.down = range(3, 8)
    with pytest.raises(ModelError, match="run this again"):
        evaluate(suite, server(**options))
    server.down = ()


def test_interrupted_trial_resumes_and_finished_trial_restarts(suite, server):
    interrupt(suite, server)
    [journal] = (cache_dir() / "evals").iterdir()
    journal.write_bytes(journal.read_bytes()[:-20])
    [trial] = evaluate(suite, server())
    assert server.seen == [2, 3, 4, 5, 6, 7]
    assert (trial.summary.overall.right, trial.summary.usage.completion_tokens) == (8, 80)
    assert not journal.exists()
    evaluate(suite, server())
    assert server.seen == list(range(8))


@pytest.mark.parametrize("change", ["prompt", "case", "setting"])
def test_results_from_other_conditions_are_not_resumed(suite, server, tmp_path, change):
    (prompt := tmp_path / "mine.md").write_text(prompt_source("default"))
    interrupt(suite, server, prompt=prompt)
    if change == "prompt":
        prompt.write_text(prompt.read_text().replace("[system]", "[system]\nBe exact."))
    if change == "case":
        suite = load_suite(write_suite(tmp_path, [{**case, "system": "Be exact."} for case in counting(8)]))
    evaluate(suite, server(prompt=prompt, temperature=0.5 if change == "setting" else 0.0))
    assert server.seen == list(range(8))


def test_only_the_case_with_a_server_error_is_retried(suite, server):
    server.down = [4]
    assert evaluate(suite, server())[0].summary.failures == {"error": 1}
    server.down = ()
    assert evaluate(suite, server())[0].summary.overall.right == 8
    assert server.seen == [4]


def test_all_variants_are_validated_before_the_first_runs(suite, server):
    with pytest.raises(UsageError, match="no prompt"):
        evaluate(suite, server(), server(prompt="missing"))
    assert server.seen == []


def test_cases_run_concurrently_and_keep_their_order(suite):
    together, active = asyncio.Barrier(4), []

    async def model(prompt):
        active.append(None)
        assert len(active) <= 4
        await together.wait()
        active.pop()
        return call(item=f"item{asked(prompt)}")

    [trial] = evaluate(suite, Variant(model, timeout=20), concurrency=4)
    assert [(outcome.id, outcome.right) for outcome in trial.outcomes] == [(f"c{n}", True) for n in range(8)]
