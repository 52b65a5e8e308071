"""The table of dialects: the markers with which each model family delimits a call.

A dialect defines only its markers. Shared parsers handle the text between them, so any body (JSON, a
Python call, tagged values, another dialect) is accepted after any opener.
"""

from dataclasses import dataclass

from agentkit.extraction.stream_buffer import END, LINE_START


@dataclass(frozen=True)
class Tags:
    """Arguments written as raw text between tags."""

    opener: str
    """Captures `key`, or `attributes` that contain it. May capture the value's JSON `type`."""
    closer: str
    framed: bool = False
    """One line break at each end of a value belongs to the tags."""
    cdata: bool = False
    """A value may be wrapped in a CDATA section."""
    nested: bool = False
    """Objects and arrays are child elements, not JSON. `closer` captures `key` too."""
    fragment: str = ""
    """Matches the remnant of a damaged tag, which shows that a value has absorbed another argument.

    It counts beside the name of a missing parameter, or anywhere if the group `certain` matches.
    """


@dataclass(frozen=True)
class Dialect:
    """The markers of a call, as `regex` expressions that match at most 2,000 characters."""

    name: str
    opener: str
    """May capture the tool's `name`, or `attributes` that contain it; and `empty` if no body follows."""
    closer: str = ""
    tags: Tags | None = None
    """Where the tags of several dialects match, those of the enclosing dialect apply."""
    closer_is_optional: bool = False
    """A missing closer is not a repair: it is a stop token, or only some models write it."""
    is_plain_text: bool = False
    """The opener is ordinary text, so a call that repeats a tool result counts as an echo."""
    is_header: bool = False
    """The opener addresses a message, whose body may name the tool again in another dialect."""
    requires_known_tool: bool = False
    """The opener also occurs in prose, so it counts only if `name` is a registered tool."""
    requires_name: bool = False
    """The opener is a role header, not a call marker, so a body without a tool's name gets a correction."""

    @property
    def needs_closer(self) -> bool:
        return bool(self.closer) and not self.closer_is_optional


NAME = r"\w(?:[\w.\-]|/(?!>)|:(?=[^\W\d])){0,127}+"
GAP = r"\s{0,64}+"
# Vendors add a namespace to common tags: <minimax:tool_call>, <ifm|think>, <tool_call:opensource>.
PREFIX = r"(?:(?!start_|end_)[a-zA-Z0-9]{1,16}+[:|_]|[｜|]DSML[｜|] ?)?"
SUFFIX = r"(?::\w{1,24}+)?"
CALL_KEYWORD = r"(?i:(?:tool|function)(?:[-_ ]|\\_)?(?:call|use|request|code)s?+)"
LABEL_END = r"\*{0,2}+ ?:\*{0,2}+"

_NAME_GROUP = rf"(?P<name>{NAME})"
# A name that markers enclose on both sides may contain spaces and most punctuation.
_NAME_CHAR = r"""(?:[^\s<>\[\]{}()"'`/]|/(?!>))"""
ENCLOSED_NAME = rf"(?P<name>(?:{_NAME_CHAR}| (?={_NAME_CHAR})){{1,128}}+)"
_VALUE = r""""[^"]{0,200}+"|'[^']{0,200}+'|[\w.-]{1,128}+"""
# A faulty detokenizer drops the space before `name`, or leaves it as the byte-level token Ġ.
_ATTRIBUTES = rf"(?P<attributes>(?:(?:[\sĠ]{{1,8}}+|(?=name=))[\w-]{{1,40}}+ ?= ?(?:{_VALUE})){{1,6}}+)"
_TAG_END = r"\s{0,8}+(?P<empty>/)?>"


def format_deepseek_token(words: str) -> str:
    return "<[｜|]" + words.replace(" ", "[▁_ ]") + "[｜|]>"


def format_kimi_token(words: str) -> str:
    return rf"<\|{words} ?<\|sep\|>".replace(" ", r"\|> ?", 1)


def format_plamo_token(name: str) -> str:
    return rf"<\|plamo:{name}:plamo\|>"


def _format_tag(name: str) -> str:
    return f"<{'/' * name.startswith('/')}{PREFIX}{name.removeprefix('/')}{SUFFIX}>"


_DEEPSEEK_BEGIN = format_deepseek_token("tool call begin") + GAP
_DEEPSEEK_SEPARATOR = format_deepseek_token("tool sep")
_MINIMAX = r"\]<\]minimax\[>\["
_ELEMENT_NAME = r"(?P<key>[^<>/\n][^<>\n]{0,199}+)"

# The message headers of gpt-oss, which llm-jp, Beam and Muse share.
ROLE = r"(?:<\|start\|> ?assistant)?"
HEADER_START = r"(?:<\|start\|> ?assistant|\A)"
MESSAGE_START = r" {0,2}+(?:<\|constrain\|> {0,2}+\w{0,16}+|(?i:json|xml|code|text))? ?<\|message\|>"
_CHANNEL = r"<\|channel\|> ?\w{1,16}+"
_RECIPIENT = rf" ?to=(?!assistant|(?:self|user|commentary)<)(?:functions\.)?(?:{_NAME_GROUP}|{ENCLOSED_NAME})"

