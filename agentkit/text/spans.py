"""Find the source of a value in a conversation, and list the values that a text offers."""

import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import regex
from text_to_num import alpha2digit  # type: ignore[import-untyped]

_UNSPACED = (
    r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Hangul}ー"  # Scripts in which words are not delimited.
)
_ALNUM = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]"
_TOKEN = regex.compile(rf"[{_UNSPACED}]|{_ALNUM}+", regex.V1)
_IDENTIFIER = regex.compile(rf"{_ALNUM}++(?:[-_.@/:+]{_ALNUM}++)*+", regex.V1)
_NUMBER = regex.compile(r"(?<![\p{Latin}\d][-_]|[\p{Latin}\d])\d{1,30}+(?:[.,]\d{1,30}+){0,6}+")
_ANY_NUMBER = regex.compile(r"\d{1,30}+(?:[.,]\d{1,30}+){0,6}+(?:[eE]-?\d{1,2}\b)?")
_DIGIT_GROUP_SPACE = regex.compile(r"(?<=\d) (?=\d{3}(?!\d))")
_HAN_NUMBER = regex.compile(r"[\p{Han}&&\P{Numeric_Type=None}]{1,20}", regex.V1)
_DATE_OR_TIME = regex.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(?:[T ]\S+)?|\d\d?:\d\d\S*(?: \S+)?|\d{4}-\d\d")
_NAME = regex.compile(r"(?<=[^\s.?!] )\p{Lu}[\w&-]*+(?: \p{Lu}[\w&-]*+){0,5}")
_QUOTED = regex.compile(r"(?<!\w)['\"“„«‘]([^'\"“”«»‘’\n]{1,80})['\"”“»’](?!\w)|「([^」\n]{1,80})」")
_SENTENCE_END = regex.compile(r"(?<=[.?!;])\s++|(?<=[。？！；])|\n\s*+")
_CAMEL_OR_SNAKE = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})|_|(?<=\w)\.(?=\w)")
_NUMBER_WORD_LANGUAGES = ("en", "de", "fr", "es", "pt", "it", "nl")  # Those that text2num has.
_MAX_SPELLED_CHARS = 2000
_UNIT_FACTORS = (7, 12, 24, 60, 3600, 1e3, 1e4, 1e6, 1e9)
DERIVED = 0.5
"""The source score of a value that may follow from the text, such as minutes from hours."""


