import json
import random
import subprocess
import sys
import zipfile
from collections import Counter
from copy import deepcopy
from types import SimpleNamespace

import pytest

from agentkit import AgentkitError, Call, UsageError
from agentkit.evals import bfcl

TOOL = {
    "name": "town.weather",
    "description": "Weather.",
    "parameters": {
        "type": "dict",
        "properties": {"town": {"type": "string"}, "days": {"type": "integer"}, "wind": {"type": "float"}},
        "required": ["town"],
    },
}


def made_up_wheel(path, *, spoil=()):
    truth = [{"town.weather": {"town": ["St. Ives"], "days": [2], "wind": ["", 3.0]}}]
    with zipfile.ZipFile(path, "w") as archive:
        for category in bfcl.CATEGORIES:
            question = {"question": [[{"role": "user", "content": "Hi"}]], "function": [TOOL]}
            for folder, row in (("data", question), ("data/possible_answer", {"ground_truth": truth})):
                rows = [
                    "{" if n in spoil else json.dumps({"id": f"{category}_{n}", **row}) for n in range(16)
                ]
                archive.writestr(f"bfcl_eval/{folder}/BFCL_v4_{category}.json", "\n".join(rows))
    return path


@pytest.mark.parametrize(
    ("split", "limit", "rows"),
    [("tune", None, [0, 4, 8, 12]), ("test", None, [2, 6, 10, 14]), ("test", 2, [2, 10]), ("odd", 2, [1, 9])],
)
def test_a_split_parses_only_its_own_rows(tmp_path, split, limit, rows):
    own = range(16)[bfcl.SPLITS[split]]
    wheel = made_up_wheel(tmp_path / "made-up.whl", spoil=set(range(16)) - set(own))
    cases = bfcl.load(split, limit, wheel=wheel)
    assert [case.id for case in cases] == [f"{name}_{n}" for name in bfcl.CATEGORIES for n in rows]


def test_an_unknown_split_is_refused_before_any_download():
    with pytest.raises(UsageError, match="tune, test, odd"):
        bfcl.load("all")


@pytest.mark.parametrize(
    ("calls", "kind"),
    [
        ([{"town": "st ives", "days": 2}], None),
        ([{"town": "St. Ives", "days": 2, "wind": 3}], None),
        ([], "no_call"),
        ([{"town": "Hull", "days": 2}], "wrong_value"),
        ([{"town": "St. Ives", "days": 2.0}], "wrong_value"),
        ([{"town": "St. Ives", "days": 2, "wind": 4}], "wrong_optional"),
        ([{"town": "St. Ives"}], "missing_argument"),
        ([{"town": "St. Ives", "days": 2, "rain": 1}], "extra_argument"),
        ([{"town": "St. Ives", "days": 2}] * 2, "unwanted_call"),
    ],
)
def test_each_failure_has_its_kind(tmp_path, calls, kind):
    case = bfcl.load(wheel=made_up_wheel(tmp_path / "made-up.whl"))[0]
    failure = bfcl.judge(case, [Call("town.weather", arguments) for arguments in calls])
    assert (failure and failure.kind) == kind


@pytest.mark.parametrize(("status", "cause"), [(0, "hash is wrong"), (1, "No matching distribution")])
def test_a_bad_download_is_not_kept(tmp_path, monkeypatch, status, cause):
    def pip(command, **_):
        made_up_wheel(f"{command[command.index('--dest') + 1]}/{bfcl.WHEEL}")
        return SimpleNamespace(returncode=status, stderr="Looking\nERROR: No matching distribution\n")

    monkeypatch.setenv("AGENTKIT_HOME", str(tmp_path))
    monkeypatch.setattr(subprocess, "run", pip)
    with pytest.raises(AgentkitError, match=cause):
        bfcl.download()
    assert list((tmp_path / "cache" / "suites").iterdir()) == []


@pytest.fixture
def official(monkeypatch):
    """BFCL's own checker, without the modules that it needs only for other languages and hosted models."""
    names = SimpleNamespace(
        Language=SimpleNamespace(PYTHON="python", JAVA="java", JAVASCRIPT="js"),
        MODEL_CONFIG_MAPPING={"model": SimpleNamespace(underscore_to_dot=False)},
        **dict.fromkeys(
            ["JAVA_TYPE_CONVERSION", "JS_TYPE_CONVERSION", "java_type_converter", "js_type_converter"]
        ),
    )
    with zipfile.ZipFile(bfcl.download()) as archive:
        source = archive.read("bfcl_eval/eval_checker/ast_eval/ast_checker.py").decode()
    for line in source.splitlines():
        if line.startswith("from bfcl_eval"):
            monkeypatch.setitem(sys.modules, line.split()[1], names)
    exec(source, module := {})

    def is_right(case, calls):
        output = [{call.name: call.arguments} for call in calls]
        truth = [{want.name: want.arguments} for want in case.expected]
        try:
            return module["ast_checker"](list(case.tools), output, truth, "python", case.category, "model")[
                "valid"
            ]
        except AttributeError, TypeError:  # It crashes on some values of the wrong shape.
            return False

    return is_right


def pick(accepted, dice):
    """Draw arguments from an answer, whose objects hold lists of accepted values at every level."""
    if isinstance(accepted, dict):
        drawn = {
            key: dice.choice(one) if isinstance(one, list) and one else one for key, one in accepted.items()
        }
        return {key: pick(value, dice) for key, value in drawn.items() if value != ""}
    return [pick(item, dice) for item in accepted] if isinstance(accepted, list) else accepted


def mutate(value, dice):
    if isinstance(value, dict | list) and value and dice.random() < 0.85:
        key = dice.choice(list(value) if isinstance(value, dict) else range(len(value)))
        changed, roll = deepcopy(value), dice.random()
        if roll < 0.15:
            del changed[key]
        elif roll < 0.25:
            return {**value, "other": 1} if isinstance(value, dict) else value[::-1]
        else:
            changed[key] = mutate(value[key], dice)
        return changed
    near = []
    if isinstance(value, str):
        near = [value.upper(), value.replace(" ", "_"), f" {value}.", value + "s", value.replace("'", '"')]
    elif isinstance(value, int | float):
        near = [float(value), int(value), value + 1, bool(value)]
    return dice.choice([*near, *near, str(value), [value], None, "", [], {}, 0, True])


@pytest.mark.real
def test_scoring_agrees_with_the_official_checker(official):
    dice, verdicts = random.Random(0), Counter()
    for case in bfcl.load("tune") + bfcl.load("test"):
        for _ in range(60 if case.expected else 0):
            calls = [Call(want.name, pick(want.arguments, dice)) for want in case.expected]
            dice.shuffle(calls)
            roll, first = dice.random(), calls[0]
            if roll < 0.7 and isinstance(changed := mutate(first.arguments, dice), dict):
                calls[0] = Call(first.name, changed)
            elif roll > 0.85:
                renamed = Call(dice.choice(case.tools)["name"], first.arguments)
                calls = dice.choice([calls[1:], [*calls, first], [*calls[:-1], first], [renamed, *calls[1:]]])
            right = official(case, calls)
            assert (bfcl.judge(case, calls) is None) == right, (case.id, calls)
            verdicts[right] += 1
    assert verdicts.total() == 31_740
    assert min(verdicts.values()) > 10_000
