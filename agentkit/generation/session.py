"""The requests that one turn sends to its model. Each is recorded as a `Generated` event."""

import time
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import Any

from agentkit.events import Generated, TurnEvent
from agentkit.messages import Finish, Usage
from agentkit.models.base import Chunk, Model, ModelInfo, Request
from agentkit.prompting.conversation import RenderedPrompt
from agentkit.tools.constraints import to_gbnf

_TOP_LOGPROBS = 20  # The most that Ollama returns.


@dataclass
class ModelSession:
    model: Model
    info: ModelInfo
    emit: Callable[[TurnEvent], None]
    max_tokens: int = 1024
    temperature: float = 0.0
    sampling: Mapping[str, float] = field(default_factory=dict)
    think_budget: int = 0
    """The maximum number of reasoning tokens. With 0, the model does not think."""
    usage: Usage = field(default_factory=Usage)

    async def stream(
        self,
        prompt: RenderedPrompt,
        purpose: str,
        *,
        max_tokens: int | None = None,
        prefill: str = "",
        stop: tuple[str, ...] = (),
        schema: dict[str, Any] | None = None,
        logprobs: bool = False,
    ) -> AsyncGenerator[Chunk]:
        """`schema` must be simplified. Closing the generator early still records what was generated."""
        is_probe = (
            max_tokens == 1 and purpose != "reply"
        )  # A probe measures the model, so it does not sample.
        request = Request(
            prompt.prompt,
            prefill=prompt.reasoning + prefill,
            max_tokens=max_tokens or self.max_tokens,
            temperature=0.0 if is_probe else self.temperature,
            stop=(*prompt.stop, *stop),
            grammar=to_gbnf(schema) if schema and self.info.grammar else None,
            schema=schema,
            top_logprobs=_TOP_LOGPROBS * logprobs,
            sampling={} if is_probe else self.sampling,
            fixed=prompt.fixed,
        )
        text = await self.model.render(prompt.prompt) + request.prefill
        started, pieces, usage = time.perf_counter(), list[str](), None
        finish: Finish = "stop"
        try:
            async with aclosing(self.model.generate(request)) as chunks:
                async for chunk in chunks:
                    pieces.append(chunk.text)
                    finish, usage = chunk.finish or finish, chunk.usage or usage
                    yield chunk
        finally:
            if pieces:
                usage = usage or Usage(completion_tokens=len(pieces))
                self.usage += usage
                seconds = time.perf_counter() - started
                self.emit(Generated(text, "".join(pieces), finish, usage, seconds, purpose))

    async def generate(self, prompt: RenderedPrompt, purpose: str, **options: Any) -> Chunk:
        chunks = [chunk async for chunk in self.stream(prompt, purpose, **options)]
        tokens = tuple(token for chunk in chunks for token in chunk.tokens)
        return Chunk("".join(chunk.text for chunk in chunks), tokens, chunks[-1].finish, chunks[-1].usage)
