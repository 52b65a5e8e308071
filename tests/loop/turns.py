"""A scripted back end that declares capabilities and keeps its requests, and a way to take one turn."""

import asyncio
from dataclasses import replace

from agentkit import Message, Toolbox, Usage
from agentkit.errors import ContextError
from agentkit.loop.settings import Settings
from agentkit.loop.turn import Turn, take_turn
from agentkit.models.base import Chunk, ModelInfo, transcript


class Backend:
    """Streams its replies three characters at a time. `fits` is the longest prompt that it accepts."""

    def __init__(self, *replies, fits=None, **info):
        self.replies, self.fits, self.requests, self.sent = replies, fits, [], 0
        self.info = replace(ModelInfo("scripted"), **info)

    async def describe(self):
        return self.info

    async def render(self, prompt):
        return transcript(prompt)

    async def generate(self, request):
        if self.fits and len(transcript(request.prompt)) > self.fits:
            raise ContextError("too long")
        reply = self.replies[min(len(self.requests), len(self.replies) - 1)]
        text, finish = reply if isinstance(reply, tuple) else (reply, "stop")
        self.requests.append(request)
        for at in range(0, len(text), 3):
            self.sent += 3
            yield Chunk(text[at : at + 3])
            await asyncio.sleep(0)
        yield Chunk(finish=finish, usage=Usage(10, 5))

    @property
    def prompts(self):
        return [transcript(request.prompt) for request in self.requests]


def take(model, messages, tools=(), settings=None, **demands):
    """Give the turn's last event, and all of them."""
    messages = [Message("user", messages)] if isinstance(messages, str) else messages

    async def events():
        turn = Turn(messages, Toolbox(tools), **demands)
        return [event async for event in take_turn(model, turn, Settings(**settings or {}))]

    found = asyncio.run(events())
    return found[-1], found
