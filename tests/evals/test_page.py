import re
from pathlib import Path

import pytest

from agentkit import UsageError
from agentkit.evals.cases import Failure
from agentkit.evals.reports import Outcome, Trial, read_report, write_report
from agentkit.evals.runner import Variant, evaluate
from agentkit.evals.suites import load_suite
from agentkit.files import read_json
from tests.evals.scripted import asked, call, counting, write_suite

DATA_DIRECTORY = Path(__file__).with_name("data")
MARKUP = "</script></pre><img src=x onerror=\"document.title='ran'\">{{ 7 * 7 }}"


@pytest.fixture
def trials(tmp_path):
    def right_below(limit):
        return lambda prompt: (
            call(item=f"item{asked(prompt)}") if asked(prompt) < limit else MARKUP + "\ud83d"
        )

    cases = [{**case, "category": MARKUP, "system": MARKUP} for case in counting(4)]
    return evaluate(
        load_suite(write_suite(tmp_path, cases)), Variant(right_below(1)), Variant(right_below(3))
    )


def test_a_report_reads_back_as_it_was_written(trials, tmp_path):
    write_report(tmp_path / "out", trials)
    assert [trial.outcomes for trial in read_report(tmp_path / "out")] == [trial.outcomes for trial in trials]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[]", "not a report"),
        ('{"version": 2, "trials": []}', "version 1"),
        ('{"version": 1, "trials": [{}]}', "damaged"),
    ],
)
def test_invalid_report_is_rejected(tmp_path, text, message):
    (tmp_path / "report.json").write_text(text)
    with pytest.raises(UsageError, match=message):
        read_report(tmp_path)


@pytest.mark.real
def test_the_page_filters_shows_exact_prompts_and_keeps_text_as_text(trials, tmp_path, chromium):
    from playwright.sync_api import expect, sync_playwright

    write_report(tmp_path, trials)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        page, noise = browser.new_page(), []
        for event in ("request", "console", "pageerror"):
            page.on(event, noise.append)
        page.goto((tmp_path / "report.html").as_uri())
        page.select_option("#show", "differs")
        expect(page.locator(".case:visible .id")).to_have_text(["c1", "c2"])
        page.fill("#search", "ITEM2")
        case = page.locator(".case:visible")
        case.locator(".id").click()
        case.get_by_text("Prompt", exact=True).first.click()
        expect(case.locator(".prompt").first).to_contain_text("Count item2")
        [prompt] = [entry.prompt for entry in trials[0].outcomes[2].transcript if entry.prompt]
        assert case.locator(".prompt").first.text_content() == prompt
        expect(case.locator(".is-answer + dd")).to_contain_text(MARKUP)
        assert (page.locator("img").count(), len(noise)) == (0, 1)


def test_report_of_version_1_opens_and_compares_with_a_new_trial(tmp_path):
    """Commit b5ea9d5 wrote the report. If no cases are shared, a change has altered `playing.digest`."""
    [earlier] = read_report(DATA_DIRECTORY / "report-v1.json")
    assert [(one.id, one.right, one.answer) for one in earlier.outcomes] == [
        ("turn", False, "No."),
        ("task", True, "There are 4."),
        ("history", True, "Welcome."),
    ]
    assert (earlier.summary.turn, earlier.summary.confirmations) == (None, None)
    replies = iter([call(item="item0"), call(item="item1"), "4.", "Welcome."])
    suite = load_suite(DATA_DIRECTORY / "suite-v1.yaml")
    [current] = evaluate(suite, Variant(lambda prompt: next(replies), guidance="off"))
    write_report(tmp_path, [earlier, current])
    [comparison] = read_json(tmp_path / "report.json")["comparisons"]
    assert (comparison["shared"], comparison["fixed"]) == (3, ["turn"])


@pytest.mark.real
def test_verdicts_stay_in_their_columns_and_a_mean_has_no_fraction(tmp_path, chromium):
    from playwright.sync_api import expect, sync_playwright

    def make_outcome(case_id, category, failure=None, **fields):
        fields = {"turn_count": 1, "side_effect_count": 0, **fields}
        return Outcome(case_id, category, "", category != "mention", failure, **fields)

    shared = [
        make_outcome("a1", "a"),
        make_outcome("a2", "a"),
        make_outcome("b1", "b", Failure("missing_argument"), changed_by=["decode"]),
        make_outcome("m1", "mention", Failure("unwanted_call"), unrequested_calls=[{"name": "order"}]),
    ]
    outcome_lists = [*shared, make_outcome("only-a", "a")], [*shared, make_outcome("only-b", "a")]
    write_report(tmp_path, [Trial("model", "suite", "all", "", {}, outcomes) for outcomes in outcome_lists])
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        page = browser.new_page()
        page.goto((tmp_path / "report.html").as_uri())
        for width in (1280, 420):
            page.set_viewport_size({"width": width, "height": 800})
            positions = page.locator(".verdict").evaluate_all(
                "nodes => nodes.map(node => [node.textContent[0], node.getBoundingClientRect().x])"
            )
            assert (len(positions), len(set(map(tuple, positions)))) == (12, 2)
        expect(page.locator("tr", has_text="calls, mean").locator(".number")).to_have_text(
            re.compile(r"^50.0%[^/]*$")
        )
        expect(page.locator("tr", has_text="side effects on mentions")).to_contain_text("1/1")
        expect(page.locator("tr", has_text="decode")).to_contain_text("1 (0 right)")
        page.select_option("#show", "unrequested")
        expect(page.locator(".case:visible .id")).to_have_text(["m1"])
