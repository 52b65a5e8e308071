"""Check arguments against one schema: coerce, validate and explain."""

from typing import Any

from agentkit.messages import Call, Correction
from agentkit.tools.validation.coercion import Coercion
from agentkit.tools.validation.corrections import explain_error, explain_invalid_value
from agentkit.tools.validation.patterns import reset_deadline
from agentkit.tools.validation.undeclared import UndeclaredKeyChecker
from agentkit.tools.values import InvalidValueError, make_depth_error

_MAX_ERRORS = 8  # More would crowd a small model's context window.


class Checker:
    """Holds a normalised schema. Raises UsageError if that is not valid.

    With `closed`, an argument that no branch of the schema declares is refused.
    """

    def __init__(self, schema: dict[str, Any], *, closed: bool = False) -> None:
        from agentkit.tools.validation.validator import Validator, check_schema  # It imports jsonschema.

        check_schema(schema)
        self._schema = schema
        self._validator = Validator(schema)
        self._key_checker = UndeclaredKeyChecker(schema, self._validator.is_valid, closed=closed)

    def check(self, name: str, arguments: Any) -> Call | list[Correction]:
        reset_deadline()
        coercion = Coercion(self._validator.is_valid)
        try:
            arguments = coercion.coerce_value(arguments, self._schema)
            errors = self._validator.list_errors(arguments, self._schema, _MAX_ERRORS)
            corrections = [correction for error in errors for correction in explain_error(error, name)]
            reported = {correction.path for correction in corrections}
            undeclared = self._key_checker.list_corrections(arguments, name, _MAX_ERRORS)
        except InvalidValueError as error:
            return [explain_invalid_value(error, name)]
        except RecursionError:
            return [explain_invalid_value(make_depth_error(), name)]
        corrections += [correction for correction in undeclared if correction.path not in reported]
        return list(dict.fromkeys(corrections)) or Call(
            name, arguments, tuple(dict.fromkeys(coercion.repairs))
        )
