"""Any Python callable as a model."""

import inspect
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Generator, Iterator
from contextlib import aclosing
from typing import Any

from agentkit.errors import AgentkitError, ModelError
from agentkit.messages import Finish, Usage
from agentkit.models.base import Chunk, ModelInfo, PromptInput, Request, transcript
from agentkit.models.stops import StopFilter
from agentkit.models.vocabulary import COMMON_CONTROL_TOKENS
from agentkit.threads import Worker, in_thread

_END = object()


class FunctionModel:
    """A function, sync or async, that takes the prompt and returns the reply or yields it in pieces.

    A piece is text, or a `Chunk` where the function has a finish reason or usage to report.
    """

    def __init__(self, function: Callable[[str], Any], context: int | None = None) -> None:
        self._function = function
        name = getattr(function, "__name__", type(function).__name__)
        self._info = ModelInfo(name, context, chat=False, control_tokens=COMMON_CONTROL_TOKENS)

    async def describe(self) -> ModelInfo:
        return self._info

    async def render(self, prompt: PromptInput) -> str:
        return transcript(prompt)

    async def generate(self, request: Request) -> AsyncGenerator[Chunk]:
        stops, usage = StopFilter(request.stop), Usage()
        finish: Finish | None = None
        try:
            async with aclosing(self._iterate_pieces(transcript(request.prompt))) as pieces:
                async for piece in pieces:
                    if isinstance(piece, Chunk):
                        finish, usage, piece = piece.finish or finish, piece.usage or usage, piece.text
                    if not isinstance(piece, str):
                        raise ModelError(
                            f"The model {self._info.name} gave {type(piece).__name__}, not text."
                        )
                    if text := stops.feed(piece):
                        yield Chunk(text)
                    if stops.matched is not None:
                        finish = "stop"
                        break
        except AgentkitError:
            raise
        except Exception as error:
            raise ModelError(f"The model {self._info.name} raised {type(error).__name__}: {error}") from error
        yield Chunk(stops.close(), (), finish or "stop", usage, stop_confirmed=finish is not None)

    async def _iterate_pieces(self, prompt: str) -> AsyncGenerator[Any]:
        function = self._function
        if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
            reply = function(prompt)
        else:
            reply = await in_thread(lambda: function(prompt))
        if inspect.isawaitable(reply):
            reply = await reply
        if isinstance(reply, AsyncIterable):
            try:
                async for piece in reply:
                    yield piece
            finally:
                if isinstance(reply, AsyncGenerator):
                    await reply.aclose()
        elif isinstance(reply, Iterator):
            with Worker() as worker:  # One thread throughout, since a generator may hold thread-local state.
                try:
                    while (piece := await worker.run(lambda: next(reply, _END))) is not _END:
                        yield piece
                finally:
                    if isinstance(reply, Generator):
                        worker.submit(reply.close)
        else:
            for piece in reply if isinstance(reply, list | tuple) else [reply]:
                yield piece
