"""Skip the comments that models put in JSON."""

from agentkit.extraction.stream_buffer import ParseError, Parser, Pattern, StreamBuffer

COMMENT = Pattern(r"//|/\*|\#")

_LINE_END = Pattern(r"\n|</(?i:tool|function)")
_BLOCK_END = Pattern(r"\*/")


def skip_comments(source: StreamBuffer, repairs: list[str]) -> Parser[str]:
    """Skip whitespace and comments, and return the next character."""
    while (char := (yield from source.peek_token())) in ("/", "#") and (
        opener := (yield from source.consume(COMMENT))
    ):
        start = source.offset
        end = yield from source.skip_until(_BLOCK_END if opener[0] == "/*" else _LINE_END)
        if opener[0] == "/*":
            if not end:
                raise ParseError("*/", truncated=True, resume_offset=start)
            source.index += len(end[0])
        elif _has_unmatched_closer(source.get_text(start, source.offset)):
            # The apparent comment contains the remaining arguments.
            raise ParseError("JSON without comments", resume_offset=start)
        repairs.append("comments")
    return char


def _has_unmatched_closer(text: str) -> bool:
    return text.count("}") > text.count("{") or text.count("]") > text.count("[")
