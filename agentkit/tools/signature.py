"""From a function's type hints and docstring to a schema, and from arguments back to those types."""

import functools
import inspect
import json
import typing
from annotationlib import Format, ForwardRef
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from agentkit.errors import ToolError, UsageError
from agentkit.tools.values import format_json_path


class _InjectedCaller:
    """Marks a parameter that the model neither sees nor sets."""


Caller = Annotated[str | None, _InjectedCaller]
"""Annotate a parameter with this to receive the signed-in caller of the run."""

_JSON_NATIVE_TYPES = (Any, str, int, bool)


class Signature:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        source = function.func if isinstance(function, functools.partial) else function
        self.name: str = getattr(source, "__name__", type(source).__name__)
        self._doc = inspect.getdoc(source) or ""
        try:
            parameters = [
                *inspect.signature(function, annotation_format=Format.FORWARDREF).parameters.values()
            ]
            hinted = source if inspect.isroutine(source) or inspect.isclass(source) else type(source).__call__
            self._hints = _get_type_hints(hinted, [parameter.name for parameter in parameters])
        except (NameError, TypeError, ValueError) as error:
            raise UsageError(f"Cannot read the signature of {self.name}: {error}.") from None
        # What a partial has fixed is the application's choice, not the model's.
        self._fixed = function.keywords if isinstance(function, functools.partial) else {}
        self.is_method = bool(parameters) and parameters[0].name == "self"
        self.accepts_extra = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)
        self._parameters = [
            parameter
            for parameter in parameters[self.is_method :]
            if parameter.name not in self._fixed
            and parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
        ]
        self._callers = [name for name, hint in self._hints.items() if _is_caller(hint)]
        self._visible = [parameter for parameter in self._parameters if parameter.name not in self._callers]

    def build_schema(self) -> tuple[str, dict[str, Any]]:
        """Return the description and the schema of the parameters."""
        import docstring_parser
        import pydantic

        doc = docstring_parser.parse(self._doc)
        try:
            schema = self._model.model_json_schema(schema_generator=_make_schema_generator())
        except pydantic.PydanticUserError as error:
            cause = error.message.split(". ")[0]
            raise UsageError(f"A parameter of {self.name} has no JSON form: {cause}.") from None
        for parameter in doc.params:
            if parameter.description and parameter.arg_name in schema["properties"]:
                text = " ".join(parameter.description.split())
                schema["properties"][parameter.arg_name].setdefault("description", text)
        return (doc.description or "").strip(), schema | {"additionalProperties": self.accepts_extra}

    def bind_arguments(self, arguments: dict[str, Any], caller: Any) -> Callable[[], Any]:
        """Return the call, with each argument converted to its annotated type."""
        keywords = (
            arguments
            | self._convert_arguments(arguments)
            | dict.fromkeys(self._callers, caller)
            | self._fixed
        )
        positional = [
            keywords.pop(p.name, p.default) for p in self._parameters if p.kind is p.POSITIONAL_ONLY
        ]
        return functools.partial(self._function, *positional, **keywords)

    def _convert_arguments(self, arguments: dict[str, Any]) -> dict[str, Any]:
        if all(
            self._hints.get(p.name, Any) in _JSON_NATIVE_TYPES and not _is_field(p.default)
            for p in self._visible
        ):
            return {}
        with raise_as_tool_error():
            values = self._model.model_validate_json(json.dumps(arguments))
        return {
            parameter.name: getattr(values, f"p{index}")
            for index, parameter in enumerate(self._visible)
            if parameter.name in arguments
            or parameter.default is parameter.empty
            or _is_field(parameter.default)
        }

    @functools.cached_property
    def _model(self) -> Any:
        import pydantic

        # Aliases, because names such as `json`, `schema` and `_id` mean something to a pydantic model.
        fields: dict[str, Any] = {
            f"p{index}": (
                Annotated[self._hints.get(parameter.name, Any), pydantic.Field(alias=parameter.name)],
                ... if parameter.default is parameter.empty else parameter.default,
            )
            for index, parameter in enumerate(self._visible)
        }
        return pydantic.create_model("Arguments", **fields)


@contextmanager
def raise_as_tool_error(*error_types: type[Exception]) -> Iterator[None]:
    """Convert pydantic's `ValidationError`, and `error_types`, to a `ToolError` that the model can act on."""
    import pydantic

    try:
        yield
    except pydantic.ValidationError as error:
        details = (f"{format_json_path(detail['loc'])}: {detail['msg']}" for detail in error.errors())
        raise ToolError("; ".join(details)) from None
    except error_types as error:
        raise ToolError(str(error)) from None


def _get_type_hints(function: Any, names: list[str]) -> dict[str, Any]:
    """The return type is not read, so it may name something that only a type checker imports."""
    hints = typing.get_type_hints(function, include_extras=True, format=Format.FORWARDREF)
    return {
        name: _add_description(_unwrap_alias(_resolve_hint(hints[name]))) for name in names if name in hints
    }


def _resolve_hint(hint: Any) -> Any:
    """Raise `NameError` if any part of a hint is undefined."""
    if isinstance(hint, ForwardRef):
        return hint.evaluate()
    for part in typing.get_args(hint):
        _resolve_hint(part)
    return hint


def _unwrap_alias(hint: Any) -> Any:
    return _unwrap_alias(hint.__value__) if isinstance(hint, typing.TypeAliasType) else hint


def _add_description(hint: Any) -> Any:
    """`Annotated[int, "How many"]` describes the parameter."""
    descriptions = [item for item in getattr(hint, "__metadata__", ()) if isinstance(item, str)]
    if not descriptions:
        return hint
    import pydantic

    return Annotated[hint, pydantic.Field(description=descriptions[0])]


def _is_caller(hint: Any, within: tuple[Any, ...] = ()) -> bool:
    """Also behind a `type` alias, which may refer to itself."""
    parts = (hint.__value__,) if isinstance(hint, typing.TypeAliasType) else typing.get_args(hint)
    inside = (_is_caller(part, (*within, hint)) for part in parts if part not in within)
    return hint is _InjectedCaller or any(inside)


def _is_field(default: Any) -> bool:
    return type(default).__name__ == "FieldInfo"


@functools.cache
def _make_schema_generator() -> Any:
    """A schema generator without titles, which only repeat names and cost tokens."""
    from pydantic.json_schema import GenerateJsonSchema

    class UntitledGenerator(GenerateJsonSchema):
        ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}  # noqa: RUF012

        def field_title_should_be_set(self, schema: Any) -> bool:
            return False

        def generate(self, schema: Any, mode: Any = "validation") -> dict[str, Any]:
            generated = super().generate(schema, mode)
            for part in (generated, *generated.get("$defs", {}).values()):
                part.pop("title", None)
            return generated

    return UntitledGenerator
