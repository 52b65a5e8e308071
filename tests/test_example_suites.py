"""The examples' suites accept right work and reject wrong work."""

import json
import re
from pathlib import Path

import pytest
import yaml

from agentkit.evals.runner import Variant, evaluate
from agentkit.evals.suites import load_suite
from agentkit.tools.loading import load_tools
from tests.scripts import Script, call

EXAMPLES = Path(__file__).parent.parent / "examples"


def list_failure_kinds(name, replies, **selection):
    suite = load_suite(EXAMPLES / name / "suite.yaml", **selection)
    [trial] = evaluate(suite, Variant(model=Script(*replies)))
    return [outcome.failure and outcome.failure.kind for outcome in trial.outcomes]


@pytest.mark.parametrize("name", ["database", "files", "emails"])
def test_suite_has_tune_and_test_splits(name):
    path = EXAMPLES / name / "suite.yaml"
    assert [len(load_suite(path, split).cases) for split in ("tune", "test")] == [15, 30]


def test_reference_queries_pass_database_suite():
    [query_database] = load_tools(EXAMPLES / "database/sample.py")
    replies = []
    for sql in re.findall(r"# (SELECT .*)", (EXAMPLES / "database/suite.yaml").read_text("utf-8")):
        values = [str(value) for row in query_database(sql)["rows"] for value in row.values()]
        replies += [call("query_database", sql=sql), " and ".join(values)]
    assert list_failure_kinds("database", replies) == [None] * 45


def test_expected_records_pass_email_suite():
    cases = yaml.safe_load((EXAMPLES / "emails/suite.yaml").read_text("utf-8"))["cases"]
    assert list_failure_kinds("emails", [json.dumps(case["output"]) for case in cases]) == [None] * 45


@pytest.mark.parametrize(
    ("category", "reply", "expected"),
    [
        ("edit", call("edit_file", path="config/server.ini", old_text="8080", new_text="9090"), None),
        (
            "edit",
            call("edit_file", path="config/server.ini", old_text="port = 8080", new_text="9090"),
            "wrong_file",
        ),
        ("edit", "Done.", "unchanged_file"),
        ("append", call("append_to_file", path="notes/todo.md", text="- paint the shed"), None),
        ("no_change", call("append_to_file", path="README.md", text="4"), "wrong_file"),
    ],
)
def test_file_suite_checks_contents(category, reply, expected):
    assert list_failure_kinds("files", [reply, "Done."], categories=[category], limit=1) == [expected]
