"""Exceptions, for the caller's mistakes and failed I/O. A model's mistakes are corrections instead."""


class AgentkitError(Exception):
    """The base of our errors. The message names the cause and says what to do."""


class UsageError(AgentkitError, ValueError):
    """A setting, file, tool definition or message that cannot be used as given."""


class ModelError(AgentkitError):
    """The model could not be loaded or reached, or failed while generating."""


class ModelNotFoundError(ModelError):
    """The back end has no model of that name."""


class ModelBusyError(ModelError):
    """The server still answered 429 or 503 after the retries. `retry_after` is its Retry-After header."""

    def __init__(self, message: str, status: int = 503, retry_after: str | None = None) -> None:
        super().__init__(message)
        self.status, self.retry_after = status, retry_after


class ContextError(ModelError):
    """The prompt does not fit the model's window."""


class ToolError(AgentkitError):
    """Raise this in a tool to give the model exactly this message as an error result."""


class CallInterruptedError(ToolError):
    """A call was sent and no result came back, so it may have had its effect."""
