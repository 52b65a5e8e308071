"""Accuracy and speed of the extractor beside its peers, in one run.

    uv run --with-requirements benchmarks/requirements-extraction.txt python benchmarks/extraction.py

Name parts (accuracy, streaming, scaling) to run only those. Times are CPU time, the best of several
interleaved rounds. Each peer's calls are validated by jsonschema, and count as rejected if one fails. The
validators are built beforehand, except in the row that calls `jsonschema.validate`.
"""

import gc
import json
import os
import re
import sys
import time
import tracemalloc
from pathlib import Path

import agent_tool_parser
import json_repair
import jsonschema
import toolpatch

sys.path.insert(0, str(Path(__file__).parent.parent))

from agentkit import Extractor, extract
from tests.extraction.cases import TOOLBOX, load_corpus_cases, load_fixture_cases, score_case

TAGGED = re.compile(r"<\\?tool[-_]?call>(.*?)(?:</tool[-_]?call>|\Z)", re.DOTALL | re.IGNORECASE)


def get_first(item, keys):
    return next((item[key] for key in keys if key in item), None)


def regex_and_json_repair(text, names):
    """Tagged bodies, or else the whole reply, go to json_repair. The usual names for the keys are known."""
    text = text.rpartition("</think>")[2]
    tagged = TAGGED.findall(text)
    calls = []
    for body in tagged or [text]:
        value = json_repair.loads(body)
        for item in value if isinstance(value, list) else [value]:
            name = get_first(item, ("name", "tool", "function", "action")) if isinstance(item, dict) else None
            if tagged or str(name) in names:
                calls.append(
                    (
                        name,
                        get_first(item, ("arguments", "args", "parameters", "input", "action_input")) or {},
                    )
                )
    return calls


def with_agent_tool_parser(text, names):
    return [(call.name, call.args) for call in agent_tool_parser.try_parse_tool_calls(text) or ()]


def with_toolpatch(text, names):
    found = toolpatch.extract_tool_calls(text, set(names), allow_unterminated_hermes=True)
    return [(c["function"]["name"], c["function"]["arguments"]) for c in found.tool_calls] if found else []


def add_validation(parse, *, prebuilt=True):
    validators = {}

    def run_case(case):
        if id(case.toolbox) not in validators:
            schemas = {tool.name: tool.parameters for tool in case.toolbox}
            validators[id(case.toolbox)] = {n: jsonschema.Draft202012Validator(s) for n, s in schemas.items()}
        known = validators[id(case.toolbox)]
        try:
            calls = [
                {"name": name, "arguments": json.loads(given) if isinstance(given, str) else given}
                for name, given in parse(case.text, known)
            ]
            for call in calls:
                validator = known[call["name"]]
                if prebuilt:
                    validator.validate(call["arguments"])
                else:
                    jsonschema.validate(call["arguments"], validator.schema)
        except KeyboardInterrupt:
            raise
        except BaseException:  # A panic in agent-tool-parser's Rust is no Exception.
            return [], True
        return calls, False

    return run_case


def run_agentkit(case):
    reply = extract(case.text, case.toolbox, finish=case.finish)
    return [{"name": call.name, "arguments": call.arguments} for call in reply.calls], bool(reply.corrections)


def measure_best_times(jobs, rounds):
    best = [float("inf")] * len(jobs)
    for _ in range(rounds):
        for index, job in enumerate(jobs):
            gc.collect()
            started = time.process_time()
            job()
            best[index] = min(best[index], time.process_time() - started)
    return best


def measure_accuracy():
    contenders = {
        "agentkit": run_agentkit,
        "regex + json_repair": add_validation(regex_and_json_repair),
        "  with jsonschema.validate": add_validation(regex_and_json_repair, prebuilt=False),
        "agent-tool-parser": add_validation(with_agent_tool_parser),
        "toolpatch": add_validation(with_toolpatch),
    }
    for title, cases in ("corpus", load_corpus_cases()), ("canitoolcall", load_fixture_cases()):
        print(f"\n{f'{title}, {len(cases)} cases':28}{'right':>16}{'wrong runs':>12}{'µs a reply':>12}")
        jobs = [
            lambda run_case=run_case, cases=cases: [*map(run_case, cases)] for run_case in contenders.values()
        ]
        for (name, run_case), seconds in zip(contenders.items(), measure_best_times(jobs, 25), strict=True):
            scores = [score_case(case, *run_case(case)) for case in cases]
            right = f"{scores.count('right')} ({scores.count('right') / len(cases):.1%})"
            print(f"{name:28}{right:>16}{scores.count('wrong run'):>12}{seconds / len(cases) * 1e6:>12.1f}")