_FUNCTION_PARAMETER = r"""<parameter ?= ?["']?(?P<key>[^<>"'\n]{1,200}+)["']?>"""
_PARAMETER_FRAGMENT = (
    r"(?P<certain>\n<parameter=)|<[/|]?(?:\w{1,16}+:|[｜|]DSML[｜|] ?)?param|param(?:eter)?(?: name)? ?="
)

# Where two openers match at the same offset, the earlier one applies.
DIALECTS = (
    Dialect(
        "glm",
        rf"{_format_tag('tool_call')}{ENCLOSED_NAME}"
        rf"(?:{GAP}{_format_tag('tool_sep')}|(?={GAP}{_format_tag('arg_key')}))",
        _format_tag("/tool_call"),
        Tags(
            rf"{_format_tag('arg_key')}(?P<key>[^<]{{1,200}}+){_format_tag('/arg_key')}{GAP}"
            rf"(?:{_format_tag('arg_type')}(?P<type>[^<]{{1,200}}+){_format_tag('/arg_type')}{GAP})?"
            + _format_tag("arg_value"),
            _format_tag("/arg_value"),
            fragment=r"(?P<certain>arg_key[^<>]{0,32}+>\s{0,8}+<[^<>]{0,32}?arg_value)|arg_(?:key|value)",
        ),
    ),
    Dialect(
        "qwen-xml",
        rf"""<function ?= ?["']?{ENCLOSED_NAME}["']?(?:{_TAG_END}|(?= ?[{{(]|{GAP}</?(?:func|param)))""",
        "</function>",
        Tags(_FUNCTION_PARAMETER, "</parameter>", framed=True, fragment=_PARAMETER_FRAGMENT),
    ),
    Dialect(
        "seed",
        "<seed:tool_call>",
        "</seed:tool_call>",
        Tags(_FUNCTION_PARAMETER, "</parameter>", fragment=_PARAMETER_FRAGMENT),
    ),
    Dialect(
        "hermes",
        rf"< {{0,4}}+{PREFIX}{CALL_KEYWORD}{SUFFIX}{_ATTRIBUTES}?{_TAG_END}",
        rf"< {{0,4}}+\\?/ {{0,4}}+{PREFIX}{CALL_KEYWORD}{SUFFIX} {{0,4}}+(?:>|{END})",
    ),
    # The second form is what the first becomes in a prompt that was a plain string literal.
    Dialect(
        "backslash",
        rf"< ?\\{{1,2}}+ ?{CALL_KEYWORD}{_ATTRIBUTES}? ?>|<\tool[-_]call>",
        "</tool[-_]call>",
        closer_is_optional=True,
    ),
    Dialect("slash", rf"{LINE_START}</{CALL_KEYWORD}>(?={GAP}\{{)"),
    Dialect(
        "invoke",
        rf"<{PREFIX}invoke{_ATTRIBUTES}{_TAG_END}|<function{_ATTRIBUTES} ?(?:(?P<empty>/)>|>(?={GAP}[{{<]))",
        rf"</{PREFIX}invoke>",
        Tags(
            rf"<{PREFIX}param(?:eter)?{_ATTRIBUTES} ?>",
            rf"</{PREFIX}param(?:eter)?>",
            cdata=True,
            fragment=_PARAMETER_FRAGMENT,
        ),
    ),
    Dialect("minimax-3-section", f"{_MINIMAX}<tool_call>", f"{_MINIMAX}</tool_call>"),
    Dialect(
        "minimax-3",
        f"{_MINIMAX}<invoke{_ATTRIBUTES}{_TAG_END}",
        f"{_MINIMAX}</invoke>",
        Tags(
            f"{_MINIMAX}<{_ELEMENT_NAME}>",
            f"{_MINIMAX}</{_ELEMENT_NAME}>",
            nested=True,
            fragment=r"<\]minimax|minimax\[>",
        ),
    ),
    Dialect(
        "olala",
        rf"<call(?: id=\S{{1,64}}?)?>{GAP}<name>{ENCLOSED_NAME}</name>{GAP}<arguments>",
        rf"(?:</arguments>{GAP})?</call>",
    ),
    Dialect(
        "deepseek",
        rf"{_DEEPSEEK_BEGIN}(?:function{_DEEPSEEK_SEPARATOR}(?:{ENCLOSED_NAME}|(?=<))"
        rf"|{ENCLOSED_NAME}{_DEEPSEEK_SEPARATOR})",
        format_deepseek_token("tool call end"),
    ),
    Dialect(
        "kimi",
        rf"<\|tool_call_begin\|>{GAP}"
        rf"(?:\d{{1,9}}+|(?:functions\.)?(?P<name>[^<>\n]{{1,128}}?)(?::\d{{1,9}}+)?){GAP}"
        r"<\|tool_call_argument_begin\|>",
        r"<\|tool_call_end\|>",
    ),
    Dialect(
        "kimi-3",
        format_kimi_token(f"open call{_ATTRIBUTES}"),
        format_kimi_token("close call"),
        Tags(
            format_kimi_token(f"open argument{_ATTRIBUTES}"),
            format_kimi_token("close argument"),
            fragment=r"<\|(?:open|close|sep)|(?:open|close|sep)\|>",
        ),
    ),
    Dialect(
        "deepseek-section",
        rf"{format_deepseek_token('tool calls?+ begin')}|<[｜|]DSML[｜|] ?calls>",
        rf"{format_deepseek_token('tool calls end')}|</[｜|]DSML[｜|] ?calls>",
    ),
    Dialect(
        "kimi-section",
        rf"<\|tool_calls_section_begin\|>|{format_kimi_token('open tools')}",
        rf"<\|tool_calls_section_end\|>|{format_kimi_token('close tools')}",
    ),
    Dialect(
        "solar",
        rf"<\|tool_call:begin\|>[^<]{{0,64}}+<\|tool_call:name\|>{ENCLOSED_NAME}<\|tool_call:args\|>",
        r"<\|tool_call:end\|>",
    ),
    Dialect(
        "plamo",
        rf"{format_plamo_token('begin_tool_name')}{ENCLOSED_NAME}"
        rf"(?:{format_plamo_token('end_tool_name')}|<\|plamo:end_\w{{0,16}}+{END})?"
        rf"(?:{format_plamo_token('begin_tool_arguments')}(?:<\|plamo:constrain\|>json<\|plamo:msg\|>)?)?",
        format_plamo_token("end_tool_arguments"),
    ),
    Dialect(
        "plamo-section",
        format_plamo_token("begin_tool_requests?+"),
        format_plamo_token("end_tool_requests?+"),
    ),
    Dialect("mistral", rf"\[TOOL_CALLS\]{GAP}{ENCLOSED_NAME}(?:\[CALL_ID\][\w-]{{1,64}}+)? ?\[ARGS\]"),
    Dialect(
        "mistral-list",
        rf"\[{CALL_KEYWORD}\](?!\()",
        rf"\[(?:/|END_){CALL_KEYWORD}\]",
        closer_is_optional=True,
    ),
    Dialect("llama", r"<\|python_(?:tag|start)\|>", r"<\|python_end\|>", closer_is_optional=True),
    Dialect(
        "gemma",
        rf"(?:<\|tool_call>|<start_function_call>){GAP}(?:call)?:{ENCLOSED_NAME}",
        r"<tool_call\|>|<end_function_call>",
    ),
    Dialect(
        "granite",
        rf"<\|{CALL_KEYWORD}(?:_start)?\|?>",
        rf"<\|/?{CALL_KEYWORD}_end\|>|<\|/{CALL_KEYWORD}\|>",
        closer_is_optional=True,
    ),
    Dialect("cohere", r"<\|START_ACTION\|>", r"<\|END_ACTION\|>"),
    Dialect("apertus", r"<\|tools_prefix\|>", r"<\|tools_suffix\|>"),
    Dialect("internlm", r"<\|action_start\|> ?<\|plugin\|>", r"<\|action_end\|>"),
    Dialect(
        "inkling",
        rf"(?:<\|message_model\|>{NAME})?<\|content_invoke_tool_\w{{1,8}}+\|>",
        r"<\|end_message\|>",
    ),
    Dialect(
        "gpt-oss",
        rf"{HEADER_START}{_RECIPIENT} ?(?:{_CHANNEL})?{MESSAGE_START}"
        rf"|{ROLE}{_CHANNEL}{_RECIPIENT}{MESSAGE_START}",
        r"<\|(?:call|end)\|>",
        Tags(
            f"<rfl:parameter{_ATTRIBUTES} ?>", "</rfl:parameter>", framed=True, fragment=_PARAMETER_FRAGMENT
        ),
        closer_is_optional=True,
        is_header=True,
    ),
    Dialect("gigachat", rf"(?:<\|message_sep\|>{GAP}|\A)function call<\|role_sep\|>", requires_name=True),
    Dialect("functools", rf"\A ?functools(?=\[{GAP}\{{)"),
    Dialect("functionary", rf">>>{_NAME_GROUP}(?=\r?\n\{{)", requires_known_tool=True),
    Dialect("fence", rf"```(?:{CALL_KEYWORD}|tool)(?![\w-])", "```"),
    Dialect(
        "react",
        rf"""{LINE_START}\*{{0,2}}+(?i:action){LABEL_END} {{0,8}}+[`"\[]?"""
        rf"""(?!(?i:none|final)\s)(?:{_NAME_GROUP}|{ENCLOSED_NAME})[`"\]]?"""
        rf"{GAP}\*{{0,2}}+(?i:action[ _]input){LABEL_END}",
        is_plain_text=True,
    ),
    Dialect("label", rf"{LINE_START}TOOL[_ ]CALL:"),
)
