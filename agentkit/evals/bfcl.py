"""Five categories of the Berkeley Function Calling Leaderboard, from its `bfcl-eval` package.

The data is the work of the Gorilla project at UC Berkeley (Apache 2.0). It is downloaded, never shipped.
"""

import hashlib
import json
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from agentkit.errors import AgentkitError, UsageError
from agentkit.evals.cases import Case, Exchange, Expected, Failure, judge, sample_by_category
from agentkit.messages import Message
from agentkit.paths import cache_dir

__all__ = ["CATEGORIES", "MAX_TOKENS", "SPLITS", "download", "judge", "load"]

RELEASE = "2026.3.23"
WHEEL = f"bfcl_eval-{RELEASE}-py3-none-any.whl"
SHA256 = "3bb6dfa5f0c68ad403c9ec50b00db2bb3b4cc9b38ab1ff33f48fe30d853d3a0a"
CATEGORIES = ("simple_python", "multiple", "parallel", "live_simple", "irrelevance")
SPLITS = {"tune": slice(0, None, 4), "test": slice(2, None, 4), "odd": slice(1, None, 2)}
"""Rows of each category's file, counting from 0."""
MAX_TOKENS = 256
"""Only calls are judged, so there is no use in waiting for long prose."""

_TYPES: dict[str, Any] = {
    "string": str,
    "any": str,
    "integer": int,
    "float": float,
    "boolean": bool,
    "array": list,
    "tuple": list,
    "dict": dict,
}
_NORMALIZATION = str.maketrans("'", '"', " ,./-_*^")
_OMITTED = ""  # Among the accepted values, this one means that the argument may be left out.


def load(split: str = "test", limit: int | None = None, *, wheel: Path | None = None) -> list[Case]:
    """Read one split, at most `limit` cases a category. Rows outside it are not parsed."""
    if split not in SPLITS:
        raise UsageError(f'bfcl has no split "{split}". Choose from {", ".join(SPLITS)}.')
    with zipfile.ZipFile(wheel or download()) as archive:
        return [
            case
            for name in CATEGORIES
            for case in sample_by_category(_read_cases(archive, name, SPLITS[split]), limit)
        ]


def download() -> Path:
    """Fetch the wheel once. pip does it, so that the user's mirror and proxy settings apply."""
    target = cache_dir() / "suites" / WHEEL
    if _has_expected_hash(target):
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as directory:
        options = ["--no-deps", "--only-binary=:all:", "--ignore-requires-python", "--dest", directory]
        command = [sys.executable, "-I", "-m", "pip", "download", *options, f"bfcl-eval=={RELEASE}"]
        process = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
        )
        if not _has_expected_hash(Path(directory, WHEEL)):
            cause = process.stderr.strip().rpartition("\n")[2] if process.returncode else "its hash is wrong"
            raise AgentkitError(f"Could not download BFCL: {cause}\nYou can put {WHEEL} in {target.parent}.")
        return Path(directory, WHEEL).replace(target)


def _has_expected_hash(wheel: Path) -> bool:
    return wheel.is_file() and hashlib.sha256(wheel.read_bytes()).hexdigest() == SHA256


def _read_cases(archive: zipfile.ZipFile, category: str, rows: slice) -> Iterator[Case]:
    def parse_rows(directory: str) -> list[Any]:
        lines = archive.read(f"bfcl_eval/{directory}/BFCL_v4_{category}.json").splitlines()
        return [json.loads(line) for line in lines[rows]]

    answers = [] if category == "irrelevance" else parse_rows("data/possible_answer")
    for index, row in enumerate(parse_rows("data")):
        schemas = {tool["name"]: tool["parameters"] for tool in row["function"]}
        truth = answers[index]["ground_truth"] if answers else []
        messages = tuple(Message(message["role"], message["content"]) for message in row["question"][0])
        expected = tuple(
            Answer(name, values, schemas[name]) for call in truth for name, values in call.items()
        )
        yield Case(row["id"], category, tuple(row["function"]), (Exchange(messages, expected),))


class Answer(Expected):
    """An expected call with a list of accepted values for each argument, judged with BFCL's quirks."""

    def list_failures(self, arguments: dict[str, Any]) -> list[Failure]:
        required_keys = [key for key, accepted in self.arguments.items() if _OMITTED not in accepted]
        failures = [
            Failure("missing_argument", key)
            for key in dict.fromkeys([*self.schema.get("required", ()), *required_keys])
            if key not in arguments
        ]
        for key, value in arguments.items():
            accepted = self.arguments.get(key)
            if accepted is None or key not in self.schema["properties"]:
                failures.append(Failure("extra_argument", f"{key}={value!r}"))
            elif not _accepts(self.schema["properties"][key], accepted, value):
                kind = "wrong_optional" if _OMITTED in accepted else "wrong_value"
                failures.append(Failure(kind, f"{key}={value!r}, expected one of {accepted!r}"))
        return failures


def _accepts(schema: dict[str, Any], accepted: list[Any], value: Any) -> bool:
    declared = _TYPES[schema["type"]]
    item = _TYPES.get(schema.get("items", {}).get("type")) if declared is list else None
    if declared is float and type(value) is int:
        value = float(value)
    written = _get_value_type(accepted, declared)
    if type(value) is not declared:
        return type(value) is written and value in accepted
    if item and not any(_are_items_typed(value, option, item) for option in accepted):
        return False
    if written is not declared:  # BFCL takes such an answer for a variable's name, and compares exactly.
        return value in accepted
    if declared is dict:
        return any(_is_matching_object(value, option) for option in accepted)
    if item is dict:
        return any(
            len(value) == len(one) and all(map(_is_matching_object, value, one, strict=True))
            for one in accepted
        )
    if declared is list:
        return _normalize_values(value) in [
            _normalize_values(one) for one in accepted if isinstance(one, list | str)
        ]
    return _normalize_value(value) in _normalize_values(accepted)


def _get_value_type(accepted: list[Any], default: type) -> type:
    return next((type(option) for option in accepted if option != _OMITTED), default)


def _are_items_typed(values: list[Any], option: Any, declared: type) -> bool:
    if not isinstance(option, list):
        return True
    return all(type(value) in (declared, _get_value_type(option, declared)) for value in values)


def _is_matching_object(value: Any, option: Any) -> bool:
    return (
        isinstance(value, dict)
        and isinstance(option, dict)
        and all(
            key in option and _normalize_value(item) in _normalize_values(option[key])
            for key, item in value.items()
        )
        and all(key in value or _OMITTED in accepted for key, accepted in option.items())
    )


def _normalize_value(value: Any) -> Any:
    return value.translate(_NORMALIZATION).lower() if isinstance(value, str) else value


def _normalize_values(values: Sequence[Any]) -> list[Any]:
    return [_normalize_value(value) for value in values]