def split_chunks(text, size):
    return [text[index : index + size] for index in range(0, len(text), size)]


def stream_agentkit(chunks):
    extractor = Extractor(TOOLBOX)
    for chunk in chunks:
        extractor.feed(chunk)
    extractor.close()


def stream_toolpatch(chunks):
    healer = toolpatch.StreamHealer(tool_names={tool.name for tool in TOOLBOX})
    for chunk in chunks:
        healer.feed(chunk)
    healer.finish()


def repeat_text(unit, size):
    return unit * (size // len(unit))


def make_prose(size):
    return repeat_text("The tide turns at noon, and the ferry leaves soon after that. Bring a coat.\n", size)


def make_call(content):
    body = json.dumps({"name": "write_file", "arguments": {"path": "a.txt", "content": content}})
    return f"<tool_call>{body}</tool_call>"


def measure_streaming():
    code = repeat_text('See [1]: if a < b, use `x`.\n```js\nconst p = {id: 1, tags: ["a"]};\n```\n', 100_000)
    replies = {
        "prose, then a call": make_prose(100_000) + make_call("x"),
        "one long call": make_call(make_prose(100_000)),
        "prose with code": code,
    }
    print(f"\n{'100 KB, 4 characters a chunk':30}{'agentkit':>12}{'toolpatch':>12}{'ratio':>8}")
    for name, text in replies.items():
        chunks = split_chunks(text, 4)
        our_time, peer_time = measure_best_times(
            [lambda c=chunks: stream_agentkit(c), lambda c=chunks: stream_toolpatch(c)], 3
        )
        print(f"{name:30}{our_time * 1e3:>9.0f} ms{peer_time * 1e3:>9.0f} ms{peer_time / our_time:>8.1f}")


def measure_peak_memory(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def measure_scaling():
    inside = '<tool-call>{"name": "calc", "arguments": {"expr": "'
    inputs = {"prose": make_prose, "one long call": lambda size: make_call(make_prose(size))}
    for unit in ("<tool-call>", "<tool-call> a ", "<think>", "<", "[", "{", '{"', '"', "`", "[a("):
        inputs[unit] = lambda size, unit=unit: repeat_text(unit, size)
    inputs["open strings"] = lambda size: repeat_text('{"a":"' + "x" * 94, size)
    inputs["quotes in a call"] = lambda size: inside + repeat_text('"', size)
    inputs["brackets in a call"] = lambda size: "<tool-call>" + repeat_text("[", size)
    inputs["quotes in a repaired string"] = lambda size: inside + repeat_text('a "b" c ', size) + '"}}'
    inputs["result tags"] = lambda size: repeat_text("<tool-result>a</tool-result>", size) + "x"
    inputs["elements"] = lambda size: (
        '<invoke name="calc"><expr>' + repeat_text("<item>a</item>", size // 3)
    ).replace("<", "]<]minimax[>[<")
    inputs["closers in a tag"] = lambda size: (
        "<function=calc><parameter=expr>" + repeat_text("</parameter>x", size)
    )
    print(f"\n{'250 KB, and its ratio to 25 KB':30}{'whole':>18}{'memory':>18}{'64-character chunks':>22}")
    for name, make in inputs.items():
        texts = make(25_000), make(250_000)
        whole = [lambda text=text: extract(text, TOOLBOX) for text in texts]
        chunked = [lambda chunks=split_chunks(text, 64): stream_agentkit(chunks) for text in texts]  # noqa: B008
        # The small input runs ten times over, so that both timings meet the same noise.
        jobs = [
            job
            for small, large in (whole, chunked)
            for job in (lambda s=small: [s() for _ in range(10)], large)
        ]
        small, large, small_chunked, large_chunked = measure_best_times(jobs, 3)
        low, high = map(measure_peak_memory, whole)
        print(
            f"{name:30}{large * 1e3:>9.1f} ms{10 * large / small:>5.1f}x"
            f"{high / 1e6:>9.2f} MB{high / low:>5.1f}x"
            f"{large_chunked * 1e3:>13.0f} ms{10 * large_chunked / small_chunked:>5.1f}x",
            flush=True,
        )


if __name__ == "__main__":
    os.environ["RUST_BACKTRACE"] = "0"
    for part in (measure_accuracy, measure_streaming, measure_scaling):
        if part.__name__.removeprefix("measure_") in sys.argv or len(sys.argv) == 1:
            part()
