from pathlib import Path

import pytest

from agentkit import UsageError
from agentkit.generation.profiles import STEPS, Profile, find_profile, load_profile, read_steps, save_profile
from agentkit.models.base import ModelInfo

SMALL = ModelInfo("any name", parameters=361_821_120, vocabulary=49_152)


def test_a_profile_is_matched_on_metadata_and_is_otherwise_generic():
    assert find_profile(SMALL).name == "SmolLM2-360M-Instruct"
    assert (
        find_profile(ModelInfo("x", chat=False, parameters=361_821_120, vocabulary=49_152)).prompt == "base"
    )
    for parameter_count in (10**8, 8 * 10**9):
        profile = find_profile(ModelInfo("smollm2:360m", parameters=parameter_count))
        assert (profile.steps, profile.is_generic) == (STEPS, True)
    assert find_profile(ModelInfo("smollm2:360m")).steps == ()


def test_a_saved_profile_wins_under_any_name():
    find_profile(SMALL)
    save_profile(
        mine := Profile("mine", "inline", ("examples",), {"call": 1.5}, {"call": {"bias": 2}}), SMALL
    )
    assert find_profile(ModelInfo("another name", parameters=361_821_120, vocabulary=49_152)) == mine


def test_steps_are_added_and_taken_away():
    assert read_steps("Grammar, examples") == ("examples", "grammar", "confirm")
    assert read_steps("grammar,-confirm") == ("grammar",)
    assert set(STEPS) - set(read_steps("full,-several")) == {"several"}
    with pytest.raises(UsageError, match="no guidance step 'fast'"):
        read_steps("fast")


def test_a_version_1_file_opens_as_people_save_it(tmp_path):
    (tmp_path / "mine.md").touch()
    text = '\ufeff{"version": 1,\r\n\r\n"prompt": "mine.md",'
    text += '"steps": ["Examples"], "thresholds": {"call": 1}}\r\n'
    (path := tmp_path / "café.json").write_bytes(text.encode())
    assert load_profile(path) == Profile(
        "café", str(tmp_path / "mine.md"), ("examples", "confirm"), {"call": 1}
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"version": 3}', '"version": 1'),
        ('{"version": 2, "weights": {"call": {"bias": "1"}}}', "must be numbers"),
        ('{"version": 1, "trust": "yes"}', "unusable 'trust'"),
        ('{"version": 1, "step": []}', "unusable 'step'"),
        ('{"version": 1, "steps": ["magic"]}', "no guidance step 'magic'"),
        ('{"version": 1, "thresholds": {"call": "high"}}', "must be numbers"),
        ('{"version": 1, "thresholds": {"cal": 1}}', "no guidance threshold 'cal'"),
    ],
)
def test_a_broken_profile_names_its_fault(tmp_path, text, cause):
    (path := tmp_path / "p.json").write_text(text)
    with pytest.raises(UsageError, match=cause):
        load_profile(path)


@pytest.mark.parametrize(
    ("filename", "expected"),
    [
        ("tuned.json", Profile("tuned", "inline", STEPS, {"call": 0.7, "another": -1.0})),
        ("unguided.json", Profile("unguided", steps=("confirm",))),
    ],
)
def test_profile_written_by_version_1_loads_and_gains_confirmations(filename, expected):
    assert load_profile(Path(__file__).parent / "profiles_v1" / filename) == expected
