"""The tokenizer routes of vLLM and SGLang, through which their chat template is applied."""

from typing import Any

from agentkit.messages import Message
from agentkit.models.base import ChatPrompt
from agentkit.models.http import Endpoint
from agentkit.models.wire import format_chat_prompt


class TokenizerRoutes:
    def __init__(self, endpoint: Endpoint, engine: str) -> None:
        self._endpoint = endpoint
        self._decode_fields = {"skip_special_tokens": False} if engine == "sglang" else {}

    async def encode(self, text: str, *, add_special_tokens: bool) -> list[int]:
        return await self._tokenize({"prompt": text, "add_special_tokens": add_special_tokens})

    async def apply_template(self, prompt: ChatPrompt) -> str:
        return await self._decode(await self._tokenize(format_chat_prompt(prompt)))

    async def is_lossless(self) -> bool:
        """Return whether a rendered prompt encodes to the same tokens. Mistral's tokenizers fail this."""
        token_ids = await self._tokenize(format_chat_prompt(ChatPrompt((Message("user", "1 , 2 ."),))))
        return await self.encode(await self._decode(token_ids), add_special_tokens=False) == token_ids

    async def _tokenize(self, body: dict[str, Any]) -> list[int]:
        body.pop("parallel_tool_calls", None)
        response = await self._endpoint.json("/tokenize", body)
        with self._endpoint.check_response():
            return list(response["tokens"])

    async def _decode(self, token_ids: list[int]) -> str:
        response = await self._endpoint.json("/detokenize", {"tokens": token_ids, **self._decode_fields})
        with self._endpoint.check_response():
            return str(response["prompt"] if "prompt" in response else response["text"])
