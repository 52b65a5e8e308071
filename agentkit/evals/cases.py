"""Cases, and the matching of a model's calls against their expected calls."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from agentkit.errors import UsageError
from agentkit.evals.matching import accepts, format_json, is_optional
from agentkit.evals.workspaces import Workspace
from agentkit.messages import Call, Message
from agentkit.tools import Tool


@dataclass(frozen=True, slots=True)
class Failure:
    """Why a case is wrong: a `kind` to count, and a `detail` to read."""

    kind: str
    detail: str = ""


@dataclass(frozen=True)
class Expected:
    """A call that a case expects, and the result that the model receives for it."""

    name: str
    arguments: dict[str, Any]
    """The pattern for each argument."""
    schema: dict[str, Any]
    result: Any = "ok"
    error: str | None = None
    run: bool = False
    """The tool's own function gives the result."""
    optional: bool = False
    repeat: bool = False

    def list_failures(self, arguments: dict[str, Any]) -> list[Failure]:
        """Return a failure for each wrong argument. An omitted argument counts as its default."""
        properties = self.schema.get("properties", {}).items()
        defaults = {
            key: one["default"] for key, one in properties if one is not True and "default" in (one or ())
        }
        failures = []
        for key, pattern in self.arguments.items():
            if key in arguments:
                if not accepts(pattern, arguments[key]):
                    failures.append(
                        Failure(
                            "wrong_value",
                            f"{key}={format_json(arguments[key])}, expected {format_json(pattern)}",
                        )
                    )
            elif not is_optional(pattern) and not (key in defaults and accepts(pattern, defaults[key])):
                failures.append(Failure("missing_argument", f"{key}, expected {format_json(pattern)}"))
        for key, value in arguments.items():
            if key not in self.arguments and not accepts({"$exact": defaults.get(key)}, value):
                failures.append(Failure("extra_argument", f"{key}={format_json(value)}"))
        return failures


@dataclass(frozen=True, slots=True)
class Exchange:
    """What the user says, the calls that it should lead to, and what the answer must mention."""

    messages: tuple[Message, ...]
    expected: tuple[Expected, ...] = ()
    answer: tuple[Any, ...] = ()
    ordered: bool = False


@dataclass(frozen=True, slots=True)
class Case:
    """One turn of which only the calls count or, if `whole`, a task that is run to its last answer."""

    id: str
    category: str
    tools: tuple[Any, ...]
    exchanges: tuple[Exchange, ...]
    whole: bool = False
    side_effects: frozenset[str] | None = None
    """Names of the tools with side effects, or None if unlabelled. For scoring: the agent never sees it."""
    allow_read_only: bool = False
    """Accept unexpected calls to the tools that are not in `side_effects`."""
    min_calls: int = 0
    """The minimum number of calls in the first exchange, for optional calls that are alternatives."""
    output_type: Any = None
    """As for `Agent`. If set, the last answer must match the pattern `output`."""
    output: Any = None
    workspace: Workspace | None = None
    files: dict[str, Any] = field(default_factory=dict)
    """A pattern for each file of the workspace that the task must change."""

    @property
    def messages(self) -> tuple[Message, ...]:
        return self.exchanges[0].messages

    @property
    def expected(self) -> tuple[Expected, ...]:
        return self.exchanges[0].expected

    @property
    def wants_calls(self) -> bool:
        required = (not call.optional for exchange in self.exchanges for call in exchange.expected)
        return self.min_calls > 0 or bool(self.files) or any(required)

    def is_read_only(self, tool_name: str) -> bool:
        is_known = any(tool.name == tool_name for tool in self.tools if isinstance(tool, Tool))
        return self.side_effects is not None and is_known and tool_name not in self.side_effects


class CallMatcher:
    """Matches each call of an exchange, in order, to the first expected call that accepts it."""

    def __init__(self, case: Case, exchange: Exchange) -> None:
        self._case = case
        self._min_calls = case.min_calls if exchange is case.exchanges[0] else 0
        self._call_count = 0
        self._ordered = exchange.ordered
        self._unmatched = list(exchange.expected)
        self._matched: list[Expected] = []
        self._unexpected: list[Call] = []

    def match_call(self, call: Call) -> Expected | None:
        self._call_count += 1
        for index, expected_call in enumerate(self._unmatched):
            if _is_match(expected_call, call):
                self._matched.append(self._unmatched.pop(index))
                return expected_call
            if self._ordered and not expected_call.optional:
                break
        # Retrying a failed call is accepted, and returns the same error.
        repeated = next(
            (w for w in self._matched if (w.repeat or w.error is not None) and _is_match(w, call)), None
        )
        if repeated is None and self._case.allow_read_only and self._case.is_read_only(call.name):
            return Expected(call.name, call.arguments, {}, result=[])
        if repeated is None:
            self._unexpected.append(call)
        return repeated

    def get_failure(self, *, finished: bool = True) -> Failure | None:
        """Return the most specific failure. Missing calls alone are a failure only if `finished`."""
        unexpected, missing = (
            self._unexpected,
            [expected_call for expected_call in self._unmatched if not expected_call.optional],
        )
        if finished and not unexpected and not missing and self._call_count < self._min_calls:
            kind = "too_few_calls" if self._call_count else "no_call"
            return Failure(kind, f"expected at least {self._min_calls}")
        if not unexpected and not (missing and finished):
            return None
        missing_names = ", ".join(expected_call.name for expected_call in missing)
        if not missing:
            return Failure("unwanted_call", f"{unexpected[0].name} {format_json(unexpected[0].arguments)}")
        if not self._call_count:
            return Failure("no_call", f"expected {missing_names}")
        argument_failures = [
            expected_call.list_failures(call.arguments)
            for expected_call in missing
            for call in unexpected
            if call.name == expected_call.name
        ]
        if unexpected and not argument_failures:
            return Failure("wrong_tool", f"called {unexpected[0].name}, expected {missing_names}")
        if finished and len(unexpected) < len(missing):
            return Failure(
                "too_few_calls", f"{len(missing) - len(unexpected)} short; expected {missing_names}"
            )
        nearest = min(argument_failures, key=len)
        return nearest[0] if nearest else Failure("wrong_order", f"expected {missing_names}")


def judge(case: Case, calls: Sequence[Call]) -> Failure | None:
    """Judge the calls of a single turn. None means that they are right."""
    matcher = CallMatcher(case, case.exchanges[0])
    for call in calls:
        matcher.match_call(call)
    return matcher.get_failure()


def sample_by_category(cases: Iterable[Case], limit: int | None) -> list[Case]:
    """Take `limit` cases a category at even steps, in their original order, which prompt caches rely on."""
    if limit is not None and limit < 1:
        raise UsageError(f"The limit must be at least 1, not {limit}.")
    categories: dict[str, list[tuple[int, Case]]] = {}
    for index, case in enumerate(cases):
        categories.setdefault(case.category, []).append((index, case))
    sampled = []
    for members in categories.values():
        count = min(limit or len(members), len(members))
        sampled += [members[step * len(members) // count] for step in range(count)]
    return [case for _, case in sorted(sampled)]


def _is_match(expected_call: Expected, call: Call) -> bool:
    return expected_call.name == call.name and not expected_call.list_failures(call.arguments)
