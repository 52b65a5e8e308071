"""Adapt a prompt and a profile to a model's template, and to whether it follows instructions."""

from dataclasses import replace

from agentkit.events import Guided
from agentkit.generation.decoding import get_log_odds, get_top_logprobs
from agentkit.generation.native import resolve_native_prompt
from agentkit.generation.profiles import Profile
from agentkit.generation.session import ModelSession
from agentkit.messages import Message
from agentkit.models.base import ModelInfo
from agentkit.prompting import say
from agentkit.prompting.conversation import PromptBuilder
from agentkit.prompting.template import Prompt, load_prompt
from agentkit.tools import Tool

_MIN_OPENING = -1.5  # The log-odds of starting a call, from a model that needs no worked examples.
_CACHE_SIZE = 64
_needs_examples: dict[ModelInfo, bool] = {}


async def adapt_to_model(session: ModelSession, prompt: Prompt, profile: Profile) -> tuple[Prompt, Profile]:
    info, is_unproven = session.info, profile.is_generic
    if prompt.is_native:
        if native := await resolve_native_prompt(prompt, session.model, info):
            return native, _set_examples(profile, False)
        prompt, is_unproven = load_prompt("default" if info.chat else "base"), bool(profile.steps)
        if not profile.is_generic:
            session.emit(Guided("examples", {"message": say("guidance/intervention", reason="no_template")}))
    if is_unproven:
        return prompt, _set_examples(profile, await _probe_model(session))
    return prompt, profile


def _set_examples(profile: Profile, has_examples: bool) -> Profile:
    others = tuple(step for step in profile.steps if step != "examples")
    return replace(profile, steps=("examples",) * has_examples + others)


async def _probe_model(session: ModelSession) -> bool:
    """Whether the model fails to start a call for a plain request, when only an instruction shows how."""
    info = session.info
    if not (info.prefill and info.logprobs):
        return False
    if info not in _needs_examples:
        if len(_needs_examples) >= _CACHE_SIZE:
            _needs_examples.clear()
        name, description, key, request = say("guidance/probe").split("\n")
        tool = Tool(name, description, {"properties": {key: {"type": "string"}}, "required": [key]})
        builder = PromptBuilder(load_prompt("default"), info.chat, info.control_tokens, examples=False)
        prompt = builder.build_prompt([Message("user", request)], [tool])
        fixed = len(prompt.prompt) if isinstance(prompt.prompt, str | tuple) else 0
        top = await get_top_logprobs(session, replace(prompt, fixed=fixed), "", may_end=True)
        _needs_examples[info] = get_log_odds(top, lambda token: token.lstrip().startswith("<")) < _MIN_OPENING
    return _needs_examples[info]
