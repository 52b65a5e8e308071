import json

import pytest
from click.testing import CliRunner

from agentkit.cli import main
from tests.extraction.cases import CORPUS, load_corpus_cases, score_case

CALL = '<tool-call>{"name": "calc", "arguments": {"expr": 7}}'


def run_extract(*arguments, stdin=None):
    return CliRunner().invoke(main, ["extract", *map(str, arguments)], input=stdin)


def test_a_reply_from_a_file_or_standard_input(tmp_path):
    data = f"\ufeffVoilà.\r\n{CALL}\r\n".encode()
    (tmp_path / "reply.txt").write_bytes(data)
    for result in (
        run_extract(tmp_path / "reply.txt", "--tools", "calc"),
        run_extract("--tools", "calc", stdin=data),
    ):
        assert json.loads(result.stdout) == {
            "text": "Voilà.",
            "calls": [
                {"name": "calc", "arguments": {"expr": "7"}, "repairs": ["missing_close", "number_to_string"]}
            ],
            "corrections": [],
            "reasoning": "",
        }


def test_correction_exits_with_status_zero():
    result = run_extract("--tools", "calc", "--finish", "length", stdin=CALL[:-3])
    (correction,) = json.loads(result.stdout)["corrections"]
    assert (result.exit_code, correction["kind"], correction["tool"]) == (0, "truncated", "calc")


def test_the_corpus_as_json_lines():
    lines = run_extract(
        CORPUS / "cases.jsonl", "--jsonl", "--tools", CORPUS / "tools.json"
    ).stdout.splitlines()
    for case, output in zip(load_corpus_cases(), map(json.loads, lines), strict=True):
        calls = [{"name": call["name"], "arguments": call["arguments"]} for call in output["calls"]]
        assert score_case(case, calls, bool(output["corrections"])) == "right"


def test_jsonl_line_can_define_tools():
    line = json.dumps({"text": "\u2028\x1b\ud83c<tool_call>f</tool_call>", "tools": [{"name": "f"}], "id": 1})
    result = run_extract("--jsonl", stdin=f"\ufeff{line}\r\n\r\n{line}".encode())
    assert [json.loads(out)["calls"][0]["name"] for out in result.stdout.splitlines()] == ["f", "f"]


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        ([], "text", "--tools"),
        (["--tools", "calc"], b"\xff", "not UTF-8"),
        (["--jsonl"], '{"text": ""}', 'no "tools"'),
        (["--jsonl", "--tools", "calc"], '{"text": ""}\n{"text"', "Line 2"),
        (["--jsonl", "--tools", "calc"], '{"reply": ""}', '"text"'),
        (["--jsonl", "--tools", "calc"], '{"text": "", "finish": "eos"}', '"finish"'),
    ],
)
def test_invalid_arguments_give_usage_errors(arguments, stdin, message):
    result = run_extract(*arguments, stdin=stdin)
    assert result.exit_code == 2
    assert message in result.stderr
