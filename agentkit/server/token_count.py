"""Count the tokens in a turn's prompt without generating a reply."""

import math

from agentkit.generation.adaptation import adapt_to_model
from agentkit.generation.replies import ReplyGenerator
from agentkit.generation.session import ModelSession
from agentkit.loop.settings import Settings
from agentkit.loop.turn import Turn
from agentkit.models import Model
from agentkit.prompting.conversation import PromptBuilder

_BYTES_PER_TOKEN = 3.5  # Code and JSON have about 3, English about 4. An overestimate compacts in time.


async def count_prompt_tokens(model: Model, turn: Turn, settings: Settings) -> int:
    """Count the prompt that lists every tool. Without a tokenizer in the back end, estimate from its size."""
    info = await model.describe()
    session = ModelSession(model, info, lambda event: None)
    prompt, profile = settings.resolve(info)
    if turn.available_tools:
        prompt, profile = await adapt_to_model(session, prompt, profile)
    builder = PromptBuilder(prompt, info.chat, info.control_tokens, examples="examples" in profile.steps)
    generator = ReplyGenerator(session, builder, turn, turn.messages)
    rendered = await generator.build_prompt(generator.listed_tools)
    text = await model.render(rendered.prompt)
    if count_tokens := getattr(model, "count_tokens", None):
        return int(await count_tokens(text))
    return math.ceil(len(text.encode(errors="replace")) / _BYTES_PER_TOKEN)
