import pytest

from agentkit.evals.cases import Failure
from agentkit.evals.reports import Outcome
from agentkit.evals.scores import TurnProfile, compare, compute_rate, compute_summary
from agentkit.messages import Usage


def outcomes(marks, category="a", *, wants_calls=True, digest=""):
    kinds = {"+": None, "-": Failure("no_call"), "!": Failure("error")}
    return [
        Outcome(f"{category}{n}", category, digest, wants_calls, kinds[mark], seconds=2.0)
        for n, mark in enumerate(marks)
    ]


@pytest.mark.parametrize(("right", "total", "low", "high"), [(81, 263, 0.2553, 0.3662), (0, 20, 0, 0.1611)])
def test_wilson_intervals(right, total, low, high):
    found = compute_rate([True] * right + [False] * (total - right))
    assert (found.low, found.high) == pytest.approx((low, high), abs=1e-4)


def test_categories_have_equal_weight_and_declines_are_separate():
    summary = compute_summary(
        outcomes("++++++") + outcomes("+-", "b") + outcomes("+---", "c", wants_calls=False)
    )
    assert (summary.calls.share, summary.declines.share, summary.overall.share) == (0.75, 0.25, 8 / 12)
    assert summary.seconds_per_right_call == 16 / 7
    assert summary.failures == {"no_call": 4}
    pooled = compute_rate([True] * 6 + [False] * 2)
    assert summary.calls.low < pooled.low


def test_comparison_counts_the_cases_that_changed():
    found = compare(outcomes("---------++!"), outcomes("+++++++++-++"))
    assert (found.shared, len(found.fixed), found.broken) == (11, 9, ["a9"])
    assert found.p_value == 22 / 1024
    assert "better" in str(found)
    assert "within chance" in str(compare(outcomes("--+"), outcomes("+++")))


def test_edited_case_is_excluded_from_the_comparison():
    assert str(compare(outcomes("-", digest="old"), outcomes("+", digest="new"))) == "no cases in common"


def test_fraction_is_omitted_for_a_mean_that_it_does_not_equal():
    assert compute_rate([True] * 6, [True, False]).fraction == ""
    assert compute_rate([True, True], [True, False]).fraction == "3/4"


def test_side_effect_rates_cover_only_labelled_cases_with_a_completed_turn():
    def make_outcome(category, **fields):
        return Outcome("id", category, "", True, **{"turn_count": 1, "side_effect_count": 0, **fields})

    summary = compute_summary(
        [
            make_outcome("mention"),
            make_outcome("mention", confirmation_count=1),
            make_outcome("mention", side_effect_count=1, unrequested_calls=[{"name": "order"}]),
            make_outcome("mention", turn_count=0, failure=Failure("error")),
            make_outcome("mention", side_effect_count=None),
            make_outcome("request", side_effect_count=1, changed_by=["decode"]),
            make_outcome(
                "request", confirmation_count=1, failure=Failure("confirmation"), changed_by=["decode"]
            ),
            make_outcome("request", failure=Failure("no_call")),
        ]
    )
    assert summary.unrequested_side_effects.fraction == "1/6"
    assert summary.mention_side_effects.fraction == "1/3"
    assert summary.requests_without_question.fraction == "1/3"
    assert summary.confirmations.fraction == "2/7"
    assert {step: one.fraction for step, one in summary.changed_by.items()} == {"decode": "1/2"}


def test_turn_profile_is_the_mean_over_turns():
    costs = {"usage": Usage(1000, 40, 600), "seconds": 5.0, "engine_seconds": 4.0, "request_count": 6}
    summary = compute_summary([Outcome("id", "a", "", True, turn_count=count, **costs) for count in (1, 3)])
    assert summary.turn == TurnProfile(
        uncached_tokens=200, generated_tokens=20, requests=3, engine_seconds=2, other_seconds=0.5
    )
