"""Request validation: the base model and the field types that the protocols share."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    FailFast,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from agentkit.server.errors import APIError, InvalidFieldError, UnsupportedFeatureError

_OBJECT_ERRORS = ("dict_type", "model_type")  # Their messages name Python types.

type JSONObject = dict[str, Any]
type Array[T] = Annotated[list[T], FailFast()]  # A long invalid list would otherwise give an error per item.
type TokenCount = Annotated[int, Field(ge=1)]
type StopStrings = Annotated[
    Array[Annotated[str, StringConstraints(max_length=256)]],
    Field(max_length=32),
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
]


class RequestModel(BaseModel):
    """An object in a request. A null counts as absent, and unknown keys are ignored."""

    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)
    unsupported_fields: ClassVar[Mapping[str, str]] = {}
    """The keys that are refused when set, since ignoring them would change the response, and each feature."""

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, data: Any) -> Any:
        if isinstance(data, dict) and None in data.values():
            return {key: value for key, value in data.items() if value is not None}
        return data

    @classmethod
    def parse_body(cls, body: JSONObject) -> Self:
        """Validate a request body. Raise an `APIError` that names the path of the first invalid field."""
        for key, feature in cls.unsupported_fields.items():
            if body.get(key):
                raise UnsupportedFeatureError(key, feature)
        try:
            return cls.model_validate(body)
        except ValidationError as error:
            raise _convert_validation_error(error, body) from None


class SamplingFields(RequestModel):
    temperature: Annotated[float, Field(ge=0, le=100)] | None = None
    top_p: float | None = None
    top_k: int | None = None
    min_p: float | None = None
    seed: int | None = None
    presence_penalty: float | None = None
    frequency_penalty: float | None = None

    def get_sampling(self) -> dict[str, float]:
        """Return the fields that belong in `Settings.sampling`."""
        return self.model_dump(
            include=SamplingFields.model_fields.keys() - {"temperature"}, exclude_none=True
        )


def _convert_validation_error(error: ValidationError, body: JSONObject) -> APIError:
    details = error.errors(include_url=False, include_input=False, include_context=False)
    paths = [_format_path(detail["loc"], body, is_missing=detail["type"] == "missing") for detail in details]
    # A union reports an error for each member. The deepest path under the first one is the most specific.
    path = max((path for path in paths if path.startswith(paths[0])), key=len)
    matching = [detail for detail, other in zip(details, paths, strict=True) if other == path]
    if matching[0]["type"] == "missing":
        return InvalidFieldError(path, "is required")
    reasons = ("Input should be an object" if d["type"] in _OBJECT_ERRORS else d["msg"] for d in matching)
    return InvalidFieldError(path, f"is invalid: {'; or '.join(dict.fromkeys(reasons))}")


def _format_path(location: Sequence[int | str], value: Any, *, is_missing: bool) -> str:
    """Format a pydantic location as `messages[0].role`, without the names of union members."""
    path = ""
    for key in location:
        if isinstance(value, list) and isinstance(key, int):
            path, value = f"{path}[{key}]", value[key]
        elif isinstance(value, dict) and value.get(key) is not None:
            path, value = f"{path}.{key!s:.100}", value[key]
    return (f"{path}.{location[-1]}" if is_missing else path).removeprefix(".")
