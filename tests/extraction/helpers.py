from agentkit import Extractor, extract
from agentkit.extraction import Reply
from tests.extraction.cases import TOOLBOX


def extract_streamed(text, size, toolbox=TOOLBOX, finish="stop", **options):
    extractor = Extractor(toolbox, **options)
    events = [event for at in range(0, len(text), size) for event in extractor.feed(text[at : at + size])]
    return Reply.from_events(events + extractor.close(finish))


def extract_checked(text, toolbox=TOOLBOX, finish="stop", **options):
    """The reply, after making sure that streaming gives the same."""
    reply = extract(text, toolbox, finish=finish, **options)
    for size in (1, 4, 23):
        assert extract_streamed(text, size, toolbox, finish, **options) == reply
    return reply


def dump_calls(reply):
    return [{"name": call.name, "arguments": call.arguments} for call in reply.calls]
