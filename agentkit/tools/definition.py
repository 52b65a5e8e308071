"""A tool: its name, description and schema, and the function behind it."""

import dataclasses
import functools
import inspect
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, TypedDict, Unpack, overload

from agentkit.errors import UsageError
from agentkit.tools.adapters import is_framework_tool, read_framework_tool
from agentkit.tools.schema.flattening import list_property_names
from agentkit.tools.schema.normalising import normalise_parameters
from agentkit.tools.signature import Caller, Signature
from agentkit.tools.validation.checker import Checker

__all__ = ["Caller", "Tool", "tool"]

_LIST_OPTIONS = ("secret", "examples", "requires")


@dataclasses.dataclass(frozen=True, eq=False)
class Tool:
    """Something that a model can call. Without a `function`, running it is up to the application."""

    name: str
    description: str = ""
    parameters: dict[str, Any] = dataclasses.field(default_factory=dict)
    """JSON Schema for the arguments, normalised on construction."""
    function: Callable[..., Any] | None = None
    approval: bool = False
    """Each call needs a person's consent."""
    timeout: float | None = None
    repeatable: bool = False
    """The same call twice in a row is meant, as with a dice roll."""
    secret: Collection[str] = ()
    """Arguments whose values stay out of the record."""
    examples: Collection[str] = ()
    """Requests that this tool serves. They help guidance to choose it, and the model never sees them."""
    read_only: bool | None = None
    """True if a call has no side effects. With None, guidance infers it."""
    read_only_hint: bool | None = None
    """An untrusted claim about `read_only`, such as an MCP server's. Guidance uses it as evidence."""
    terminal: bool = False
    """A successful call ends the run, and its result is the answer."""
    requires: Collection[str] = ()
    """Names of the tools that must have succeeded before this one may run."""
    preview: Callable[..., Any] | None = None
    """Takes the tool's arguments and, with no side effects, returns a mapping that tells an approver more."""
    checker: Checker = dataclasses.field(init=False, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip() or not self.name.isprintable():
            raise UsageError(f"A tool needs a name on one line, not {self.name!r:.60}.")
        try:
            lists = {name: _to_strings(name, getattr(self, name)) for name in _LIST_OPTIONS}
            if self.name in lists["requires"]:
                raise UsageError("it requires itself")
            for name in ("read_only", "read_only_hint"):
                if not isinstance(getattr(self, name), bool | None):
                    raise UsageError(f"{name} must be True, False or None, not {getattr(self, name)!r:.60}")
            if not isinstance(self.description, str):
                raise UsageError("its description must be a string")
            if self.timeout is not None and not self.timeout > 0:
                raise UsageError("its timeout must be above zero")
            if self.preview is not None and not callable(self.preview):
                raise UsageError(f"preview must be a function, not {self.preview!r:.60}")
            parameters = normalise_parameters(self.parameters)
            is_closed = self.function is not None and not self._signature.accepts_extra
            checker = Checker(parameters, closed=is_closed)
            declared = list_property_names(parameters)
            # `additionalProperties` would also refuse the properties that only a subschema declares.
            if is_closed and parameters["properties"].keys() >= set(declared):
                parameters.setdefault("additionalProperties", False)
            if unknown := [name for name in lists["secret"] if name not in declared]:
                raise UsageError(f"the secret {unknown[0]!r} is not one of its parameters")
        except (UsageError, TypeError, AttributeError) as error:
            cause = str(error).rstrip(".") if isinstance(error, UsageError) else "its schema is malformed"
            raise UsageError(f"The tool {self.name!r} cannot be used: {cause}.") from None
        vars(self).update(parameters=parameters, checker=checker, **lists)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._callable(*args, **kwargs)

    def __get__(self, instance: object, owner: type | None = None) -> Tool:
        """A decorated method becomes a tool of its instance."""
        if instance is None or self.function is None or not self._signature.is_method:
            return self
        preview = self.preview
        if preview is not None and Signature(preview).is_method:
            preview = preview.__get__(instance)
        return dataclasses.replace(self, function=self.function.__get__(instance), preview=preview)

    async def invoke(self, arguments: dict[str, Any], caller: Any = None) -> Any:
        """Run the function on checked arguments. Timeouts and approval are the dispatcher's."""
        return await _call_function(self._signature.bind_arguments(arguments, caller))

    async def get_preview(self, arguments: dict[str, Any], caller: Any = None) -> dict[str, str] | None:
        """Run `preview` on checked arguments, if the tool has one. Its exceptions propagate."""
        if self.preview is None:
            return None
        details = await _call_function(Signature(self.preview).bind_arguments(arguments, caller))
        if not isinstance(details, Mapping):
            raise UsageError(f"The preview of {self.name!r} must return a mapping, not {details!r:.60}.")
        return {str(key): str(value) for key, value in details.items()}

    @property
    def _callable(self) -> Callable[..., Any]:
        if self.function is None:
            raise UsageError(f"The tool {self.name!r} is only a definition: it has no function to run.")
        return self.function

    @functools.cached_property
    def _signature(self) -> Signature:
        return Signature(self._callable)


async def _call_function(call: Callable[[], Any]) -> Any:
    from agentkit.threads import in_thread  # It imports asyncio, which the extractor alone does not need.

    result = call() if inspect.iscoroutinefunction(call) else await in_thread(call)
    return await result if inspect.isawaitable(result) else result


def _to_strings(option: str, value: Any) -> tuple[str, ...]:
    """Normalise an option that is a string or an iterable of strings."""
    items = tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)
    if not all(isinstance(item, str) for item in items):
        raise UsageError(f"{option} must be a string or a list of strings, not {value!r:.60}")
    return tuple(dict.fromkeys(items))


class ToolOptions(TypedDict, total=False):
    name: str
    description: str
    approval: bool
    timeout: float | None
    repeatable: bool
    secret: Collection[str]
    examples: Collection[str]
    read_only: bool | None
    terminal: bool
    requires: Collection[str]
    preview: Callable[..., Any] | None


@overload
def tool(function: Callable[..., Any], /, **options: Unpack[ToolOptions]) -> Tool: ...
@overload
def tool(**options: Unpack[ToolOptions]) -> Callable[[Callable[..., Any]], Tool]: ...
def tool(function: Any = None, /, **options: Unpack[ToolOptions]) -> Any:
    """Make a tool from a function's name, type hints and docstring. It stays callable as the function."""
    if function is None:
        return functools.partial(tool, **options)
    if isinstance(function, Tool):
        return dataclasses.replace(function, **options)
    if is_framework_tool(function):
        return dataclasses.replace(Tool(**read_framework_tool(function)), **options)
    if not callable(function):
        raise UsageError(f"@tool takes a function, not {function!r:.60}. To name one, use @tool(name=...).")
    signature = Signature(function)
    description, schema = signature.build_schema()
    fields: dict[str, Any] = {"name": signature.name, "description": description, **options}
    if fields["name"] == "<lambda>":
        raise UsageError("A lambda has no name for the model to call. Use tool(function, name=...).")
    created = Tool(parameters=normalise_parameters(schema, from_python=True), function=function, **fields)
    vars(created).update(
        _signature=signature, __name__=created.name, __doc__=function.__doc__, __wrapped__=function
    )
    return created
