"""The HTTP status and error code of each failure."""

import logging
import traceback
from asyncio import CancelledError

from agentkit.errors import ContextError, ModelBusyError, ModelError, ModelNotFoundError, UsageError

logger = logging.getLogger("agentkit.server")


class APIError(Exception):
    """A failed request. Each protocol adapter formats it in its own error shape."""

    def __init__(
        self,
        status: int,
        code: str,
        message: str,
        param: str | None = None,
        retry_after: int | str | None = None,
    ) -> None:
        super().__init__(message)
        self.status, self.code, self.message, self.param = status, code, message, param
        self.retry_after = retry_after


class InvalidFieldError(APIError):
    def __init__(self, param: str, problem: str) -> None:
        super().__init__(400, "invalid_request", f"{param} {problem}.", param)


class UnsupportedFeatureError(APIError):
    def __init__(self, param: str, feature: str) -> None:
        super().__init__(400, "unsupported", f"This server does not support {feature} ({param}).", param)


def to_api_error(error: BaseException) -> APIError:
    match error:
        case APIError():
            return error
        case CancelledError():  # An ASGI server cancels the requests that outlast its shutdown timeout.
            return APIError(503, "shutting_down", "The proxy is shutting down. Try again.", retry_after=1)
        case ContextError():
            return APIError(400, "context_length_exceeded", str(error), "messages")
        case ModelNotFoundError():
            return APIError(404, "model_not_found", str(error), "model")
        case UsageError():
            return APIError(400, "invalid_request", str(error))
        case RecursionError():
            return APIError(400, "invalid_request", "The request is nested too deeply.")
        case ModelBusyError():
            code = "rate_limit_exceeded" if error.status == 429 else "unavailable"
            retry_after = error.retry_after if (error.retry_after or "").isascii() else None
            return APIError(error.status, code, str(error), retry_after=retry_after)
        case ModelError():
            return APIError(502, "model_error", str(error))
    # An exception's message may quote a prompt, so only its type and traceback are logged.
    logger.error("%s at\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return APIError(500, "internal_error", "The proxy failed. The traceback is in its log.")
