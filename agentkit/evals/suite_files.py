"""The format of a suite's file: validate it and convert it to cases."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, NonNegativeInt, ValidationError

from agentkit.errors import UsageError
from agentkit.evals.cases import Case, Exchange, Expected
from agentkit.evals.documents import YAML_SUFFIXES, read_yaml
from agentkit.evals.matching import format_json, to_text, validate_pattern
from agentkit.evals.resources import ResourceLoader
from agentkit.evals.workspaces import Workspace
from agentkit.files import parse_json, read_json, read_text
from agentkit.history import read_messages
from agentkit.messages import Message
from agentkit.tools import Toolbox

_JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")
SUITE_SUFFIXES = (*YAML_SUFFIXES, *_JSON_LINES_SUFFIXES, ".json")
_Text = Annotated[str, BeforeValidator(lambda v: to_text(v) if isinstance(v, int | float) else v)]
_AsList = BeforeValidator(lambda value: value if isinstance(value, list) else [value])


class _StrictModel(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _CallEntry(_StrictModel):
    name: str
    arguments: dict[str, Any] = {}
    result: Any = "ok"
    error: _Text | None = None
    run: bool = False
    optional: bool = False
    repeat: bool = False


class _ExchangeEntry(_StrictModel):
    user: _Text | None = None
    calls: Annotated[list[_CallEntry], _AsList] = []
    answer: Annotated[list[Any], _AsList] = []
    ordered: bool = False


class _FileReference(_StrictModel):
    file: str


class _SharedEntry(_StrictModel):
    """The keys that a case inherits from the top of the file."""

    version: Literal[1] = 1
    system: _Text | _FileReference | None = None
    tools: Annotated[list[Any], _AsList] = []
    side_effects: Annotated[list[str], _AsList] | None = None
    allow_read_only: bool = False
    workspace: str | None = None
    output_schema: str | dict[str, Any] | None = None


class _CaseEntry(_ExchangeEntry, _SharedEntry):
    id: _Text | None = None
    category: _Text = "cases"
    split: Literal["tune", "test"] | None = None
    messages: list[dict[str, Any]] = []
    then: Annotated[list[_ExchangeEntry], _AsList] = []
    min_calls: NonNegativeInt = 0
    output: Any = {"$any": True}
    files: dict[str, Any] = {}


class _FileEntry(_SharedEntry):
    define: Any = None
    """Ignored, so that YAML anchors can be defined here."""
    cases: list[Any] = []


def read_suite_file(path: Path) -> list[tuple[Case, str | None]]:
    """Return each case, with its split if the file gives one."""
    header, rows = _read_rows(path)
    resources = ResourceLoader(path.parent)
    cases: dict[str, tuple[Case, str | None]] = {}
    for number, (location, row) in enumerate(rows, 1):
        with _prefix_errors(f"{path}, {location}"):
            entry = _CaseEntry.model_validate(row)
            case_id = entry.id or str(number)
            if case_id in cases:
                raise UsageError(f'another case has the id "{case_id}"')
            inherited_keys = _SharedEntry.model_fields.keys() - entry.model_fields_set
            entry = entry.model_copy(update={key: getattr(header, key) for key in inherited_keys})
            cases[case_id] = _build_case(case_id, entry, resources), entry.split
    return list(cases.values())


def _read_rows(path: Path) -> tuple[_FileEntry, list[tuple[str, Any]]]:
    """Return the file's top-level keys, and each case's location and raw data."""
    suffix, rows = path.suffix.lower(), []
    if suffix in _JSON_LINES_SUFFIXES:
        lines = [(f"line {n}", line) for n, line in enumerate(read_text(path).split("\n"), 1) if line.strip()]
        rows = [
            (location, parse_json(line, f"{location.capitalize()} of {path}")) for location, line in lines
        ]
        first_row = rows[0][1] if rows else None
        has_header = isinstance(first_row, dict) and first_row.keys() <= _SharedEntry.model_fields.keys()
        data = rows.pop(0)[1] if has_header else {}
    else:
        data = read_json(path) if suffix == ".json" else read_yaml(path)
    with _prefix_errors(str(path)):
        header = _FileEntry.model_validate({"cases": data} if isinstance(data, list) else data or {})
    return header, rows or [(f"case {n}", row) for n, row in enumerate(header.cases, 1)]


def _build_case(case_id: str, entry: _CaseEntry, resources: ResourceLoader) -> Case:
    toolbox, workspace = resources.load_toolbox(entry.tools, entry.workspace)
    system = (
        resources.read_file(entry.system.file) if isinstance(entry.system, _FileReference) else entry.system
    )
    history = ([Message("system", system)] if system else []) + read_messages(entry.messages)
    exchanges = (
        _build_exchange(entry, history, toolbox, workspace),
        *(_build_exchange(follow_up, [], toolbox, workspace) for follow_up in entry.then),
    )
    has_results = any(call.model_fields_set & {"result", "error", "run"} for call in entry.calls)
    is_whole_task = bool(entry.answer or entry.then or entry.files or entry.output_schema or has_results)
    _validate_scoring_keys(entry, toolbox)
    if not is_whole_task and "calls" not in entry.model_fields_set:
        raise UsageError('it checks nothing. Give "calls" (an empty list if none is right) or "answer"')
    return Case(
        case_id,
        entry.category,
        tuple(toolbox),
        exchanges,
        is_whole_task,
        side_effects=None if entry.side_effects is None else frozenset(entry.side_effects),
        allow_read_only=entry.allow_read_only,
        min_calls=entry.min_calls,
        output_type=resources.load_output_type(entry.output_schema) if entry.output_schema else None,
        output=entry.output,
        workspace=workspace,
        files={PurePosixPath(path).as_posix(): pattern for path, pattern in entry.files.items()},
    )


def _validate_scoring_keys(entry: _CaseEntry, toolbox: Toolbox) -> None:
    if unknown_names := [name for name in entry.side_effects or () if name not in toolbox]:
        raise UsageError(f'"side_effects" names "{unknown_names[0]}", which is not one of its tools')
    if entry.allow_read_only and entry.side_effects is None:
        raise UsageError('"allow_read_only" requires "side_effects", the tools that are not read-only')
    if entry.min_calls and not (entry.calls or entry.allow_read_only):
        raise UsageError('"min_calls" requires "calls" or "allow_read_only"')
    if "output" in entry.model_fields_set and not entry.output_schema:
        raise UsageError('"output" requires "output_schema"')
    if entry.files and entry.workspace is None:
        raise UsageError('"files" requires "workspace"')
    for path in map(PurePosixPath, entry.files):
        if path.is_absolute() or ".." in path.parts:
            raise UsageError(f'"files" names {path}, which is not a relative path inside the workspace')
    validate_pattern([entry.output, *entry.files.values()])


def _build_exchange(
    entry: _ExchangeEntry, history: list[Message], toolbox: Toolbox, workspace: Workspace | None
) -> Exchange:
    messages = history + ([Message("user", entry.user)] if entry.user and entry.user.strip() else [])
    if all(message.role == "system" for message in messages):
        raise UsageError('nothing is asked. Give "user" or "messages"')
    validate_pattern(entry.answer, text=True)
    expected = tuple(_build_expected_call(call, toolbox, workspace) for call in entry.calls)
    return Exchange(tuple(messages), expected, tuple(entry.answer), entry.ordered)


def _build_expected_call(call: _CallEntry, toolbox: Toolbox, workspace: Workspace | None) -> Expected:
    if call.name not in toolbox:
        names = ", ".join(tool.name for tool in toolbox) or "none"
        raise UsageError(f'it expects a call to "{call.name}", and its tools are: {names}')
    tool = toolbox[call.name]
    properties = tool.parameters["properties"]
    for key, pattern in call.arguments.items():
        if key not in properties and not tool.parameters.get("additionalProperties", not properties):
            raise UsageError(
                f'{call.name} has no argument "{key}". It has: {", ".join(properties) or "none"}'
            )
        validate_pattern(pattern)
    if missing := [key for key in tool.parameters.get("required", ()) if key not in call.arguments]:
        raise UsageError(f'{call.name} requires "{missing[0]}". Give its value, or {{"$any": true}}')
    if ("result" in call.model_fields_set) + (call.error is not None) + call.run > 1:
        raise UsageError(f'the call to {call.name} may have only one of "result", "error" and "run"')
    # A workspace's tools change only a temporary copy, so they need no approval.
    needs_approval = tool.approval and not (workspace and tool.name in workspace.tool_names)
    if call.run and (tool.function is None or needs_approval):
        reason = "it needs approval" if needs_approval else "it has no function"
        raise UsageError(f'{call.name} cannot "run" here, since {reason}. Give it a "result"')
    return Expected(schema=tool.parameters, **dict(call))


@contextmanager
def _prefix_errors(location: str) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        detail = min(error.errors(), key=lambda one: one["type"] != "extra_forbidden")
        # For a union, pydantic appends the member's name to the path.
        steps = detail["loc"][:1] if detail["loc"][:1] in (("system",), ("output_schema",)) else detail["loc"]
        key = ".".join(str(step + 1 if isinstance(step, int) else step) for step in steps)
        messages = {"extra_forbidden": "no such key is known", "model_type": "it must be a mapping of keys"}
        cause = messages.get(detail["type"], detail["msg"])
        if key == "system":
            cause = "it must be text or {file: PATH}"
        raise UsageError(f"{location}: {f'{format_json(key)}: ' if key else ''}{cause}.") from None
    except UsageError as error:
        raise UsageError(f"{location}: {str(error).rstrip('.')}.") from None
    except RecursionError:
        raise UsageError(f"{location}: it is nested too deeply.") from None
