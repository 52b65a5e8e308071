"""Rank tools by how close they are in meaning to a request."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from agentkit.guidance.context import TurnContext
from agentkit.models.embeddings import Embedding, get_embedding_model
from agentkit.prompting.listing import fields, plain
from agentkit.text.spans import remove_identifiers, split_identifiers, split_sentences
from agentkit.tools import Tool

_MAX_WHOLE_CHARS = (
    500  # A longer message is read by its first and last sentences, since pasted text is between.
)
_END_SENTENCES = 2
_FOLLOW_UP_CHARS = 40  # A shorter message may lean on the previous one: "And in Lima?"


@dataclass(frozen=True, slots=True)
class ToolMatch:
    tool: Tool
    summary: Embedding
    segment: Embedding
    """The part of the request that is closest to the tool."""
    similarity: float
    coverage: float
    """How much of the tool's name the request covers."""
    takes_query: bool
    """The tool only reads, and its one required argument is free text, so it may serve any question."""
    margin: float = 0.0
    """The lead over the best other tool."""

    @property
    def score(self) -> float:
        return self.similarity + self.coverage


def summarize_tool(tool: Tool) -> str:
    return split_identifiers(f"{tool.name}: {tool.description}")


def summarize_parameter(tool: Tool, key: str) -> str:
    description = plain(tool.parameters["properties"].get(key)).get("description", "")
    return split_identifiers(f"{tool.name}: {key}: {description}")


def seems_read_only(tool: Tool, summary: Embedding) -> bool:
    """An estimate for ranking. `EffectChecker` decides whether a call may run."""
    return summary.logits["writing_tool"] < 0 if tool.read_only is None else tool.read_only


def list_segments(text: str) -> list[str]:
    """Return the whole of a short `text`, then its first and last sentences."""
    sentences = split_sentences(text[:_MAX_WHOLE_CHARS])[:_END_SENTENCES]
    sentences += split_sentences(text[-_MAX_WHOLE_CHARS:])[-_END_SENTENCES:]
    return list(dict.fromkeys([text.strip()] * (len(text) <= _MAX_WHOLE_CHARS) + sentences)) or [""]


async def rank_tools(context: TurnContext, tools: Sequence[Tool]) -> list[ToolMatch]:
    """Return a match for each tool, the best first."""
    texts = [segment for message in context.user_messages for segment in list_segments(message)]
    if len(context.request.text) <= _FOLLOW_UP_CHARS:
        earlier = [message.content for message in context.messages if message.role == "user"][-2:-1]
        texts += [f"{text[-_MAX_WHOLE_CHARS:]} {context.request.text}" for text in earlier]
    # Identifiers would outweigh the words.
    return await match_tools(await get_embedding_model().embed(list(map(remove_identifiers, texts))), tools)


async def match_tools(segments: Sequence[Embedding], tools: Sequence[Tool]) -> list[ToolMatch]:
    model = get_embedding_model()
    groups = [
        [
            split_identifiers(tool.name),
            _add_parameters(summarize_tool(tool), tool),
            *tool.examples,
            *_list_lone_parameter(tool),
        ]
        for tool in tools
    ]
    embeddings = iter(await model.embed([text for group in groups for text in group], persist=True))
    matches = []
    for tool, group in zip(tools, groups, strict=True):
        name, *descriptions = islice(embeddings, len(group))
        parameter = descriptions.pop() if _list_lone_parameter(tool) else None
        is_reading = seems_read_only(tool, descriptions[0])
        takes_query = bool(is_reading and parameter and parameter.logits["given_parameter"] < 0)
        similarities = [max(map(segment.get_similarity, descriptions)) for segment in segments]
        segment = segments[similarities.index(max(similarities))]
        matches.append(
            ToolMatch(
                tool, descriptions[0], segment, max(similarities), name.get_coverage(*segments), takes_query
            )
        )
    best, *others = sorted(matches, key=lambda match: -match.score)
    lead = best.score - others[0].score if others else 0.0
    return [replace(best, margin=lead), *(replace(m, margin=m.score - best.score) for m in others)]


def _list_lone_parameter(tool: Tool) -> list[str]:
    required = [(key, schema) for key, schema, is_required in fields(tool.parameters) if is_required]
    is_lone_string = (
        len(required) == 1 and required[0][1].get("type") == "string" and "enum" not in required[0][1]
    )
    return [summarize_parameter(tool, required[0][0])] * is_lone_string if required else []


def _add_parameters(summary: str, tool: Tool) -> str:
    return f"{summary} {split_identifiers(', '.join(tool.parameters['properties']))}"
