"""A stdio MCP server without the SDK, for replies that the SDK would not send. Its argument is a mode."""

import json
import os
import sys

MODE = sys.argv[1]


def make_page(name, **fields):
    return {"tools": [{"name": name, "inputSchema": {"type": "object"}}], **fields}


def handle_request(method, parameters):
    """Return the result, or None for an error."""
    if method == "initialize":
        capabilities = {"prompts": {}} if MODE == "no_tools" else {"tools": {}}
        information = {"name": "minimal", "version": "1"}
        return {"protocolVersion": "2025-06-18", "capabilities": capabilities, "serverInfo": information}
    if method == "tools/list" and MODE != "no_tools":
        if "cursor" not in parameters or MODE == "repeats_cursor":
            return make_page("first", nextCursor="")
        return None if MODE == "rejects_cursor" else make_page("second")
    if method == "tools/call":
        arguments = parameters["arguments"]
        if "log_file" in arguments:
            with open(arguments["log_file"], "a") as file:
                file.write("called\n")
            os._exit(1)
        for _ in range(arguments.get("log_megabytes", 0)):
            sys.stderr.write("x" * 1_000_000)
        status = {"pid": os.getpid(), "stderr_size": os.fstat(2).st_size}
        return arguments.get("result", {"content": [], "structuredContent": status})
    return None


for line in sys.stdin:
    if "id" in (request := json.loads(line)):
        result = handle_request(request["method"], request.get("params", {}))
        body = {"error": {"code": -32601, "message": "Not found"}} if result is None else {"result": result}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **body}), flush=True)
