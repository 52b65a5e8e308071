"""Translate ECMA-262 patterns, the dialect of JSON Schema, for the `regex` library.

Syntax that ECMA-262 lacks, such as `(?P<name>...)` and `[[:alpha:]]`, passes through unchanged.
"""

import re

_WORD = "A-Za-z0-9_"
# The members of each class escape, as they stand inside brackets.
_CLASS_ESCAPES = {
    r"\d": "0-9",
    r"\D": r"\x00-/:-\U0010ffff",
    r"\w": _WORD,
    r"\W": r"\x00-/:-@\[-\^`{-\U0010ffff",
    r"\s": r"\t-\r\p{Zs}\u2028\u2029\ufeff",
    r"\S": r"\x00-\x08\x0e-\x1f!-\x9f\xa1-\u167f\u1681-\u1fff\u200b-\u2027\u202a-\u202e\u2030-\u205e"
    r"\u2060-\u2fff\u3001-\ufefe\uff00-\U0010ffff",
}
_ATOMS = {
    "[^]": "(?s:.)",
    "[]": "(?!)",
    ".": r"[^\n\r\u2028\u2029]",
    "$": r"\Z",  # Python's `$` also matches before a final line feed.
    r"\b": f"(?:(?<=[{_WORD}])(?![{_WORD}])|(?<![{_WORD}])(?=[{_WORD}]))",
    r"\B": f"(?:(?<=[{_WORD}])(?=[{_WORD}])|(?<![{_WORD}])(?![{_WORD}]))",
} | {escape: f"[{members}]" for escape, members in _CLASS_ESCAPES.items()}
_ESCAPE = (
    r"\\u(?P<high>[dD][89abAB]\w\w)\\u(?P<low>[dD][c-fC-F]\w\w)|\\u\{(?P<code>[0-9a-fA-F]{1,6})\}"
    r"|\\c(?P<control>[A-Za-z])|\\k<(?P<group>\w+)>|\\."
)
# The closing bracket is optional so that an unclosed class is scanned once.
_TOKEN = re.compile(rf"{_ESCAPE}|\[(?:\[:\w+:\]|\\.|[^\]\\])*+\]?|[.$]", re.DOTALL)
_CLASS_TOKEN = re.compile(rf"(?P<class_escape>\\[dDwWsS])-?|{_ESCAPE}", re.DOTALL)
_DOTALL_FLAG = re.compile(r"\(\?[a-z]*s[a-z]*[:)]")


def translate_pattern(pattern: str) -> str:
    atoms = _ATOMS | {".": "."} if _DOTALL_FLAG.search(pattern) else _ATOMS

    def translate_token(token: re.Match[str]) -> str:
        if token[0] in atoms:
            return atoms[token[0]]
        return (
            _CLASS_TOKEN.sub(_translate_member, token[0]) if token[0][0] == "[" else _translate_escape(token)
        )

    return _TOKEN.sub(translate_token, pattern)


def _translate_member(token: re.Match[str]) -> str:
    if escape := token["class_escape"]:
        # In `[\w-.]` the hyphen is a literal, not a range.
        return _CLASS_ESCAPES[escape] + r"\-" * token[0].endswith("-")
    return _translate_escape(token)


def _translate_escape(token: re.Match[str]) -> str:
    if token["high"]:
        return bytes.fromhex(token["high"] + token["low"]).decode("utf-16-be")
    if token["code"]:
        return rf"\U{int(token['code'], 16):08x}"
    if token["control"]:
        return rf"\x{ord(token['control']) % 32:02x}"
    return f"(?P={token['group']})" if token["group"] else token[0]
