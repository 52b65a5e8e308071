"""Values that are written without quotes or brackets."""

from dataclasses import dataclass
from typing import Any

import regex

from agentkit.extraction.strings import Container
from agentkit.tools.values import KEYWORD_VALUES, MAX_NUMBER_LENGTH, Raw, read_float, read_integer

_NUMBER = regex.compile(r"-?(?:0|[1-9][0-9]*+|(?=\.))(\.[0-9]++)?([eE][-+]?[0-9]++)?")


@dataclass(frozen=True, repr=False)
class Unquoted:
    """A word or expression in place of a value. It may name a tool, but no schema accepts it."""

    text: str

    def __repr__(self) -> str:
        return self.text


def parse_word(word: str, container: Container, repairs: list[str]) -> Any:
    if word[0] == "+" and word[1:2].isdigit() and container == "call":
        word = word[1:]
    if len(word) > MAX_NUMBER_LENGTH and word[0] in "-0123456789":
        return read_integer(word)  # Raises the length limit.
    if (number := _NUMBER.fullmatch(word)) and word[-1].isdigit():
        return read_float(word) if number.lastindex else read_integer(word)
    if word.lower() in KEYWORD_VALUES:
        if word not in ("true", "false", "null"):
            repairs.append("python_literals")
        return KEYWORD_VALUES[word.lower()]
    if word in ("NaN", "Infinity", "-Infinity"):
        return float(word)
    if word.isascii() and word.isdigit() and container != "array":  # In an array, it may be part of 1,000.
        repairs.append("leading_zero")
        return Raw(word)
    return Unquoted(word)
