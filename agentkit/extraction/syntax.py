"""The table of dialects, joined into the patterns that the parsers use."""

import enum
import functools
import html
from collections.abc import Iterable
from dataclasses import dataclass

import regex

from agentkit.errors import UsageError
from agentkit.extraction import markers
from agentkit.extraction.dialects import DIALECTS, GAP, NAME, Dialect, Tags
from agentkit.extraction.stream_buffer import (
    END,
    LINE_START,
    RELEASE_GIL,
    Match,
    MatchResult,
    Parser,
    Pattern,
    StreamBuffer,
)
from agentkit.extraction.strings import QUOTED_KEY

type MarkerPairs = tuple[tuple[str, str], ...]

_MAX_MARKER_LENGTH = 200
_PREFIX_LENGTH, _MAX_TAG_LENGTH = 3, 48
_MAX_PREFIXES = 20_000
_LOOKS_BEHIND = regex.compile(r"\(\?<[=!]|\\[AbBGKmM]|(?<!\[)\^")
_ATTRIBUTE = regex.compile(r"""Ġ*+([\w-]++) ?= ?(?|"([^"]*+)"|'([^']*+)'|([\w.-]++))""")


class TokenKind(enum.Enum):
    """The tokens that can interrupt prose, other than the opener of a call or of a reasoning block."""

    END_OF_REASONING = enum.auto()
    FINAL_CHANNEL = markers.FINAL_CHANNEL
    FRAMING = markers.FRAMING
    FENCE = r"(?:`{3,16}+|~{3,16}+)[\w+#-]{0,24}+"
    # An object with a first key, or a list of such. Other braces and brackets are prose at once.
    JSON = rf"(?:\[{GAP})?\{{{GAP}(?:\{{{GAP})?(?:{QUOTED_KEY}|//|/\*|\# |[^\W\d]\w{{0,63}}+ ?:)"
    PYTHON_LIST = rf"\[{GAP}{NAME}\("
    LONE_ACTION = rf"{LINE_START}Action: {{0,8}}+(?P<name>{NAME})(?=\(|{GAP}(?:{END}|Observation:))"
    FINAL_ANSWER = rf"{LINE_START}(?:Action: ?(?i:final(?: answer)?){GAP}Action Input|Final Answer): ?"
    # These two count only after a call.
    INVENTED_RESULT = markers.INVENTED_RESULT
    CLOSER = ""


@dataclass(frozen=True)
class Block:
    """A region in which nothing is a call: reasoning, or a message addressed to the user."""

    closer: Pattern
    is_reasoning: bool


type TokenType = Dialect | Block | TokenKind


class PatternUnion(Pattern):
    """Several expressions, in order. Only those that fit the next few characters are tried."""

    def __init__(self, expressions: Iterable[str]) -> None:
        self._parts = [_get_pattern(expression) for expression in expressions]
        self._parts_by_prefix: dict[str, list[Pattern]] = {}
        self._match_tag_cached = functools.lru_cache(maxsize=1024)(self._match_tag)
        super().__init__(_join_alternatives(part.expression for part in self._parts))

    def can_start(self, text: str, index: int = 0) -> bool:
        return any(part.can_start(text, index) for part in self._filter_by_prefix(text[index : index + 1]))

    def match_at(self, text: str, index: int, complete: bool) -> MatchResult:
        prefix = text[index : index + _PREFIX_LENGTH]
        if (parts := self._parts_by_prefix.get(prefix)) is None:
            if not prefix:
                return None if complete else True
            parts = self._filter_by_prefix(prefix)
        if (
            parts
            and prefix[0] == "<"
            and (end := text.find(">", index + _PREFIX_LENGTH, index + _MAX_TAG_LENGTH)) > 0
        ):
            cached_match, parts = self._match_tag_cached(text[index : end + 1])
            if cached_match:
                return cached_match
        for part in parts:
            if not complete and part.is_undecided(text, index):
                return True
            if match := part.compiled.match(text, index, None, RELEASE_GIL):
                return match
        return None

    def _match_tag(self, tag: str) -> tuple[Match | None, list[Pattern]]:
        """Return the match of `tag` if it is independent of context, and the expressions that can match."""
        parts = [part for part in self._filter_by_prefix(tag[:_PREFIX_LENGTH]) if part.can_start(tag)]
        if not parts or _LOOKS_BEHIND.search(parts[0].expression) or parts[0].is_undecided(tag, 0):
            return None, parts
        return parts[0].compiled.match(tag), parts

    def _filter_by_prefix(self, prefix: str) -> list[Pattern]:
        if not prefix:
            return self._parts
        if (parts := self._parts_by_prefix.get(prefix)) is None:
            if len(self._parts_by_prefix) > _MAX_PREFIXES:
                self._parts_by_prefix.clear()
            candidates = self._filter_by_prefix(prefix[:-1])
            parts = self._parts_by_prefix[prefix] = [part for part in candidates if part.can_start(prefix)]
        return parts


