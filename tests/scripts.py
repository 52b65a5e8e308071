"""Scripted models for the dispatcher's tests."""

import json


class Script:
    """Gives its replies in order, then repeats the last. A reply may be a function of the prompt."""

    __name__ = "script"

    def __init__(self, *replies):
        self.replies, self.prompts = replies, []

    def __call__(self, prompt):
        reply = self.replies[min(len(self.prompts), len(self.replies) - 1)]
        self.prompts.append(prompt)
        return reply(prompt) if callable(reply) else reply


def call(name, /, **arguments):
    return f"<tool-call>{json.dumps({'name': name, 'arguments': arguments})}</tool-call>"


def action(name, /, **arguments):
    return json.dumps(
        {"thought": f"This needs {name}.", "action": name, "input": arguments, "final_answer": ""}
    )


def final(text):
    return json.dumps({"thought": "", "action": "final", "input": {}, "final_answer": text})


def relay(prompt):
    """Answer with the message of the last result, as a good support agent would."""
    observed = prompt.rpartition("Observation: ")[2].splitlines()[0]
    return final(json.loads(observed).get("message", "Here it is.") if observed[0] == "{" else "That failed.")


def of_type(events, kind):
    return [event for event in events if isinstance(event, kind)]
