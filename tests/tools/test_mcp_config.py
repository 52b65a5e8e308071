"""Config files in the forms that other MCP clients save."""

from pathlib import Path

import pytest

from agentkit import UsageError
from agentkit.tools.mcp.config import read_servers
from agentkit.tools.mcp.config_files import is_mcp_config, read_config_file

FILES = {
    ".vscode/mcp.json": """{
        // Comments and trailing commas are allowed.
        "inputs": [{"id": "mode", "type": "promptString", "default": "--fast"},],
        "servers": {"one": {
            "type": "stdio", "command": "serve", "args": ["${input:mode}"], /* block, ] */
            "env": {"TOKEN": "${input:api-key}"}, "timeout": 30, "disabledTools": ["drop"],
        }},
    }""",
    ".gemini/settings.json": """{"mcp": {"excluded": ["two"]}, "mcpServers": {"two": {"command": "x"},
        "one": {"command": "serve", "args": ["--fast"], "env": {"TOKEN": "$SAMPLE_TOKEN"}, "timeout": 30000,
        "trust": true, "excludeTools": ["drop"], "description": "Uses ${SAMPLE_UNSET}"}}}""",
    "opencode.jsonc": """{"mcp": {"one": {"type": "local", "command": ["serve", "--fast"], "timeout": 30000,
        "environment": {"TOKEN": "{env:SAMPLE_TOKEN}"}, "includeTools": ["read"], "enabled": true}}}""",
    "opencode.json": """{"mcp": {"servers": {"one": {"type": "local", "command": ["serve", "--fast"],
        "timeout": {"request": 30000}, "environment": {"TOKEN": "{file:token.txt}"}, "tools": ["read"]}}}}""",
    "zed.json": """{"context_servers": {"one": {"command": {"path": "serve", "args": ["--fast"]},
        "envFile": "${workspaceFolder}/.env", "timeout": 30000, "excludeTools": ["drop"]}}}""",
    "config.toml": """[mcp_servers.one]
        command = "serve"
        args = ["--fast"]
        env_vars = ["TOKEN"]
        tool_timeout_sec = 30
        tools.read.approval_mode = "approve"
        disabled_tools = ["drop"]""",
}


@pytest.fixture(autouse=True)
def set_environment(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name in "SAMPLE_TOKEN", "MCP_INPUT_API_KEY", "TOKEN":
        monkeypatch.setenv(name, "s3cret")


def read_entry(entry, path=None):
    return read_servers({"mcpServers": {"one": entry}}, path)["one"]


@pytest.mark.parametrize("name", FILES)
def test_each_client_format_gives_the_same_server(name, tmp_path):
    (path := tmp_path / name).parent.mkdir(exist_ok=True)
    path.write_text(FILES[name], encoding="utf-8-sig", newline="\r\n")
    (tmp_path / ".env").write_text('# A comment.\nexport TOKEN="s3cret"\n')
    (tmp_path / "token.txt").write_text("s3cret\n")
    data = read_config_file(path)
    assert is_mcp_config(data)
    (server,) = read_servers(data, path).values()
    assert (server.command, server.args, server.env) == ("serve", ["--fast"], {"TOKEN": "s3cret"})
    assert (server.timeout, server.allowed) == (30, [])
    assert (server.is_tool_enabled("read"), server.is_tool_enabled("drop")) == (True, False)


def test_workspace_is_the_project_but_never_the_home_directory(tmp_path):
    entry = {"command": "x", "args": ["${workspaceFolder}"]}
    assert read_entry(entry, tmp_path / "project/.vscode/mcp.json").args == [str(tmp_path / "project")]
    assert read_entry(entry, Path.home() / ".cursor/mcp.json").args == [str(tmp_path)]


def test_remote_server_keys_are_read():
    server = read_entry(
        {
            "serverUrl": "https://${SAMPLE_UNSET:-example.test}//mcp",
            "alwaysAllow": ["a"],
            "env": None,
            "bearer_token_env_var": "SAMPLE_TOKEN",
            "http_headers": {"X-Price": "US$5"},
        }
    )
    assert (server.url, server.allowed) == ("https://example.test//mcp", ["a"])
    assert server.headers == {"X-Price": "US$5", "Authorization": "Bearer s3cret"}


def test_shell_variables_in_arguments_are_left_to_the_shell():
    assert read_entry({"command": "sh", "args": ["-c", "run $TOKEN"]}).args == ["-c", "run $TOKEN"]


@pytest.mark.parametrize(
    ("entry", "seconds"), [({"timeout": 1800}, 1800), ({"timeout": 2000, "trust": False}, 2)]
)
def test_timeout_unit_follows_the_client(entry, seconds):
    assert read_entry({"command": "x"} | entry).timeout == seconds


def test_disabled_false_as_a_string_keeps_the_server():
    assert read_entry({"command": "x", "disabled": "false"}).command == "x"


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("uvx", "must be an object"),
        ({}, 'either "command" or "url"'),
        ({"command": "x", "args": "--flag"}, "bad args"),
        ({"url": "localhost:8000"}, "starts with http"),
        ({"command": "x", "env": {"KEY": "${SAMPLE_UNSET}"}}, "SAMPLE_UNSET, which is not set"),
        (
            {"command": "x", "env": {"KEY": "${input:db-url}"}},
            "Set the environment variable MCP_INPUT_DB_URL",
        ),
        ({"command": "${command:python.path}"}, "only VS Code can expand"),
        ({"command": "x", "envFile": "missing.env"}, "Cannot read .*missing.env"),
        ({"command": "x", "enabled": "maybe"}, "bad enabled"),
        ({"command": "x", "disabled": True}, "no server that is enabled"),
        ({"command": "x", "enabled": "false"}, "no server that is enabled"),
        ({"command": "x", "enabled": 0}, "no server that is enabled"),
    ],
)
def test_invalid_entry_names_its_file_and_cause(entry, message):
    with pytest.raises(UsageError, match=f"^mcp.json.*{message}"):
        read_entry(entry, Path("mcp.json"))


def test_syntax_error_after_a_comment_keeps_its_position(tmp_path):
    (tmp_path / "mcp.json").write_text('/* one\ntwo */ {"servers": ?}')
    with pytest.raises(UsageError, match="line 2, column 20"):
        read_config_file("mcp.json")
