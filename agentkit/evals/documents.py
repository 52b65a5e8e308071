"""Read YAML as the JSON values that its writer meant."""

import re
from pathlib import Path
from typing import Any

import yaml

from agentkit.errors import UsageError
from agentkit.files import read_text
from agentkit.tools.values import read_float

YAML_SUFFIXES = (".yaml", ".yml")
MAX_DEPTH = 60
MAX_VALUES = 2_000_000  # With aliases written out: a few lines of them can stand for billions.

# PyYAML follows YAML 1.1, where `no` is false, `14:30` is 870, `0123` is 83 and a date is no string.
_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"-?(0|[1-9][0-9]{0,99})",
    "float": r"-?(0|[1-9][0-9]{0,99})(\.[0-9]{1,99})?([eE][-+][0-9]{1,2})?",
    "merge": r"<<",
}
_ACCIDENTAL_COMMENT = re.compile(r" #\w")  # As in `user: Where is order #1044?`


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    yaml_implicit_resolvers = {  # noqa: RUF012
        None: [(f"tag:yaml.org,2002:{tag}", re.compile(f"(?:{form})\\Z")) for tag, form in _SCALARS.items()]
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[str, Any]:
        return {str(key): value for key, value in super().construct_mapping(node, deep).items()}


_Loader.add_constructor("tag:yaml.org,2002:float", lambda _, node: read_float(node.value))


def read_yaml(path: Path) -> Any:
    text = read_text(path)
    try:
        _validate_structure(text)
        return yaml.load(text, _Loader)
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        location = f" (line {mark.line + 1}, column {mark.column + 1})" if mark else ""
        cause = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise UsageError(f"{path} is not usable YAML: {cause}{location}.") from None


def _validate_structure(text: str) -> None:
    """Reject deep nesting, large aliases, duplicate keys and accidental comments, using parser events."""
    sizes: dict[str | None, int] = {}
    parents: list[tuple[Any, int, list[Any], set[str]]] = []
    total = 0
    for event in yaml.parse(text, _Loader):
        problem = None
        if isinstance(event, yaml.CollectionEndEvent):
            start, before, _, _ = parents.pop()
            sizes[start.anchor] = total - before
        elif isinstance(event, yaml.NodeEvent):
            if parents:
                parent, _, children, keys = parents[-1]
                is_key = isinstance(parent, yaml.MappingStartEvent) and len(children) % 2 == 0
                children.append(None)
                if is_key and isinstance(event, yaml.ScalarEvent):
                    problem = f'the key "{event.value}" comes twice' if event.value in keys else None
                    keys.add(event.value)
            if isinstance(event, yaml.AliasEvent):
                if any(start.anchor == event.anchor for start, *_ in parents):
                    problem = "an alias stands inside its own anchor"
                total += sizes.get(event.anchor, 0)
            elif isinstance(event, yaml.CollectionStartEvent):
                parents.append((event, total, [], set()))
            elif _is_truncated_by_comment(event, text):
                problem = "the # would start a comment. Quote the text, or put a space after the #"
            total += 1
        if len(parents) > MAX_DEPTH or total > MAX_VALUES:
            problem = f"it is past the limit of {MAX_DEPTH} levels or {MAX_VALUES:,} values"
        if problem:
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)  # type: ignore[arg-type]


def _is_truncated_by_comment(scalar: Any, text: str) -> bool:
    return bool(not scalar.style and scalar.value and _ACCIDENTAL_COMMENT.match(text, scalar.end_mark.index))