class TokenSet(PatternUnion):
    """A union of expressions, each with its token type."""

    def __init__(self, entries: list[tuple[str, TokenType]]) -> None:
        super().__init__(expression for expression, _ in entries)
        self._token_types = [token_type for _, token_type in entries]

    @functools.cached_property
    def token_types(self) -> dict[regex.Pattern[str], TokenType]:
        """Keyed by the `re` of a match. Where expressions repeat, the first applies."""
        return {
            part.compiled: token_type
            for part, token_type in [*zip(self._parts, self._token_types, strict=True)][::-1]
        }


_get_pattern = functools.lru_cache(maxsize=512)(Pattern)


@dataclass(frozen=True)
class TagPatterns:
    """The compiled form of `Tags`."""

    opener: Pattern
    closer: Pattern
    stop: Pattern
    """Every marker that affects where a value ends."""
    fragment: Pattern | None
    framed: bool
    cdata: bool
    nested: bool


class Syntax:
    """The parsers' patterns. Each compiles on first use, so a reply pays only for those that it needs."""

    def __init__(self, dialects: tuple[Dialect, ...], model_reasoning: MarkerPairs) -> None:
        openers = [dialect.opener for dialect in dialects]
        # Inside a call, a fence or a label is far more likely to be content than to be a marker.
        delimited = [dialect for dialect in dialects if dialect.closer != "```" and not dialect.is_plain_text]
        closers = [dialect.closer for dialect in delimited if dialect.closer]
        closers += markers.END_OF_TURN, markers.STRAY_CLOSERS
        boundaries = [*closers, "```", *openers, markers.INVENTED_RESULT]
        self.opener = PatternUnion(openers)
        self.closer = PatternUnion(closers)
        self.boundary = PatternUnion(boundaries)
        """Ends a call, even if its brackets are still open."""

        reasoning = [*markers.REASONING, *markers.REASONING_MESSAGES]
        reasoning_ends = [*(end for _, end in markers.REASONING), *markers.REASONING_ENDS]
        prefilled_ends: list[str] = []
        for start, end in model_reasoning:
            # A closer that also ends other messages counts only while reasoning is known to be open.
            shared_closer = regex.match(_join_alternatives([*closers, markers.FRAMING]), end)
            end = regex.escape(shared_closer[0] if shared_closer else end)
            reasoning.append((regex.escape(start), end))
            (prefilled_ends if shared_closer else reasoning_ends).append(end)
        any_start = _join_alternatives(start for start, _ in reasoning)
        any_end = _join_alternatives(reasoning_ends)
        self.reasoning_start = Pattern(rf"\s{{0,8}}+(?:{any_start})")
        self.reasoning_end = PatternUnion(map(_exclude_code_span, reasoning_ends))
        self.prefilled_reasoning_end = PatternUnion(
            map(_exclude_code_span, [*prefilled_ends, *reasoning_ends])
        )
        self.reasoning_tag = Pattern(
            rf"(?P<opener>{any_start})|(?<=[.!?\n])(?:{any_end})|(?:{any_end})[\r\n<]"
        )
        """A reasoning marker inside a malformed call."""
        self.recovery = PatternUnion([*closers, f"{LINE_START}(?:```|{self.opener.expression})", any_end])
        """Where scanning resumes after a malformed call."""
        self.bodiless_recovery = PatternUnion([*closers, *openers, *reasoning_ends])
        """The same after an opener with no body, where no string can contain a marker."""

        structure: list[tuple[str, TokenType]] = [
            *((start, Block(Pattern(_exclude_code_span(end)), True)) for start, end in reasoning),
            *((start, Block(Pattern(end), False)) for start, end in markers.ANSWER_MESSAGES),
            *((end, TokenKind.END_OF_REASONING) for end in reasoning_ends),
        ]
        framing = _make_entries(TokenKind.FINAL_CHANNEL, TokenKind.FRAMING)
        call_starts = [
            *((dialect.opener, dialect) for dialect in dialects),
            *framing,
            *_make_entries(TokenKind.FENCE, TokenKind.JSON, TokenKind.PYTHON_LIST),
            *_make_entries(TokenKind.LONE_ACTION, TokenKind.FINAL_ANSWER),
        ]
        self.without_calls = TokenSet([*structure, *framing])
        self.in_prose = TokenSet([*structure, *call_starts])
        self.after_call = TokenSet(
            [
                *_make_entries(TokenKind.INVENTED_RESULT),
                *structure,
                *((closer, TokenKind.CLOSER) for closer in closers),
                *call_starts,
            ]
        )

        call_markers = [*closers, *(dialect.opener for dialect in delimited)]
        self.tags = {
            dialect: _compile_tags(dialect.tags, call_markers) for dialect in dialects if dialect.tags
        }
        self._any_tag = PatternUnion(tag_openers := [tags.opener.expression for tags in self.tags.values()])
        self.tag_or_boundary = PatternUnion([*tag_openers, *boundaries])

    def find_tags(self, source: StreamBuffer, preferred: TagPatterns | None) -> Parser[TagPatterns | None]:
        """Return the tags whose opener is next in `source`, trying `preferred` first."""
        if preferred and (yield from source.peek(preferred.opener)):
            return preferred
        if match := (yield from source.peek(self._any_tag)):
            return next(tags for tags in self.tags.values() if tags.opener.compiled is match.re)
        return None


