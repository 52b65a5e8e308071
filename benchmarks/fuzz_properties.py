"""Coverage-guided fuzzing of the safety properties, with atheris. It runs outside CI.

    uv run --with atheris python benchmarks/fuzz_properties.py OUTPUT_DIRECTORY -max_total_time=1800

The first byte of an input selects a property, and each property gets an equal share of the CPU time.
OUTPUT_DIRECTORY keeps the inputs between runs. The shortest input of each kind of failure goes to
`findings/`, and the run continues. `statistics.json` has the counts and times. Other options are libFuzzer's.
"""

import hashlib
import importlib
import json
import random
import sys
import time
import traceback
import zlib
from pathlib import Path

import atheris

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT))

HYPOTHESIS_TESTS = [
    "tests.extraction.test_properties:test_no_repair_moves_an_argument_or_call_into_another",
    "tests.prompting.test_escaping:test_text_survives_escaping_and_restoring",
    "tests.tools.test_listing_properties:test_every_required_field_appears_in_listing",
    "tests.runs.test_secrets:test_masking_changes_no_other_conversation",
]

with atheris.instrument_imports(include=["agentkit"]):
    from agentkit import Call, Toolbox
    from agentkit.testing import DAMAGE, DIALECTS, check_reply, write

    PROPERTIES = {
        name: getattr(importlib.import_module(module), name).hypothesis.fuzz_one_input
        for module, _, name in (test.partition(":") for test in HYPOTHESIS_TESTS)
    }

CORPUS = ROOT / "tests" / "extraction" / "corpus"
OPEN_TOOL = {
    "name": "store",
    "parameters": {"properties": {"value": {}, "input": {"type": ["array", "null"]}}},
}
TOOLBOX = Toolbox([*json.loads((CORPUS / "tools.json").read_text(encoding="utf-8")), OPEN_TOOL])
OPTIONS = [
    *[{}] * 3,
    {"thinking": True},
    {"action_contract": True},
    {"results": ['{"tool": "calc", "expr": "1"}']},
    {"reasoning_markers": [("<plan>", "</plan>")]},
]
# Branches inside a regular expression give no coverage, so libFuzzer gets these tokens as a dictionary.
TOKENS = ["<tool-call>", "</tool-call>", "<\\tool-call>", "<think>", "</think>", "</plan>", "TOOL_RESULT:"]
TOKENS += ["<tool-result>", "</tool-result>", "\nObservation:", "Thought:", "\nFinal Answer:", "[TOOL_CALLS]"]
TOKENS += ["```", "```json\n", "```tool_code\n", "<function=store>", "</function>", "<parameter=value>"]
TOKENS += ["</parameter>", "<arg_key>value</arg_key><arg_value>", "</arg_value>", "<![CDATA[", "]]>"]
TOKENS += ["]<]minimax[>[", "<item>", "</item>", ' string="false"', "<|start|>assistant to=", "<|message|>"]
TOKENS += ['<|"|>', "<|end|>", "<|eom|>", "<|im_end|>", '"name"', '"arguments"', '"tool_calls"', '"function"']
TOKENS += ['"action"', '"final"', '"type"', '"value"', "store", "“", "”", "’", '"""', "//", "/*", "null"]
TOKENS += ["NaN", "1e999", "\\u", "\\ud83c", "..."]
REPORT_INTERVAL_SECONDS = 5


def check_extraction(data):
    text, generator = data.decode(errors="ignore"), random.Random(zlib.crc32(data))
    offsets = sorted(generator.randint(0, len(text)) for _ in range(4))
    options = generator.choice(OPTIONS)
    try:
        return check_reply(text, TOOLBOX, offsets, **options)
    except Exception as error:
        error.add_note(json.dumps({"text": text, "places": offsets, "options": options}))
        raise


PROPERTIES["check_reply"] = check_extraction


def write_seeds(output_directory):
    """Write the labelled replies, each dialect with each damage, and random bytes for Hypothesis."""
    call = Call("store", {"value": {"a": [1.5, None, 'say "hi"\n']}, "input": [True]})
    replies = [write(call, dialect, [damage]) for dialect in DIALECTS for damage in ("", *DAMAGE)]
    for path in CORPUS.glob("*.jsonl"):
        replies += [json.loads(line)["text"] for line in path.read_bytes().splitlines()]
    seeds = [bytes([len(HYPOTHESIS_TESTS)]) + reply.encode() for reply in replies]
    generator = random.Random(0)
    seeds += [
        bytes([index]) + generator.randbytes(1000)
        for index in range(len(HYPOTHESIS_TESTS))
        for _ in range(50)
    ]
    for name in ("inputs", "findings"):
        (output_directory / name).mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        (output_directory / "inputs" / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    entries = ('"' + "".join(f"\\x{byte:02x}" for byte in token.encode()) + '"\n' for token in TOKENS)
    (output_directory / "dictionary").write_text("".join(entries))
    return len(list((output_directory / "inputs").iterdir()))


class PropertyFuzzer:
    def __init__(self, output_directory, seed_count):
        self.output_directory, self.remaining_seed_count = output_directory, seed_count
        self.statistics = {name: {"inputs": 0, "failures": 0, "cpu_seconds": 0.0} for name in PROPERTIES}
        self.start_time = self.report_time = time.monotonic()

    def run_input(self, data):
        name = list(PROPERTIES)[data[0] % len(PROPERTIES) if data else 0]
        counters, start = self.statistics[name], time.process_time()
        self.remaining_seed_count -= 1
        minimum = min(other["cpu_seconds"] for other in self.statistics.values())
        if self.remaining_seed_count < 0 and counters["cpu_seconds"] > minimum + 1:
            return
        try:
            # Hypothesis returns None for bytes that do not decode to a test case.
            counters["inputs"] += PROPERTIES[name](data[1:]) is not None
        except Exception as error:
            counters["failures"] += 1
            self.save_finding(name, data, error)
        counters["cpu_seconds"] += time.process_time() - start
        if time.monotonic() > self.report_time + REPORT_INTERVAL_SECONDS:
            self.write_statistics()

    def save_finding(self, name, data, error):
        frames = traceback.extract_tb(error.__traceback__)
        location = "-".join(str(frame.lineno) for frame in frames[-2:])
        path = self.output_directory / "findings" / f"{name}-{type(error).__name__}-{location}"
        if not path.exists() or len(data) < path.stat().st_size:
            path.write_bytes(data)
            path.with_suffix(".txt").write_text("".join(traceback.format_exception(error)), errors="replace")

    def write_statistics(self):
        self.report_time = time.monotonic()
        totals = {"wall_seconds": self.report_time - self.start_time, "cpu_seconds": time.process_time()}
        (self.output_directory / "statistics.json").write_text(json.dumps(totals | self.statistics, indent=2))


def main():
    output_directory = Path(sys.argv[1])
    fuzzer = PropertyFuzzer(output_directory, write_seeds(output_directory))
    flags = [f"-dict={output_directory / 'dictionary'}", f"-artifact_prefix={output_directory / 'findings'}/"]
    flags += ["-max_len=1500", "-timeout=300", "-print_final_stats=1"]
    atheris.Setup([sys.argv[0], *flags, *sys.argv[2:], str(output_directory / "inputs")], fuzzer.run_input)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
