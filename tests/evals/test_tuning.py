import asyncio

import pytest

from agentkit import ModelError, UsageError
from agentkit.evals.cases import Failure
from agentkit.evals.playing import Player
from agentkit.evals.reports import Outcome
from agentkit.evals.runner import Bench, Variant
from agentkit.evals.suites import load_suite
from agentkit.evals.tuning import tune
from agentkit.generation.profiles import STEPS, Profile
from tests.evals.scripted import counting, write_suite


@pytest.fixture
def search(tmp_path, monkeypatch):
    """Tune in a world where a profile gets right the cases numbered below `score(profile)`."""

    def search(score, *, cases=30, splits=("tune", "test"), kind="no_call"):
        async def play(player, case):
            search.played.append((repr(player.settings.profile), case.id))
            right = int(case.id[1:]) < score(player.settings.profile)
            return Outcome(case.id, case.category, "", True, None if right else Failure(kind))

        search.played = []
        monkeypatch.setattr(Player, "play", play)
        suites = [load_suite(write_suite(tmp_path, counting(cases)), split) for split in splits]
        return asyncio.run(tune(Bench(), Variant(str, profile=Profile("start")), *suites))

    return search


def test_gains_from_prompt_and_steps_add_up(search):
    useful = tuple(step for step in STEPS if step != "several")

    def score(profile):
        gains = [profile.prompt == "inline", "several" not in profile.steps]
        return 4 * sum(gains) + 15 * (set(useful) <= set(profile.steps))

    found = search(score)
    assert found.winner == Profile("tuned", "inline", useful)
    assert found.confirmed
    assert len(search.played) == len(set(search.played))
    aside = {outcome.id for outcome in found.held_out[0].outcomes}
    assert [case in aside for _, case in search.played] == [False] * (len(search.played) - 20) + [True] * 20


def test_one_case_is_no_lead_on_a_large_suite(search):
    found = search(lambda profile: int(profile.prompt == "inline"), cases=60)
    assert (found.winner.prompt, found.confirmed) == ("default", False)


def test_the_search_ends_when_nothing_is_left_to_fix(search):
    found = search(lambda profile: 30 if profile.steps else 0)
    assert ([challenge.won for challenge in found.challenges], found.winner.steps) == ([True], STEPS)


def test_a_fault_of_the_server_decides_nothing(search):
    with pytest.raises(ModelError, match="c28"):
        search(lambda profile: 28, kind="error")


def test_cases_that_were_tuned_on_cannot_confirm(search):
    with pytest.raises(UsageError, match="both tuned on and set aside"):
        search(lambda profile: 0, splits=("all", "test"))


def test_winner_within_chance_is_not_confirmed(search):
    found = search(lambda profile: 6 * (profile.prompt == "inline"))
    assert (found.winner.prompt, found.confirmed) == ("inline", False)
