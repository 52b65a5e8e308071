import sys

import pytest

from agentkit import UsageError
from agentkit.tools.loading import load_tools

SOURCE = '''from __future__ import annotations
from dataclasses import dataclass
from agentkit import tool
from neighbour_of_tools import GREETING

@dataclass
class Name:
    first: str

def helper() -> str:
    return GREETING

@tool
def greet(name: Name) -> str:
    """Salué."""
'''


@pytest.fixture(autouse=True)
def create_modules(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "neighbour_of_tools.py").write_text("GREETING = 'hi'\ndef plain(x: int): ...")
    (tmp_path / "email.py").write_text(SOURCE, encoding="utf-8-sig", newline="\r\n")


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        ("calc", "calc"),
        ("read_file", "read_file"),
        ("read_file:.", "read_file"),
        ("email.py", "greet"),
        ("email.py:helper", "helper"),
        ("neighbour_of_tools:plain", "plain"),
    ],
)
def test_spec_loads_tool(spec, name):
    assert [tool.name for tool in load_tools(spec)] == [name]


@pytest.mark.parametrize("shape", ["[{}]", '{{"tools": [{}]}}', "{}"])
def test_definitions_load_with_bom_and_crlf(shape, tmp_path):
    text = "\n" + shape.format('{"name": "f",\n"description": "Salué."}') + "\n\n"
    (tmp_path / "TOOLS.JSON").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert [(tool.name, tool.description) for tool in load_tools("TOOLS.JSON")] == [("f", "Salué.")]


@pytest.mark.parametrize(
    ("spec", "content", "message"),
    [
        ("clac", None, "No tools are called 'clac'"),
        ("gone.py", None, "no file gone.py"),
        ("gone.json", None, "Cannot read gone.json"),
        ("no_such_module:f", None, "No module named"),
        ("email.py:gone", None, "nothing named 'gone'"),
        ("neighbour_of_tools.py", None, "@tool, or name one as neighbour_of_tools.py:plain"),
        ("a.py", b"\n1 / 0", r"a.py \(line 2\): ZeroDivisionError"),
        ("a.py", b"def", "SyntaxError.*line 1"),
        ("a.json", b'[\n{"name": }]', "a.json is not valid JSON.*line 2"),
        ("a.json", "[]".encode("utf-16"), "a.json is not UTF-8"),
        ("a.json", b"[" * 100_000, "nested too deeply"),
        ("a.json", b"3", "a.json must hold a list"),
        ("a.json", b"[{}]", 'a.json: A tool definition needs a "name"'),
    ],
)
def test_load_failure_reports_cause(spec, content, message, tmp_path):
    if content:
        (tmp_path / spec).write_bytes(content)
    with pytest.raises(UsageError, match=message):
        load_tools(spec)
