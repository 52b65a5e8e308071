"""Find the special tokens of a model."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from agentkit.models.header import read_token_types
from agentkit.models.http import Endpoint

# For a back end that cannot see the vocabulary. Escaping covers every token of the form <|name|> anyway.
COMMON_CONTROL_TOKENS = (
    *("<s>", "</s>", "<bos>", "<eos>", "<sep>", "<beginning_of_sentence>", "<end_of_sentence>"),
    *("]~!b[", "]~b]", "[e~[", "[gMASK]", "<sop>", "<role>", "</role>", "<extra_id_0>", "<extra_id_1>"),
)
_CONTROL, _USER_DEFINED = 3, 4
_BRACKETED = (re.compile(r"<[^<>\n]{1,60}>"), re.compile(r"\[[^\[\]\n]{1,60}\]"))
_END_OF_TURN = re.compile(r"im_end|eot_id|end_of_turn|<\|end\|>|<turn\|>")
_CHAT_MODEL_NAME = re.compile(r"instruct|chat|-it\b", re.IGNORECASE)


class SpecialTokens(NamedTuple):
    """Token texts by ID. llama-server leaves control tokens out of its output, but not user-defined ones."""

    control: dict[int, str]
    user_defined: dict[int, str]


def classify_tokens(tokens: Iterable[tuple[int, str]], token_types: Sequence[int]) -> SpecialTokens:
    """Select the special ones among `tokens`. Runs of whitespace forge nothing, and are left out."""
    special = SpecialTokens({}, {})
    for token_id, text in tokens:
        token_type = token_types[token_id] if token_id < len(token_types) else None
        if token_type in (_CONTROL, _USER_DEFINED) and text.strip(" \t\n▁"):
            (special.control if token_type == _CONTROL else special.user_defined)[token_id] = text
    return special


async def fetch_special_tokens(endpoint: Endpoint, vocabulary_size: int, gguf_path: str) -> SpecialTokens:
    """No route of llama-server lists them. They are in the model's file, if that can be read."""
    if token_types := read_token_types(gguf_path, vocabulary_size):
        token_ids = [index for index, kind in enumerate(token_types) if kind in (_CONTROL, _USER_DEFINED)]
        text = (await endpoint.json("/detokenize", {"tokens": token_ids}))["content"]
        return classify_tokens((await _tokenize(endpoint, text)).items(), token_types)
    # Otherwise, a bracketed word of the vocabulary is a control token if only `parse_special` yields it.
    text = (await endpoint.json("/detokenize", {"tokens": list(range(vocabulary_size))}))["content"]
    words = {word for pattern in _BRACKETED for word in pattern.findall(text)}.union(COMMON_CONTROL_TOKENS)
    text = "\n".join(words)
    ordinary = await _tokenize(endpoint, text, parse_special=False)
    special = SpecialTokens({}, {})
    for token_id, piece in (await _tokenize(endpoint, text)).items():
        if piece in words and token_id not in ordinary:
            special.control[token_id] = piece
        elif piece in words and sum(map(str.isalpha, piece)) > 2:
            special.user_defined[token_id] = piece
    return special


def is_chat_model(name: str, eos_token: str) -> bool:
    """Guess whether a model that has no chat template was trained with one."""
    return bool(_END_OF_TURN.search(eos_token) or _CHAT_MODEL_NAME.search(name))


async def _tokenize(endpoint: Endpoint, text: str, *, parse_special: bool = True) -> dict[int, str]:
    body = {"content": text, "with_pieces": True, "parse_special": parse_special}
    tokens = (await endpoint.json("/tokenize", body))["tokens"]
    return dict(sorted((token["id"], token["piece"]) for token in tokens if isinstance(token["piece"], str)))
