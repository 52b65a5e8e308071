import json
import signal
import subprocess
import sys
import threading

import pytest
from click.testing import CliRunner

from agentkit.cli import main
from agentkit.prompting.template import prompt_source
from tests.evals.scripted import asked, call, chat_server, counting, write_suite


def agentkit(*words):
    return CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)


def flags(address):
    return ["--model", address["model"], "--base-url", address["base_url"]]


@pytest.fixture
def mine(tmp_path):
    """A prompt that a scripted model can tell from the built-in ones."""
    (path := tmp_path / "mine.md").write_text(prompt_source("default").replace("[system]", "[system]\nMINE"))
    return path


def better_with_mine(prompt):
    return call(item=f"item{asked(prompt)}") if "MINE" in prompt or asked(prompt) < 2 else "[red]\x1b[2J"


def test_a_grid_is_scored_compared_and_reported(tmp_path, mine):
    suite, out = write_suite(tmp_path, counting(8)), tmp_path / "out"
    with chat_server(better_with_mine) as address:
        done = agentkit(
            "eval", suite, *flags(address), "--prompt=default", "--prompt", mine, "--out", out, "--failures"
        )
    assert done.exit_code == 0
    for text in (
        "25.0% (7-59)",
        "100.0% (68-100)",
        "6 fixed and 0 broken of 8 shared cases: better",
        "A c2: no_call",
    ):
        assert text in done.stdout
    assert "answer: [red]\\x1b[2J" in done.stdout
    assert sorted(path.name for path in out.iterdir()) == ["report.html", "report.json"]


def test_baseline_runs_once_for_a_model_and_is_exempt_from_the_threshold(tmp_path, mine):
    cases = [{**case, "category": "request", "side_effects": ["stock"]} for case in counting(4)]
    options = ["--baseline", "--prompt", mine, "--guidance=off", "--temperature=0.5", "--fail-under=100"]
    with chat_server(better_with_mine) as address:
        done = agentkit("eval", write_suite(tmp_path, cases), *flags(address), *options)
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert done.exit_code == 0
    assert lines[0].startswith("A: openai:scripted, the engine's own tool calling")
    assert "requests run with no question 50.0% (15-85) 100.0% (51-100)" in lines
    assert "requests a turn 1.0 1.0" in lines
    assert "B against A: 2 fixed and 0 broken" in done.stdout


def test_saved_reports_are_compared(tmp_path, mine):
    suite, before, after = write_suite(tmp_path, counting(4)), tmp_path / "before", tmp_path / "after"
    with chat_server(better_with_mine) as address:
        assert agentkit("eval", suite, *flags(address), "--out", before, "--fail-under", 51).exit_code == 1
        live = agentkit(
            "eval",
            suite,
            *flags(address),
            "--prompt",
            mine,
            "--out",
            after,
            "--compare",
            before,
            "--json",
            "--fail-under=100",
        )
    saved = agentkit("eval", "--compare", before / "report.json", "--compare", after, "--json")
    assert (live.exit_code, saved.exit_code) == (0, 0)
    assert json.loads(live.stdout) == json.loads(saved.stdout)
    assert json.loads(saved.stdout)["comparisons"][0]["fixed"] == ["c2", "c3"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "Name a suite"),
        (["bfc"], "Give bfcl, agent"),
        (["agent", "--split", "odd"], "no split"),
        (["--baseline", "--compare", "before"], "needs a suite"),
        (["no.yaml"], "Cannot read"),
    ],
)
def test_misuse_exits_2(words, message):
    done = agentkit("eval", *words)
    assert (done.exit_code, message in done.stderr) == (2, True)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_process_is_resumed(tmp_path, ending):
    # A background job ignores SIGINT, and so would its child.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    reached, release, seen = threading.Event(), threading.Event(), []

    def reply(prompt):
        seen.append(asked(prompt))
        if asked(prompt) == 3:
            reached.set()
            release.wait(60)
        return call(item=f"item{asked(prompt)}")

    with chat_server(reply) as address:
        words = ["eval", str(write_suite(tmp_path, counting(5))), *flags(address)]
        with subprocess.Popen([sys.executable, "-m", "agentkit", *words]) as process:
            assert reached.wait(60)
            process.send_signal(ending)
        release.set()
        done = agentkit(*words)
    assert process.returncode == (130 if ending == signal.SIGINT else -ending)
    assert (seen, "3 of 5 done" in done.stderr, "100.0%" in done.stdout) == ([0, 1, 2, 3, 3, 4], True, True)