class SourceIndex:
    """The strings and numbers of one text."""

    def __init__(self, text: str) -> None:
        self.text = text

    def get_score(self, value: Any) -> float:
        """Return how much of a JSON value the text states, from 0 to 1."""
        if isinstance(value, dict | list):
            scores = [self.get_score(leaf) for _, leaf in iterate_leaves("", value)]
            return sum(scores) / len(scores) if scores else 0.0
        if isinstance(value, bool) or value is None:
            return DERIVED
        if not isinstance(value, str):
            return self._get_number_score(abs(float(value))) if abs(value) < 1e300 else 0.0
        if is_identifier(value):
            exact = rf"(?<!{_ALNUM}){regex.escape(_fold(value))}(?![-_.]?{_ALNUM})"
            return float(
                _fold(value) in self._folded and bool(regex.search(exact, self._folded, flags=regex.V1))
            )
        tokens = _TOKEN.findall(_fold(value))
        if tokens and f" {' '.join(tokens)} " in self._joined_tokens:
            return 1.0
        if _DATE_OR_TIME.fullmatch(value):  # A day or an hour that the text states is most of the evidence.
            parts = [part for part in map(int, regex.findall(r"(?<!\d)\d\d?(?=:|$|[T ])", value)) if part]
            return (
                0.9
                if any(part in self._readings or part - 12 in self._readings for part in parts)
                else DERIVED
            )
        # A shared start stands for inflection, in any language.
        return (
            0.9
            * sum(f" {t[:5]}{' ' * (len(t) < 4)}" in self._joined_tokens for t in tokens)
            / (len(tokens) or 1)
        )

    @cached_property
    def numbers(self) -> list[float]:
        """The numbers that stand alone, in digits or in words, in order of their first appearance."""
        text = unicodedata.normalize("NFKC", self.text)
        found = [value for match in _NUMBER.findall(text) for value in _parse_number(match)[:1]]
        return list(dict.fromkeys([*found, *(number for number in self._spelled_numbers if number > 1)]))

    @cached_property
    def figures(self) -> list[Sequence[str | float]]:
        """The readings of each identifier and of each number in digits. Small whole numbers are left out."""
        text = _DIGIT_GROUP_SPACE.sub("", unicodedata.normalize("NFKC", self.text))
        numbers = map(_parse_number, _NUMBER.findall(text))
        words = ([word] for word in self.identifiers if regex.search(r"^\p{L}", word))
        return [*words, *(readings for readings in numbers if any(n > 9 or n % 1 for n in readings))]

    @cached_property
    def digit_runs(self) -> set[str]:
        return set(regex.findall(r"\d+", self.text))

    @cached_property
    def identifiers(self) -> list[str]:
        return list(dict.fromkeys(filter(is_identifier, _IDENTIFIER.findall(self.text))))

    @cached_property
    def names(self) -> list[str]:
        """Quoted text, and runs of capitalised words that do not start a sentence."""
        quoted = (match[1] or match[2] for match in _QUOTED.finditer(self.text))
        return list(dict.fromkeys([*quoted, *(name for name in _NAME.findall(self.text) if len(name) > 1)]))

    def _get_number_score(self, number: float) -> float:
        stated = self._readings
        if number in stated or round(number * 100, 9) in stated or number in self._spelled_numbers:
            return 1.0
        scaled = {round(number * f, 9) for factor in _UNIT_FACTORS for f in (factor, 1 / factor)} - {0}
        return DERIVED * any(
            value in stated or value in self._spelled_numbers for value in scaled | {number - 12}
        )

    @cached_property
    def _folded(self) -> str:
        return _fold(self.text)

    @cached_property
    def _joined_tokens(self) -> str:
        return f" {' '.join(_TOKEN.findall(self._folded))} "

    @cached_property
    def _readings(self) -> set[float]:
        return {value for match in set(_ANY_NUMBER.findall(self._folded)) for value in _parse_number(match)}

    @cached_property
    def _spelled_numbers(self) -> list[float]:
        text = regex.sub(r"\d", "", self.text[-_MAX_SPELLED_CHARS:].encode(errors="replace").decode())
        converted = " ".join(alpha2digit(text, language, 0) for language in _NUMBER_WORD_LANGUAGES)
        found = [value for match in _NUMBER.findall(converted) for value in _parse_number(match)[:1]]
        return found + [_parse_han_number(match) for match in _HAN_NUMBER.findall(text)]


def is_identifier(value: Any) -> bool:
    """Whether `value` is a string such as an id or an address, which must be copied exactly."""
    if not isinstance(value, str) or not 2 < len(value) < 200 or _DATE_OR_TIME.fullmatch(value):
        return False
    return bool(_IDENTIFIER.fullmatch(value.strip("#+/")) and regex.search(r"[\d@]", value))


def iterate_leaves(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Yield each scalar of a JSON value, with the nearest key above it."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield from iterate_leaves(name, item)
    elif isinstance(value, list):
        for item in value:
            yield from iterate_leaves(key, item)
    else:
        yield key, value


def is_question(text: str) -> bool:
    return any(mark in text for mark in "?？؟")


def remove_identifiers(text: str) -> str:
    """Remove the identifiers that mix letters with digits, such as ORD-1002."""
    return _IDENTIFIER.sub(
        lambda m: "" if is_identifier(m[0]) and regex.search(r"^\p{L}[^@]*$", m[0]) else m[0], text
    )


def split_sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def split_identifiers(text: str) -> str:
    """Put spaces into snake_case, camelCase and dotted names, which the encoder then reads as words."""
    return _CAMEL_OR_SNAKE.sub(" ", text)


def _fold(text: str) -> str:
    return regex.sub(r"\p{Mn}", "", unicodedata.normalize("NFKD", text.casefold()))


def _parse_number(text: str) -> list[float]:
    """Return each reading of digits with separators, the likeliest first: 1,250 may be 1250 or 1.25."""
    readings = []
    for grouping, point in (",.", ".,"):
        if regex.fullmatch(rf"(\d+|\d{{1,3}}(\{grouping}\d{{3}})+)(\{point}\d+)?(e-?\d+)?", text):
            readings.append(float(text.replace(grouping, "").replace(point, ".")))
    if "," in text or not readings:  # A list without spaces, or a date.
        with suppress(ValueError):
            readings += map(float, text.split("," if "," in text else "."))
    return readings


def _parse_han_number(text: str) -> float:
    total = section = digit = 0.0
    for value in (unicodedata.numeric(character, 0) for character in text):
        if value < 10:
            digit = digit * 10 + value
        elif value < 1e4:
            section, digit = section + (digit or 1) * value, 0
        else:
            total, section, digit = total + (section + digit or 1) * value, 0, 0
    return total + section + digit
