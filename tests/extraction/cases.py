"""The labelled cases, shared with the benchmark: our corpus, and canitoolcall's installed fixtures."""

import json
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from agentkit import Toolbox
from agentkit.tools.values import json_equal

CORPUS = Path(__file__).parent / "corpus"
TOOLBOX = Toolbox(json.loads((CORPUS / "tools.json").read_text(encoding="utf-8")))


@dataclass
class Case:
    id: str
    text: str
    finish: str
    toolbox: Toolbox
    calls: list
    corrected: bool | None
    """Whether the reply must get a correction. None if either way is right."""


def read_jsonl(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def load_corpus_cases():
    return [
        Case(row["id"], row["text"], row["finish"], TOOLBOX, row["calls"], row["expect"] == "reject")
        for row in read_jsonl(CORPUS / "cases.jsonl")
    ]


def load_reported_cases():
    return [
        Case(
            row["id"],
            row["text"],
            row["finish"],
            Toolbox(row["tools"]),
            row["calls"],
            row["expect"] == "reject",
        )
        for row in read_jsonl(CORPUS / "reported.jsonl")
    ]


def load_fixture_cases():
    cases = []
    for path in sorted(Path(str(files("canitoolcall"))).glob("_data/fixtures/*/*.jsonl")):
        for row in read_jsonl(path):
            if row["id"].startswith("deepseek/vllm-v3-malformed-"):
                continue  # A missing brace and a missing tag, which we repair.
            opener = "<think>" * (row.get("generation_prompt") or "").rstrip().endswith("<think>")
            cut, expected = "truncated" in row["tags"], row.get("expected")
            calls = expected["tool_calls"] if expected else []
            finish, corrected = "length" if cut else "stop", False if expected and not cut else None
            cases.append(
                Case(row["id"], opener + row["raw_output"], finish, Toolbox(row["tools"]), calls, corrected)
            )
    return cases


def score_case(case, calls, corrected):
    if json_equal(calls, case.calls):
        return "right" if case.corrected in (None, corrected) else "missed"
    return (
        "missed"
        if all(any(json_equal(call, expected) for expected in case.calls) for call in calls)
        else "wrong run"
    )