def test_tune_saves_a_winner_that_later_runs_pick_up(tmp_path, mine):
    suite = write_suite(tmp_path, counting(18))
    with chat_server(better_with_mine) as address:
        words = [
            "tune",
            suite,
            *flags(address),
            "--prompt",
            mine,
            "--guidance=off",
            "--json",
            "--out",
            tmp_path,
        ]
        assert json.loads(agentkit(*words, "--no-save").stdout)["saved"] is None
        assert agentkit("eval", suite, *flags(address), "--fail-under=100").exit_code == 1
        assert (
            agentkit(
                "eval", suite, *flags(address), "--fail-under=100", "--profile", tmp_path / "winner.json"
            ).exit_code
            == 0
        )
        found = json.loads(agentkit(*words).stdout)
        assert agentkit("eval", suite, *flags(address), "--fail-under=100").exit_code == 0
    assert found["winner"]["prompt"] == str(mine)
    assert [one["id"] for one in found["trials"][1]["outcomes"]] == [f"c{n}" for n in range(2, 18, 3)]


def test_tune_does_not_save_a_winner_that_fails_on_the_cases_set_aside(tmp_path, mine, agentkit_home):
    def reply(prompt):
        return call(item=f"item{asked(prompt)}") if ("MINE" in prompt) != (asked(prompt) % 3 == 2) else "No."

    with chat_server(reply) as address:
        done = agentkit(
            "tune", write_suite(tmp_path, counting(9)), *flags(address), "--prompt", mine, "--guidance=off"
        )
    assert "not better beyond chance" in done.stdout
    assert not (agentkit_home / "config").exists()


def test_tune_gives_up_on_a_candidate_that_can_no_longer_win(tmp_path, mine):
    seen = []

    def reply(prompt):
        seen.append("MINE" in prompt)
        return call(item=f"item{asked(prompt)}") if ("MINE" in prompt) == (asked(prompt) == 0) else "No."

    with chat_server(reply) as address:
        done = agentkit(
            "tune", write_suite(tmp_path, counting(30)), *flags(address), "--prompt", mine, "--guidance=off"
        )
    assert (seen.count(True), "Nothing beat" in done.stdout) == (2, True)


@pytest.mark.real
def test_a_real_model_is_scored_on_both_built_in_suites(embedded):
    for suite, category in (("bfcl", "simple_python"), ("agent", "choice")):
        done = agentkit("eval", suite, "--split=tune", "--category", category, "--limit=2", "-j2", "--json")
        summary = json.loads(done.stdout)["trials"][0]["summary"]
        assert (done.exit_code, summary["overall"]["total"]) == (0, 2)
        assert summary["overall"]["right"] > 0 and summary["usage"]["completion_tokens"] > 0


@pytest.mark.real
def test_baseline_runs_on_the_embedded_runtime(embedded):
    done = agentkit("eval", "everyday", "--split=tune", "--case=request-1", "--baseline", "--json")
    baseline, guided = json.loads(done.stdout)["trials"]
    assert (done.exit_code, baseline["setup"]["baseline"], guided["setup"]["baseline"]) == (0, True, False)
    assert baseline["summary"]["turn"]["requests"] == 1
    assert baseline["summary"]["turn"]["generated_tokens"] > 0
