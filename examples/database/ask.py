"""Answer a question about a SQLite database with read-only SQL."""

import argparse
import json
import sys
from pathlib import Path

from agentkit import Agent, AgentkitError
from agentkit.tools.builtin.sqlite import make_sqlite_tool

SYSTEM_PROMPT = Path(__file__).with_name("system.md").read_text("utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("question")
    parser.add_argument("--database", help="a SQLite file (default: the sample shop)")
    parser.add_argument("--model", help="default: AGENTKIT_MODEL or the embedded model")
    options = parser.parse_args()
    if options.database:
        query_database = make_sqlite_tool(options.database)
    else:
        from sample import query_database

    run = Agent(options.model, tools=[query_database], system=SYSTEM_PROMPT).run(options.question)
    # Valid SQL can still answer another question than the one asked, so the reader sees each query.
    for call in run.calls:
        print(json.dumps(call.arguments["sql"]), "->", json.dumps(call.result), file=sys.stderr)
    if run.answer is None:
        sys.exit(f"No answer: {run.stop_reason}")
    print(run.answer)


if __name__ == "__main__":
    try:
        main()
    except AgentkitError as error:
        sys.exit(str(error))
