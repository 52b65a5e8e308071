"""Detect a repaired string that has absorbed a neighbouring argument, array item or call.

With one unescaped quote in each of two values, the quotes pair up across the separator between them. Such
a separator is data only inside brackets that the string itself opens and closes, as in embedded JSON.
"""

import functools

import regex

from agentkit.extraction.dialects import GAP, NAME

_QUOTE = """["'“”‘’„＂]"""
_VALUE_START = rf"""{GAP}(?:[ru]?{_QUOTE}|[\[{{(<\d-]|(?i:true|false|null|none)\b|\Z)"""
_QUOTED_KEY = rf"""{_QUOTE}[^"'“”‘’＂\n]{{1,100}}+{_QUOTE}{GAP}[:：]"""
_KEY = r"[^\W\d][\w-]{0,99}+"
_AFTER_VALUE = rf"(?<={_QUOTE}){GAP}[,，\n]?{GAP}"
_COMMA_AFTER_VALUE = rf"(?<={_QUOTE}[)\]}}]{{0,3}}){GAP}[,，]{GAP}"
_BEFORE_BARE_KEY = rf"(?:[,，]|(?<={_QUOTE})\s){GAP}"

_MEMBER = "|".join(
    (
        rf"(?<![^\s,，{{\"'”’]){_QUOTED_KEY}{_VALUE_START}",
        rf"(?:[,，\n]{GAP}|{_AFTER_VALUE}){_QUOTE}{_KEY}{_QUOTE} ?[:：]",
        # A key that has lost a quote or its colon.
        rf"{_AFTER_VALUE}(?<=[\s,])(?:{_QUOTE}{_KEY}:|{_KEY}{_QUOTE}:|{_QUOTE}{_KEY}{_QUOTE} {_QUOTE})",
    )
)
_BARE_MEMBER = rf"{_BEFORE_BARE_KEY}{_KEY} ?:{_VALUE_START}|{_AFTER_VALUE}(?<=[\s,]){_KEY} ?:"
_KEYWORD = rf"{_BEFORE_BARE_KEY}{_KEY} ?={_VALUE_START}|{_COMMA_AFTER_VALUE}{_KEY}(?:=|{_QUOTE})"
_CALL = (
    rf"(?:[)\]]|```\w{{0,16}}+\n|(?<={_QUOTE})){GAP}[,;]?{GAP}\[?(?:print\()?{NAME}\((?:{_KEY} ?=|\)[,\]])"
)
_ITEM = rf"{_COMMA_AFTER_VALUE}|[,，]{GAP}{_QUOTE}|(?<={_QUOTE})\s{GAP}{_QUOTE}"

# For each kind of separator, the brackets inside which it is data.
_ENCLOSING_BRACKETS = {"call": "", "member": "{", "keyword": "(", "item": "[({"}
_AFTER_QUOTE = regex.compile(rf"(?<={_QUOTE}[\s)\]}}]{{0,8}})")
_OPENERS = {"}": "{", "]": "[", ")": "("}


@functools.cache
def _compile_tokens(*, in_array: bool, bare_keys: bool) -> regex.Pattern[str]:
    """Match a bracket, or the empty text before a separator, whose kind is the name of the last group."""
    separators = {"member": _MEMBER}
    if bare_keys:
        separators = {"call": _CALL, "member": f"{_MEMBER}|{_BARE_MEMBER}", "keyword": _KEYWORD}
    if in_array:
        separators["item"] = _ITEM
    groups = "|".join(f"(?P<{kind}>{expression})" for kind, expression in separators.items())
    return regex.compile(rf"(?={groups})|[\[\]{{}}()]")


def has_absorbed_value(text: str, *, in_array: bool, bare_keys: bool) -> bool:
    """Whether `text`, a string with unescaped quotes, contains a separator of the surrounding structure.

    Args:
        text: The string's source text, without its enclosing quotes.
        in_array: The string is an array item.
        bare_keys: The surrounding structure has unquoted keys or is a Python call.
    """
    stack: list[str] = []
    has_separator = is_unbalanced = False
    for token in _compile_tokens(in_array=in_array, bare_keys=bare_keys).finditer(text):
        if kind := token.lastgroup:
            if not stack or stack[-1] not in _ENCLOSING_BRACKETS[kind]:
                return True
            has_separator = True
        elif token[0] not in _OPENERS:
            stack.append(token[0])
        elif stack and stack[-1] == _OPENERS[token[0]]:
            stack.pop()
        elif _AFTER_QUOTE.match(text, token.start()):
            return True  # The container around the string ended here.
        else:
            is_unbalanced = True
    return has_separator and (is_unbalanced or bool(stack))
