"""Check a call's arguments against the conversation: replace, drop or add one where the model agrees."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from agentkit.generation.decoding import (
    MAX_LOGIT,
    Argument,
    CallCandidate,
    CallDecoder,
    get_log_odds,
    get_top_logprobs,
)
from agentkit.guidance.context import TurnContext
from agentkit.guidance.retrieval import seems_read_only, summarize_parameter, summarize_tool
from agentkit.models.embeddings import Embedding, get_embedding_model
from agentkit.prompting.listing import fields, plain
from agentkit.text.dates import ISO_DATE, list_dates
from agentkit.text.spans import DERIVED, SourceIndex, is_identifier, iterate_leaves, split_identifiers
from agentkit.threads import in_thread
from agentkit.tools import Tool
from agentkit.tools.values import json_equal

_MAX_OPTIONS = 12
_MAX_ADDED_ARGUMENTS = 6
_WORTH_DECODING = -1.5
_MAX_LEAVES = _MAX_CHOICES = 32
_SIMILARITY_TO_LOGPROB = 12.0
_SEMANTIC_RANGE = 0.45, 0.85  # Token similarities at which a value is unrelated, and is a translation.


@dataclass
class Grounder:
    context: TurnContext

    async def get_source_score(self, value: Any) -> float:
        """Return how much of `value` the conversation states, also in other words or another language."""
        score = self.context.sources.get_score(value)
        leaves = [leaf for _, leaf in iterate_leaves("", value)]
        if (
            score >= 0.9
            or not leaves
            or not all(isinstance(x, str) and x and not is_identifier(x) for x in leaves)
        ):
            return score
        low, high = _SEMANTIC_RANGE
        coverage = await self._get_coverage(split_identifiers(", ".join(leaves)))
        return max(score, 0.9 * min((coverage - low) / (high - low), 1.0))

    async def score_choices(self, choices: Sequence[Any]) -> list[float]:
        """Return a bonus for each choice of an enum, by its similarity to the request."""
        if len(choices) > _MAX_CHOICES or not all(isinstance(choice, str) for choice in choices):
            return []
        request, *embeddings = await get_embedding_model().embed(
            [self.context.request.text, *map(split_identifiers, choices)]
        )
        return [_SIMILARITY_TO_LOGPROB * request.get_similarity(embedding) for embedding in embeddings]

    async def list_unsourced(self, tool: Tool, values: dict[str, Any]) -> list[tuple[str, Any]]:
        """Return the key and value of each scalar that needs a source and has none."""
        unsourced = []
        for key, value in values.items():
            schema = plain(tool.parameters["properties"].get(key))
            if (
                "enum" in schema
                or "enum" in plain(schema.get("items"))
                or json_equal(value, schema.get("default"))
            ):
                continue
            for name, leaf in list(iterate_leaves(key, value))[:_MAX_LEAVES]:
                if await self.get_source_score(leaf) < DERIVED and await self.is_given(tool, name):
                    unsourced.append((name, leaf))
        return unsourced

    async def is_given(self, tool: Tool, key: str) -> bool:
        """Whether the parameter's value must come from the conversation. The model composes others."""
        return (await _embed(summarize_parameter(tool, key))).logits["given_parameter"] > 0

    def list_unused(self, used: Any, kind: Any) -> list[Any]:
        """Return the request's values of the JSON type `kind` that are in no value of `used`."""
        request = self.context.request
        taken = SourceIndex(" ; ".join(str(leaf) for _, leaf in iterate_leaves("", used)))
        if kind == "string":
            return [text for text in request.identifiers + request.names if taken.get_score(text) < DERIVED]
        numbers = [
            number
            for number in request.numbers
            if not taken.get_score(number) + taken.get_score(number / 100)
        ]
        return [int(n) if n.is_integer() else n for n in numbers if n.is_integer() or kind != "integer"]

    async def ground_call(self, decoder: CallDecoder, candidate: CallCandidate, others: list[Any]) -> None:
        """Change `candidate` in place. `others` holds the arguments of the request's other calls."""
        properties = fields(candidate.tool.parameters)
        for key, schema, _ in properties:
            if key in candidate.arguments and "enum" not in schema:
                await self._replace_value(decoder, candidate, key, schema, others)
        parameters, schemas = candidate.tool.parameters, {key: schema for key, schema, _ in properties}
        is_open = (
            parameters.get("additionalProperties")
            or not schemas
            or {"anyOf", "oneOf", "if"} & parameters.keys()
        )
        for key in [key for key in candidate.arguments if key not in parameters.get("required", ())]:
            if key in schemas or not is_open:
                await self._drop_argument(candidate, key, schemas.get(key, {}), others)
        absent = [(key, schema) for key, schema, _ in properties if key not in candidate.arguments]
        mentions = {key: await self._get_coverage(split_identifiers(key)) for key, _ in absent}
        for key, schema in sorted(absent, key=lambda item: -mentions[item[0]])[:_MAX_ADDED_ARGUMENTS]:
            await self._add_argument(decoder, candidate, key, schema, others)

    async def _replace_value(
        self,
        decoder: CallDecoder,
        candidate: CallCandidate,
        key: str,
        schema: dict[str, Any],
        others: list[Any],
    ) -> None:
        own, kind = candidate.arguments[key], schema.get("type")
        rest = [value for name, value in candidate.values.items() if name != key]
        if kind == "array" and candidate.source and candidate.source.repairs and len(own.value or ()) == 1:
            # Validation wrapped a lone value in a list, and the model may have more to put there.
            whole = await decoder.decode_value(candidate, key, schema)
            if whole and whole.value != own.value and await self.get_source_score(whole.value) >= 0.9:
                candidate.arguments[key] = replace(whole, is_drafted=True)
                candidate.changes.append({"reason": "replaced", "tool": candidate.tool.name, "key": key})
        # Turning a flag on could widen a side effect, and turning one off could end a dry run.
        may_turn_on = own.value is False and seems_read_only(
            candidate.tool, await _embed(summarize_tool(candidate.tool))
        )
        if kind not in ("string", "integer", "number") and not may_turn_on:
            return
        source, is_reused = await self.get_source_score(own.value), own.value in rest
        request, sources = self.context.request, self.context.sources
        is_date = ISO_DATE.fullmatch(str(own.value)) and own.value not in request.text
        options: Sequence[Any]
        if may_turn_on:  # The flag's source is the request's silence about it.
            options, source, is_reused = (
                [True],
                2 - 2 * await self._get_coverage(split_identifiers(key)),
                False,
            )
        elif is_date:
            options = await in_thread(lambda: list_dates(request.text, sources.text))
            if own.value in options or any(own.value in result.content for result in self.context.results):
                return
            year, _, day = map(int, own.value.split("-"))
            if sources.get_score(year) >= 1 and request.get_score(day) >= 1:
                return
            source = 0.0
        elif source >= (DERIVED if kind != "string" else 0.75) and not is_reused:
            return
        elif str(own.value).isupper() and own.value.isalpha():
            return  # A code, such as that of a currency, stands for words that it does not resemble.
        else:
            options = (
                sources.identifiers[::-1]
                if is_identifier(own.value)
                else self.list_unused([rest, others], kind)
            )
        if not (options := [option for option in options if option != own.value][:_MAX_OPTIONS]):
            return
        other = await decoder.select_value(candidate, key, options)
        if other.logprob < -2 * MAX_LOGIT:  # The model did not select it.
            return
        features = {
            "logprob": max(other.logprob, -MAX_LOGIT) / 4,
            "own_logprob": max(own.logprob, -MAX_LOGIT) / 4,
            "own_source": source,
            "reused": float(is_reused),
            "given": float(await self.is_given(candidate.tool, key)),
            "number": float(kind in ("integer", "number")),
            "flag": float(may_turn_on),
            "date": float(bool(is_date)),
            "only_option": float(len(options) == 1),
        }
        subject = {"tool": candidate.tool.name, "key": key, "value": other.value, "old_value": own.value}
        if self.context.decide("value", features, arguments=candidate.values, **subject) > 0:
            candidate.arguments[key] = replace(other, is_drafted=own.is_drafted)
            candidate.changes.append({"reason": "replaced", **subject})

    async def _drop_argument(
        self, candidate: CallCandidate, key: str, schema: dict[str, Any], others: list[Any]
    ) -> None:
        argument = candidate.arguments[key]
        rest = [value for name, value in candidate.values.items() if name != key]
        # Dropping a flag, or a limit that the request may state in other terms, could widen what a call does.
        if (isinstance(argument.value, bool) and (argument.is_drafted or argument.value)) or (
            schema and isinstance(argument.value, int | float) and self.list_unused([rest, others], "number")
        ):
            return
        features = await self._get_optional_features(candidate, key, schema, argument)
        if (features["source"] < 1 or features["reused"] or not schema) and not self._decide(
            candidate, key, argument, features
        ):
            del candidate.arguments[key]
            candidate.changes.append(
                {"reason": "dropped", "tool": candidate.tool.name, "key": key, "value": argument.value}
            )

    async def _add_argument(
        self,
        decoder: CallDecoder,
        candidate: CallCandidate,
        key: str,
        schema: dict[str, Any],
        others: list[Any],
    ) -> None:
        kind = schema.get("type")
        numbers = (
            self.list_unused([candidate.values, others], kind) if kind in ("integer", "number") else None
        )
        if numbers == [] and "enum" not in schema:
            return
        features = await self._get_optional_features(candidate, key, schema, Argument(None, is_drafted=False))
        if (
            self.context.compute_logit(
                "optional", features | {"source": 1.0, "flag": float(kind == "boolean")}
            )
            < _WORTH_DECODING
        ):
            return
        top = await get_top_logprobs(decoder.session, decoder.prompt, decoder.format_prefill(candidate, key))
        if numbers and "enum" not in schema:
            argument: Argument | None = await decoder.select_value(candidate, key, numbers[:_MAX_OPTIONS])
        else:
            argument = await decoder.decode_value(candidate, key, schema)
            is_unsourced = argument and await self.get_source_score(argument.value) < DERIVED
            if (
                is_unsourced
                and kind == "string"
                and "enum" not in schema
                and (strings := self.list_unused([candidate.values, others], kind))
            ):
                argument = await decoder.select_value(candidate, key, strings[:_MAX_OPTIONS])
        if not argument or argument.logprob < -2 * MAX_LOGIT or argument.value in (None, "", [], {}):
            return
        if json_equal(argument.value, schema.get("default")):
            return
        argument = replace(
            argument, key_logprob=min(0.0, -get_log_odds(top, lambda token: token.strip() == "null"))
        )
        if self._decide(
            candidate, key, argument, await self._get_optional_features(candidate, key, schema, argument)
        ):
            candidate.arguments[key] = argument
            candidate.changes.append(
                {"reason": "added", "tool": candidate.tool.name, "key": key, "value": argument.value}
            )

    def _decide(
        self, candidate: CallCandidate, key: str, argument: Argument, features: dict[str, float]
    ) -> bool:
        subject = {
            "tool": candidate.tool.name,
            "arguments": candidate.values,
            "key": key,
            "value": argument.value,
        }
        return self.context.decide("optional", features, **subject) > 0

    async def _get_optional_features(
        self, candidate: CallCandidate, key: str, schema: dict[str, Any], argument: Argument
    ) -> dict[str, float]:
        value, description = argument.value, str(schema.get("description", ""))
        rest = [item for name, item in candidate.values.items() if name != key]
        is_flag = isinstance(value, bool) or value is None
        request, parameter = (
            await _embed(self.context.request.text),
            await _embed(split_identifiers(f"{key}: {description}")),
        )
        return {
            "drafted": float(argument.is_drafted),
            "source": 0.0 if is_flag else await self.get_source_score(value),
            "reused": float(not is_flag and any(value in (item, [item]) for item in rest)),
            "described": float(not is_flag and SourceIndex(description).get_score(value) >= 0.9),
            "mention": 2 * await self._get_coverage(split_identifiers(key)) - 1,
            "similarity": request.get_similarity(parameter),
            "logprob": max(argument.logprob + argument.key_logprob, -MAX_LOGIT) / 4,
            "flag": float(value is True),
            "undeclared": float(key not in candidate.tool.parameters["properties"]),
        }

    async def _get_coverage(self, text: str) -> float:
        request = self.context.request.text
        embedding, *parts = await get_embedding_model().embed([text, request[:500], request[-500:]])
        return embedding.get_coverage(*parts)


async def _embed(text: str) -> Embedding:
    return (await get_embedding_model().embed([text]))[0]
