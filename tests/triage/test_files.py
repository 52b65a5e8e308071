"""Desk files that were edited by hand."""

import asyncio
import json

import pytest

from agentkit import Agent, Toolbox, UsageError
from agentkit.triage.desk import Desk
from agentkit.triage.tools import support_tools

CALLER = "ana@example.com"


@pytest.fixture
def invoke_tool(tmp_path):
    toolbox = Toolbox(support_tools(Desk(tmp_path), Agent(lambda prompt: "A summary.")))
    return lambda name, **arguments: asyncio.run(toolbox[name].invoke(arguments, CALLER))


def test_numeric_order_id_works_beside_malformed_rows(invoke_tool, tmp_path, caplog):
    rows = [{"id": 1001, "customer": CALLER, "paid": 5}, {"customer": "other@example.com"}, None]
    (tmp_path / "orders.json").write_text(json.dumps(rows))
    assert [order["id"] for order in invoke_tool("lookup_customer")["orders"]] == ["1001"]
    assert invoke_tool("refund_order", order_id="1001")["amount"] == "5.00"
    assert 'orders.json: 1 of 3 rows have no string under "customer"' in caplog.text


@pytest.mark.parametrize(
    ("row", "key"),
    [
        ({"customer": CALLER, "paid": 5}, "id"),
        ({"customer": CALLER, "id": 1}, "paid"),
        ({"id": 1}, "customer"),
    ],
)
def test_malformed_order_names_its_file_and_key(invoke_tool, tmp_path, row, key):
    (tmp_path / "orders.json").write_text(json.dumps([row]))
    with pytest.raises(UsageError, match=f'(?=.*orders.json).*"{key}"'):
        invoke_tool("lookup_customer")


@pytest.mark.parametrize("thread", [[], {"customer_email": CALLER, "messages": ["Hello"]}])
def test_malformed_thread_names_its_file(invoke_tool, tmp_path, thread):
    (tmp_path / "threads/TCK-1001.json").write_text(json.dumps(thread))
    with pytest.raises(UsageError, match=r'TCK-1001\.json.*"messages"'):
        invoke_tool("summarize_thread", thread="TCK-1001")


def test_article_that_is_not_utf8_is_skipped(invoke_tool, tmp_path, caplog):
    (tmp_path / "articles/legacy.md").write_bytes("# Café".encode("cp1252"))
    assert invoke_tool("search_knowledge_base", query="API keys")["articles"]
    assert "legacy.md is not UTF-8" in caplog.text


def test_only_lookups_are_read_only(tmp_path):
    tools = support_tools(Desk(tmp_path), Agent(lambda prompt: ""))
    writers = {"reset_password", "create_ticket", "refund_order", "escalate_to_human"}
    assert {tool.name: tool.read_only for tool in tools} == {
        tool.name: tool.name not in writers for tool in tools
    }