def _make_entries(*kinds: TokenKind) -> list[tuple[str, TokenType]]:
    return [(kind.value, kind) for kind in kinds]


def _compile_tags(tags: Tags, call_markers: list[str]) -> TagPatterns:
    return TagPatterns(
        _get_pattern(tags.opener),
        _get_pattern(tags.closer),
        PatternUnion([tags.closer, tags.opener, *(() if tags.nested else call_markers)]),
        _get_pattern(tags.fragment) if tags.fragment else None,
        tags.framed,
        tags.cdata,
        tags.nested,
    )


@functools.lru_cache(maxsize=32)
def get_syntax(extra: tuple[Dialect, ...], reasoning: MarkerPairs) -> Syntax:
    for dialect in extra:
        try:
            _validate_dialect(dialect)
        except regex.error as error:
            raise UsageError(f"The dialect {dialect.name!r} cannot be used: {error}.") from None
    return Syntax((*extra, *DIALECTS), reasoning)


def validate_reasoning_markers(pairs: Iterable[tuple[str, str]]) -> MarkerPairs:
    """Return the pairs of literal opener and closer without surrounding whitespace, or raise UsageError."""
    stripped = []
    for pair in pairs:
        match pair:
            case str(opener), str(closer) if all(
                0 < len(text.strip()) <= _MAX_MARKER_LENGTH for text in pair
            ):
                stripped.append((opener.strip(), closer.strip()))
            case _:
                raise UsageError(
                    "reasoning_markers must hold (opener, closer) pairs of strings with 1 to "
                    f"{_MAX_MARKER_LENGTH} characters, not {pair!r:.60}."
                )
    return tuple(stripped)


def _validate_dialect(dialect: Dialect) -> None:
    expressions = [dialect.opener, *filter(None, [dialect.closer])]
    if dialect.tags:
        expressions += dialect.tags.opener, dialect.tags.closer
        if regex.compile(dialect.tags.opener).groupindex.keys().isdisjoint({"key", "attributes"}):
            raise regex.error("the opener of its tags must capture `key`")
        if dialect.tags.nested and not all(
            "key" in regex.compile(one).groupindex for one in expressions[-2:]
        ):
            raise regex.error("the opener and closer of nested tags must capture `key`")
        regex.compile(dialect.tags.fragment)
    if any(regex.match(f"(?:{marker})", "") for marker in expressions):
        raise regex.error("a marker must not match empty text")


def parse_attributes(text: str) -> list[tuple[str, str]]:
    return [(key, html.unescape(value)) for key, value in _ATTRIBUTE.findall(text)]


def _join_alternatives(expressions: Iterable[str]) -> str:
    return "|".join(f"(?:{expression})" for expression in expressions if expression)


def _exclude_code_span(marker: str) -> str:
    return f"(?<!`)(?:{marker})|(?:{marker})(?!`)"
