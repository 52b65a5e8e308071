"""Read, search and edit the files in one directory. Each edit shows its diff and needs approval."""

import argparse
import sys
from pathlib import Path

from agentkit import Agent, AgentkitError, Tool, ask_in_terminal
from agentkit.tools.builtin import file_reader
from agentkit.tools.builtin.editing import make_edit_tools
from agentkit.tools.builtin.searching import make_search_tool

SYSTEM_PROMPT = Path(__file__).with_name("system.md").read_text("utf-8")


def make_tools(directory: Path) -> list[Tool]:
    return [file_reader(directory), make_search_tool(directory), *make_edit_tools(directory)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("task")
    parser.add_argument("--model", help="default: AGENTKIT_MODEL or the embedded model")
    options = parser.parse_args()
    tools = make_tools(options.directory)
    run = Agent(options.model, tools=tools, system=SYSTEM_PROMPT, approver=ask_in_terminal).run(options.task)

    # This list comes from the calls that ran, so it holds whatever the model's answer claims.
    edit_tool_names = {tool.name for tool in tools if not tool.read_only}
    edits = [call for call in run.calls if call.name in edit_tool_names and not call.is_error]
    print(f"Changed files: {sorted({call.arguments['path'] for call in edits})}", file=sys.stderr)
    if run.answer is None:
        sys.exit(f"No answer: {run.stop_reason}")
    print(run.answer)


if __name__ == "__main__":
    try:
        main()
    except AgentkitError as error:
        sys.exit(str(error))
