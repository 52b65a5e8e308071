"""Detect an unmarked call that the model only repeats from a tool result."""

import itertools
import re

from agentkit.extraction.interpreter import CallInterpreter
from agentkit.extraction.literals import parse_object
from agentkit.messages import Call, Correction
from agentkit.tools.values import InvalidValueError

# An echo may differ from its source in whitespace, quotes and escapes.
_FORMATTING = re.compile(r"""\\+[nrt]|[\s"'“”‘’\\]+""")
_BRACE = re.compile(r"\{")
_CONTEXT_LENGTH = 2000
_MAX_OCCURRENCES = 200


class EchoDetector:
    def __init__(self, results: list[str], interpreter: CallInterpreter) -> None:
        self._results, self._interpreter = results, interpreter
        self._normalized: dict[int, str] = {}
        self._result_indexes: dict[str, list[int]] = {}
        self._calls: dict[str, list[Call]] = {}

    def is_echo(self, text: str, outcomes: list[Call | list[Correction]]) -> bool:
        """Whether a tool result contains `text`, or one of the calls in `outcomes` in another format."""
        normalized = _FORMATTING.sub("", text).strip("[]")
        for outcome in outcomes:
            name = outcome.name if isinstance(outcome, Call) else outcome[0].tool or ""
            if any(normalized in self._get_normalized(index) for index in self._find_results(name)):
                return True
            if isinstance(outcome, Call) and outcome in self._find_calls(name):
                return True
        return False

    def _get_normalized(self, index: int) -> str:
        if index not in self._normalized:
            self._normalized[index] = _FORMATTING.sub("", self._results[index])
        return self._normalized[index]

    def _find_results(self, name: str) -> list[int]:
        if name not in self._result_indexes:
            self._result_indexes[name] = [
                i for i, result in enumerate(self._results) if _compile_name_pattern(name).search(result)
            ]
        return self._result_indexes[name]

    def _find_calls(self, name: str) -> list[Call]:
        """Parse from the braces before each occurrence of `name`, since any text may surround a call."""
        if name not in self._calls:
            occurrences = (
                p
                for i in self._find_results(name)
                for p in _compile_name_pattern(name).finditer(self._results[i])
            )
            excerpts = []
            for occurrence in itertools.islice(occurrences, _MAX_OCCURRENCES):
                end = occurrence.end() + _CONTEXT_LENGTH
                braces = [
                    *_BRACE.finditer(
                        occurrence.string, max(occurrence.start() - _CONTEXT_LENGTH, 0), occurrence.start()
                    )
                ]
                excerpts += [occurrence.string[brace.start() : end] for brace in braces[-2:]]
            self._calls[name] = [
                call
                for excerpt in excerpts
                for form in {excerpt, excerpt.replace('\\"', '"')}
                for call in self._parse_calls(form)
            ]
        return self._calls[name]

    def _parse_calls(self, excerpt: str) -> list[Call]:
        try:
            parsed = parse_object(excerpt, is_whole_text=False)
            interpretation = self._interpreter.interpret(parsed[0], marked=False) if parsed else None
        except InvalidValueError:
            return []  # A result that exceeds a limit must not reject the reply.
        return (
            [outcome for outcome in interpretation.results if isinstance(outcome, Call)]
            if interpretation
            else []
        )


def _compile_name_pattern(name: str) -> re.Pattern[str]:
    return re.compile("[-_]".join(map(re.escape, re.split("[-_]", name))), re.IGNORECASE)
