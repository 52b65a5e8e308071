"""Check every Jinja chat template in a directory on the embedded engine.

    python benchmarks/chat_templates.py path/to/llama.cpp/models/templates [--verbose]

Each template is loaded over the default model's weights, and nothing is generated.
"""

import argparse
import asyncio
import json
import re
import sys
from dataclasses import replace
from pathlib import Path

import xllamacpp

from agentkit import Call, Message, ModelError
from agentkit.models import DEFAULT_MODEL, ChatPrompt
from agentkit.models.hub import find_gguf
from agentkit.models.llamacpp import LlamaServer
from agentkit.prompting.escaping import Escaper

PARAMETERS = {"type": "object", "properties": {"city": {"type": "string", "description": "Its name"}}}
TOOL = json.dumps({"name": "get_weather", "description": "The weather", "parameters": PARAMETERS})
CALLS = tuple(Call("get_weather", {"city": city}, id=f"call_{city}") for city in ("Oslo", "Lima"))
CONVERSATION = (
    Message("system", "Be brief."),
    Message("assistant", "Welcome aboard."),
    Message("user", "Compare two capitals."),
    Message("assistant", calls=CALLS),
    *(
        Message("tool", f"{degrees} degrees", call_id=call.id)
        for call, degrees in zip(CALLS, (3, 24), strict=True)
    ),
)
EXPECTED_TEXTS = ("Oslo", "Lima", *(message.content for message in CONVERSATION))
# These are independent of the code under test: whatever looks like a special token or a reasoning opener.
TOKEN_SHAPE = re.compile(
    r"<[|｜][^<>\s]+>|<[^<>\s]+[|｜]>|\[/?[A-Z_]{4,}\]|<[A-Z]+_\d+>|<\w+:\w+>|<\w+_of_\w+>|\]~b\]|\[e~\["
)
OPEN_REASONING = re.compile(
    r"(?i)(<(?!/|\|end)[^<>]*think[^<>]*>|\[think\]|(analysis|<\|open\|>think)<[^<>]+>|thought|steps:)\s*$"
)


async def find_failures(server: LlamaServer, *, verbose: bool) -> list[str]:
    info = await server.describe()
    tools = (TOOL,) if info.native_tools else ()
    failures = []
    for messages in (CONVERSATION, (*CONVERSATION, Message("user", "And now?"))):
        prompt = ChatPrompt(messages, tools)
        text = await server.render(prompt)
        failures += [f"drops {expected!r}" for expected in EXPECTED_TEXTS if expected not in text]
        if OPEN_REASONING.search(text) or ("<|channel|>" in text and not text.endswith("final<|message|>")):
            failures.append("ends inside reasoning")
        thinking = await server.render(replace(prompt, think=True))
        if info.reasoning_markers and not thinking.rstrip().endswith(info.reasoning_markers[0].strip()):
            failures.append("does not open reasoning")
    escaper = Escaper(info.control_tokens, ())
    failures += [
        f"leaves {token} unescaped"
        for token in set(TOKEN_SHAPE.findall(text))
        if token in escaper.escape(token)
    ]
    if verbose:
        print(f"  native_tools={info.native_tools} off={text.rpartition('now?')[2][-110:]!r}")
        print(f"  on={thinking[-45:]!r} end={info.reasoning_end!r}")
    return failures


def start_engine(template: str) -> xllamacpp.Server:
    params = xllamacpp.CommonParams()
    params.model.path, params.chat_template = str(find_gguf(DEFAULT_MODEL)), template
    params.hostnames, params.port, params.verbosity = ["127.0.0.1"], 0, -1
    params.ui = params.warmup = params.fit_params = False
    params.n_ctx, params.n_parallel = 256, 1
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = 1
    return xllamacpp.Server(params)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--verbose", action="store_true", help="show how each prompt ends")
    arguments = parser.parse_args()
    loaded_count = passed_count = 0
    for path in sorted(arguments.directory.glob("*.jinja")):
        try:
            engine = start_engine(path.read_text(encoding="utf-8"))
        except RuntimeError:
            print(f"{path.stem}: the engine does not load it")
            continue
        try:
            server = LlamaServer.from_url(engine.listening_address)
            failures = asyncio.run(find_failures(server, verbose=arguments.verbose))
        except ModelError as error:
            failures = [str(error)]
        print(f"{path.stem}: {'; '.join(dict.fromkeys(failures)) or 'ok'}")
        loaded_count, passed_count = loaded_count + 1, passed_count + (not failures)
    print(f"{passed_count} of {loaded_count} loaded templates pass")
    return int(passed_count < loaded_count)


if __name__ == "__main__":
    sys.exit(main())
