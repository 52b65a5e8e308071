"""A back end that records its requests, for the adapters' tests."""

import asyncio

from agentkit import Usage
from agentkit.models import Chunk, ModelInfo


class RecordingModel:
    def __init__(self, *, hangs=False, error=None):
        self.hangs, self.error = hangs, error
        self.requests, self.is_closed = [], False

    async def describe(self):
        return ModelInfo("recording", chat=False)

    async def render(self, prompt):
        return str(prompt)

    async def generate(self, request):
        self.requests.append(request)
        if self.error:
            raise self.error
        try:
            yield Chunk("Hello there. ")
            if self.hangs:
                await asyncio.Event().wait()
            yield Chunk(finish="stop", usage=Usage(10, 2, 4))
        finally:
            self.is_closed = True
