"""The worked examples that guidance shows, written in whichever format the prompt teaches."""

from functools import lru_cache

from agentkit.messages import Message
from agentkit.prompting.template import Prompt
from agentkit.prompting.wording import read_builtin, say


@lru_cache(maxsize=16)
def example_turns(prompt: Prompt) -> tuple[Message, ...]:
    import yaml

    turns = []
    for example in yaml.safe_load(read_builtin("guidance/examples.yaml")):
        tool = example.get("tool", "").strip()
        results = [prompt.result(result) for result in example.get("results", ())]
        calls = [prompt.format.call(tool.partition(":")[0], call) for call in example.get("calls", ())]
        request = say("guidance/request", tools=tool, request=example["request"], results=results)
        reply = "\n".join(calls) or prompt.format.answer(example["answer"])
        turns += [Message("user", request), Message("assistant", reply)]
    return tuple(turns)
