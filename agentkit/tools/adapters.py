"""Read LangChain tools, pydantic-ai tools and pydantic classes.

They are recognised by their attributes, so a framework is imported only once one of its tools is given.
"""

import json
from typing import Any

from agentkit.errors import UsageError
from agentkit.tools.schema.normalising import normalise_parameters
from agentkit.tools.signature import raise_as_tool_error


def is_framework_tool(item: Any) -> bool:
    return _is_pydantic_class(item) or _is_langchain_tool(item) or _is_pydantic_ai_tool(item)


def read_framework_tool(item: Any) -> dict[str, Any]:
    """Return the fields of the `Tool` that runs `item`."""
    if _is_pydantic_class(item):
        return _read_pydantic_class(item)
    return _read_langchain_tool(item) if _is_langchain_tool(item) else _read_pydantic_ai_tool(item)


def _is_pydantic_class(item: Any) -> bool:
    return isinstance(item, type) and hasattr(item, "model_json_schema")


def _is_langchain_tool(item: Any) -> bool:
    return hasattr(type(item), "tool_call_schema")


def _is_pydantic_ai_tool(item: Any) -> bool:
    return hasattr(type(item), "tool_def") and hasattr(item, "function_schema")


def _read_pydantic_class(model: Any) -> dict[str, Any]:
    import pydantic

    if hasattr(model, "tool_call_schema"):
        raise UsageError(f"{model.__name__} is a LangChain tool class. Give an instance of it.")

    def create_instance(**arguments: Any) -> Any:
        with raise_as_tool_error():
            return model.model_validate_json(json.dumps(arguments))

    try:
        schema = normalise_parameters(model.model_json_schema(), from_python=True)
    except (pydantic.PydanticUserError, UsageError) as error:
        raise UsageError(
            f"The class {model.__name__} cannot be a tool: {str(error).splitlines()[0]}"
        ) from None
    description = schema.pop("description", "")
    return {
        "name": model.__name__,
        "description": description,
        "parameters": schema,
        "function": create_instance,
    }


def _read_langchain_tool(item: Any) -> dict[str, Any]:
    from langchain_core.tools import BaseTool, ToolException
    from langchain_core.utils.function_calling import convert_to_openai_tool

    schema = convert_to_openai_tool(item)["function"].get("parameters", {})
    for name, field in getattr(item.args_schema, "model_fields", {}).items():
        if field.is_required() and name not in item.tool_call_schema.model_fields:
            raise UsageError(
                f"The LangChain tool {item.name!r} needs the injected argument {name!r}, which agentkit "
                "cannot supply. Wrap it in a function that does."
            )

    def invoke_sync(**arguments: Any) -> Any:
        with raise_as_tool_error(ToolException):
            return item.invoke(arguments)

    async def invoke_async(**arguments: Any) -> Any:
        with raise_as_tool_error(ToolException):
            return await item.ainvoke(arguments)

    is_async = getattr(item, "coroutine", type(item)._arun is not BaseTool._arun)
    return {
        "name": item.name,
        "description": item.description,
        "parameters": normalise_parameters(schema, from_python=not isinstance(item.args_schema, dict)),
        "function": invoke_async if is_async else invoke_sync,
        "terminal": item.return_direct,
    }


def _read_pydantic_ai_tool(item: Any) -> dict[str, Any]:
    from pydantic_ai import ModelRetry, ToolReturn

    # Running the tool without its `prepare` or `args_validator` would drop a guard.
    for attribute in ("takes_ctx", "prepare", "args_validator"):
        if getattr(item, attribute):
            raise UsageError(
                f"The pydantic-ai tool {item.name!r} needs a RunContext ({attribute} is set), which agentkit "
                "cannot supply. Wrap it in a function that needs none."
            )

    async def invoke(**arguments: Any) -> Any:
        with raise_as_tool_error(ModelRetry):
            validated = item.function_schema.validator.validate_json(json.dumps(arguments))
            result = await item.function_schema.call(validated, None)
        return result.return_value if isinstance(result, ToolReturn) else result

    return {
        "name": item.name,
        "description": item.description or "",
        "parameters": item.function_schema.json_schema,
        "function": invoke,
        "approval": item.requires_approval,
        "timeout": item.timeout,
        "read_only": getattr(item.annotations, "read_only", None),
    }
