"""Typed output: from `output_type` to a JSON Schema, and from the answer's JSON to a value of that type."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from agentkit.errors import UsageError
from agentkit.history import plain
from agentkit.messages import Result
from agentkit.prompting import say


class OutputParser:
    """`output_type` is a JSON Schema, or any type that pydantic can validate."""

    def __init__(self, output_type: Any) -> None:
        self.schema: dict[str, Any]
        self.parse_answer: Callable[[str], Any]
        """Convert the JSON text of an answer, or raise `ValueError`."""
        if isinstance(output_type, Mapping):
            self.schema, self.parse_answer = _check_schema(dict(output_type)), json.loads
            return
        import pydantic

        try:
            if isinstance(output_type, str | list | tuple):
                raise TypeError("expected a type, such as list[str], or a JSON Schema as a dict")
            adapter = pydantic.TypeAdapter(output_type)
            self.schema, self.parse_answer = adapter.json_schema(), adapter.validate_json
        except (pydantic.PydanticUserError, TypeError, NameError) as error:
            cause = str(error).split(". ")[0]
            raise UsageError(f"output_type={output_type!r:.60} has no JSON Schema: {cause}.") from None

    def check_answer(self, answer: str) -> str | None:
        """Return a correction if `answer` cannot be converted, for example because a validator rejects it."""
        try:
            self.parse_answer(answer)
        except ValueError as error:
            return say("dispatcher/invalid_output", errors=_list_errors(error))
        return None

    def format_result(self, result: Result) -> str:
        """Return a terminal tool's result as the JSON text of an answer."""
        answer = json.dumps(plain(result.result), ensure_ascii=False)
        try:
            self._validate_json(answer)
        except ValueError as error:
            path, message = _list_errors(error)[0]
            raise UsageError(
                f"The terminal tool {result.name} returned a value that does not match output_type "
                f"at {path}: {message}."
            ) from None
        return answer

    def _validate_json(self, answer: str) -> None:
        """A turn validates its answer against the schema, but a tool's result has not been through one."""
        from jsonschema import ValidationError, validate
        from referencing import Registry

        value = self.parse_answer(answer)
        if self.parse_answer is json.loads:
            try:
                validate(value, self.schema, registry=Registry())
            except ValidationError as error:
                raise ValueError(error.message) from None


def _check_schema(schema: dict[str, Any]) -> dict[str, Any]:
    from jsonschema import SchemaError, validators

    try:
        validators.validator_for(schema).check_schema(schema)
    except SchemaError as error:
        raise UsageError(
            f"The output schema is not valid JSON Schema at {error.json_path}: {error.message}."
        ) from None
    return schema


def _list_errors(error: ValueError) -> list[tuple[str, str]]:
    """Return the JSON path and the message of each validation error."""
    import pydantic

    if not isinstance(error, pydantic.ValidationError):
        return [("$", str(error))]
    return [
        ("$" + "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in item["loc"]), item["msg"])
        for item in error.errors()[:8]
    ]
