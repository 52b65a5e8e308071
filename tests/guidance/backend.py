"""A scripted back end with prefill and log-probabilities, which is certain of its replies."""

from agentkit import Usage
from agentkit.models.base import Chunk, ModelInfo, Token, transcript


class CertainBackend:
    """Continues a prefill of `reply`, one character a token. Any other prefill continues with `answer`."""

    def __init__(self, reply, answer="Understood.", parameters=7):
        self.reply, self.answer, self.requests = reply, answer, []
        self.info = ModelInfo(f"certain-{parameters}", prefill=True, logprobs=True, parameters=parameters)

    async def describe(self):
        return self.info

    async def render(self, prompt):
        return transcript(prompt)

    async def generate(self, request):
        self.requests.append(request)
        has_result = "<tool-result>" in transcript(request.prompt[-1:]) and not isinstance(
            request.prompt, str
        )
        script = self.answer if has_result else self.reply
        if not script.startswith(request.prefill):
            script = self.answer if self.answer.startswith(request.prefill) else request.prefill
        text = script.removeprefix(request.prefill)
        for stop in request.stop:
            text = text.partition(stop)[0]
        for character in text[: request.max_tokens]:
            yield Chunk(character, (Token(character, 0.0, {self.answer[0]: -30.0, character: 0.0}),))
        yield Chunk(finish="length" if len(text) > request.max_tokens else "stop", usage=Usage(10, 5))
