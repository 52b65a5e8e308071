"""The formats of model families: their calls, typed values and reasoning markers."""

import pytest

from agentkit import Call, Extractor, Toolbox, UsageError, extract
from agentkit.events import CallFound, Text
from agentkit.extraction import Reply
from tests.extraction.helpers import extract_checked

STRING = {"type": "string"}
PACK_PROPERTIES = {
    "label": STRING,
    "count": {"type": "integer"},
    "extra": {"type": ["string", "object", "array", "integer"]},
    "sizes": {"type": "array", "items": {"type": "integer"}},
    "box": {"$ref": "#/$defs/Box"},
}
BOX = {
    "type": "object",
    "properties": {"item": STRING, "boxes": {"type": "array", "items": {"$ref": "#/$defs/Box"}}},
}
ODD_NAMES = ["depot:pack", "Pack Crate", "depot/pack"]
TOOLS = Toolbox(
    [
        *({"name": name, "parameters": {"properties": {"label": STRING}}} for name in ODD_NAMES),
        {"name": "pack", "parameters": {"properties": PACK_PROPERTIES, "$defs": {"Box": BOX}}},
        {"name": "halt", "parameters": {"properties": {}, "additionalProperties": False}},
    ]
)
ARGUMENTS = '{"label": "tea"}'
BODY = f'{{"name": "pack", "arguments": {ARGUMENTS}}}'
CALL = f"<tool_call>{BODY}</tool_call>"
PACK = Call("pack", {"label": "tea"})
INVOKE = '<x:function_calls><x:invoke name="NAME"><x:parameter name="label">tea</x:parameter></x:invoke>'
INVOKE += "</x:function_calls>"


def run_extractor(text, **options):
    return extract_checked(text, TOOLS, **options)


def format_minimax(elements, name="pack"):
    text = f'<tool_call><invoke name="{name}">{elements}</invoke></tool_call>'
    return text.replace("<", "]<]minimax[>[<")


def format_dsml(key, is_string, value):
    return (
        f'<｜DSML｜invoke name="pack"><｜DSML｜parameter name="{key}" string="{is_string}">{value}'
        "</｜DSML｜parameter></｜DSML｜invoke>"
    )


TEMPLATES = [
    "<tool_call>NAME<arg_key>label</arg_key><arg_value>tea</arg_value></tool_call>",
    "<acme_tool_call>NAME\n<arg_key>label</arg_key><arg_value>tea</arg_value></acme_tool_call>",
    "<v2|tool_call>NAME<v2|arg_key>label</v2|arg_key><v2|arg_value>tea</v2|arg_value></v2|tool_call>",
    "<tool_call:v2>NAME<tool_sep:v2><arg_key:v2>label</arg_key:v2><arg_value:v2>tea</arg_value:v2>",
    "<function=NAME><parameter=label>tea</parameter></function>",
    "<function=NAME\n<parameter=label>tea</parameter></function>",
    '<functionname="NAME"><paramĠname="label">tea</param></function>',
    format_minimax("<label>tea</label>", "NAME"),
    f'<|tools_prefix|>[{{"NAME": {ARGUMENTS}}}]<|tools_suffix|>',
    f"<|tool_calls|><|tool_call:begin|>a1<|tool_call:name|>NAME<|tool_call:args|>{ARGUMENTS}<|tool_call:end|>",
    "<|plamo:begin_tool_request:plamo|><|plamo:begin_tool_name:plamo|>NAME<|plamo:end_tool_name:plamo|>"
    f"<|plamo:begin_tool_arguments:plamo|><|plamo:constrain|>json<|plamo:msg|>{ARGUMENTS}",
    f'<toolcalls><call id="a1"><name>NAME</name><arguments>{ARGUMENTS}</arguments></call></toolcalls>',
    f"<|tool_call_begin|>functions.NAME:0<|tool_call_argument_begin|>{ARGUMENTS}<|tool_call_end|>",
    f"<｜tool▁call▁begin｜>NAME<｜tool▁sep｜>{ARGUMENTS}<｜tool▁call▁end｜>",
    f"<｜tool_call_begin｜>function<｜tool_sep｜>{INVOKE}<｜tool_call_end｜>",
    f"[TOOL_CALLS]NAME[ARGS]{ARGUMENTS}",
    '<|tool_call>:NAME{label:<|"|>tea<|"|>}<tool_call|>',
    f"<|channel|> commentary to=functions.NAME<|message|> {ARGUMENTS}",
    f" to=NAME<|message|>{INVOKE}<|eot|>",
    ' to=NAME<|channel|>analysis<|message|><rfl:parameter name="label">\ntea\n</rfl:parameter><|end|>',
    f'<|action_start|><|plugin|>{{"name": "NAME", "parameters": {ARGUMENTS}}}<|action_end|>',
    f'<|content_invoke_tool_json|>{{"name": "NAME", "args": {ARGUMENTS}}}<|end_message|>',
    f'<|message_sep|>\n\nfunction call<|role_sep|>\n{{"name": "NAME", "arguments": {ARGUMENTS}}}',
    f'functools[{{"name": "NAME", "arguments": {ARGUMENTS}}}]',
    f"Action: NAME\nAction Input: {ARGUMENTS}",
]


@pytest.mark.parametrize("name", ["pack", *ODD_NAMES])
@pytest.mark.parametrize("template", TEMPLATES)
def test_call_is_parsed_with_any_tool_name(template, name):
    assert run_extractor(template.replace("NAME", name)) == Reply("", [Call(name, PACK.arguments)], [])


@pytest.mark.parametrize(
    ("text", "calls"),
    [
        (f"pack\n{ARGUMENTS}>>>halt\n{{}}", [PACK, Call("halt", {})]),
        (f" to=pack.pack<|message|>{INVOKE.replace('NAME', 'pack.pack')}", [PACK]),
        (' to=halt<|message|><x:function_calls><x:invoke name="halt"></x:invoke>', [Call("halt", {})]),
        ('<function name="halt"/>', [Call("halt", {})]),
        ("<function=halt/>", [Call("halt", {})]),
        ('<|tool_call>call:default_api:pack{label:<|"|>tea<|"|>}<tool_call|>', [PACK]),
        ('<|tool_call_begin|>0<|tool_call_argument_begin|>{"count": 2}', [Call("pack", {"count": 2})]),
    ],
)
def test_tool_name_variant_gives_each_call_once(text, calls):
    assert run_extractor(text) == Reply("", calls, [])


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        (format_dsml("extra", "false", '{"a": [1]}'), {"extra": {"a": [1]}}),
        (format_dsml("extra", "true", '{"a": [1]}'), {"extra": '{"a": [1]}'}),
        (format_dsml("extra", "true", "<![CDATA[a]]>"), {"extra": "<![CDATA[a]]>"}),
        (format_dsml("label", "false", "1.10"), {"label": "1.10"}),
        (format_dsml("label", "false", "green tea"), {"label": "green tea"}),
        (format_dsml("label", "false", "null"), {}),
        (
            "<tool_call>pack<arg_key>extra</arg_key><arg_type>string</arg_type><arg_value>7</arg_value>",
            {"extra": "7"},
        ),
        (
            '<function name="pack"><param name="label"><![CDATA[</param> ]]> &\n]]></param>',
            {"label": "</param> ]]> &\n"},
        ),
        (
            '<function name="pack"><param name="label">\n<![CDATA[a]]]]><![CDATA[>]]>\n</param>',
            {"label": "a]]>"},
        ),
        ("<function=pack><parameter=label><![CDATA[a]]></parameter>", {"label": "<![CDATA[a]]>"}),
        ("<seed:tool_call><function=pack><parameter=label>\na\n</parameter>", {"label": "\na\n"}),
        ("<tool_call><function=pack><parameter=label>\na\n</parameter>", {"label": "a"}),
        ("<function=pack><parameter=label>a <parameter> tag</parameter>", {"label": "a <parameter> tag"}),
        (
            format_minimax("<sizes><item>1</item></sizes><label> 07\n</label>"),
            {"sizes": [1], "label": " 07\n"},
        ),
        (format_minimax("<sizes></sizes><box></box><label></label>"), {"sizes": [], "box": {}, "label": ""}),
        (
            format_minimax("<box><boxes><item><item>5</item></item></boxes></box>"),
            {"box": {"boxes": [{"item": "5"}]}},
        ),
        ("[pack(sizes={1, 2}, count=+3, label=f'a')]", {"sizes": [1, 2], "count": 3, "label": "a"}),
        ("[pack(**{'label': 'a'}, count=3)]", {"label": "a", "count": 3}),
    ],
)
def test_value_is_typed_by_its_tag_and_schema(text, arguments):
    assert run_extractor(text) == Reply("", [Call("pack", arguments)], [])


@pytest.mark.parametrize(
    "text",
    [
        format_dsml("extra", "false", '{"a": [1'),
        format_minimax("<label>a</count>"),
        format_minimax("<label>a</label>text<count>1</count>"),
        format_minimax("<box>text<item>a</item></box>"),
        format_minimax("<label>a</label><label>b</label>"),
        format_minimax("<box>" * 200),
        '<function name="pack"><param name="label"><![CDATA[a</param></function>',
        '<function name="pack"><param name="label"><![CDATA[a</param><param name="box"><![CDATA[]]></param>',
        "<tool_call>pack<arg_key>label</arg_key><arg_value>a</arg_key><arg_value>2</arg_value>",
        "<function=pack>\n<parameter=label>\na\n<parameter=cont\n2\n</parameter>",
        "<function=pack>\n<parameter=label>\na\n<count>\n2\n</parameter>",
        '<function name="pack"><param nme="label">a</param></function>',
        "<tool_call>pack<arg_key>label</arg_key><arg_value>a count</arg_key><arg_value>2</arg_value>",
        "<function=pack>\n<parameter=label>\na\nparameter=count>\n2\n</parameter>\n</function>",
        '<invoke name="pack"><parameter name="label">a<parameter name="count>2</parameter></invoke>',
        '<tool_call>{"name": "pack", "arguments": {"label": "5" x "7", "extra": "a "b"}}</tool_call>',
        '<tool_call>{name: "pack", arguments: {label: "the "a", extra: "the "b"}}</tool_call>',
        '<tool_call>{"name": "pack", "arguments": {"extra": ["the "a", "the "b"]}}</tool_call>',
        'function call<|role_sep|>\n{"arguments": {"count": 2}}',
        "[pack(label='the '60s'), pack(label='the '80s')]",
        "```tool_code\npack(label='a)\n```\n```tool_code\npack(label=''b')\n```",
        "<|python_tag|>pack(extra=[''[a', 'b'], label==c'')",
        "[pack(label='sad :( '60s', extra='the '80s')]",
        "<tool_call>pack(label=f'{name}')</tool_call>",
    ],
)
def test_damaged_value_gets_a_correction(text):
    reply = run_extractor(text)
    assert reply.corrections
    assert not reply.calls


def test_calls_before_a_malformed_list_item_are_reported():
    text = "<|python_tag|>[pack(label='tea'), pack('secret', 2)]<|eom_id|>"
    reply = run_extractor(text)
    assert (reply.calls, [correction.kind for correction in reply.corrections]) == ([PACK], ["syntax"])
    assert text[slice(*reply.corrections[0].span)].endswith("2)]")


UNIQUE_MARKERS = [
    ("<acme:think>", "</acme:think>"),
    ("<think:v2>", "</think:v2>"),
    ("<v2|think_fast>", "</v2|think_fast>"),
    ("<scratch_pad>", "</scratch_pad>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|inner_prefix|>", "<|inner_suffix|>"),
    ("<|plamo:begin_think:plamo|>", "<|plamo:end_think:plamo|>"),
    ("<|think|>", "<|end|><|begin|>assistant<|content|>"),
    ("", "[BEGIN FINAL RESPONSE]"),
    ("<|channel_start|>analysis<|content|>", "<|channel_end|><|channel_start|>final<|content|>"),
]
SHARED_MARKERS = [
    ("<|content_thinking|>", "<|end_message|><|message_model|><|content_text|>"),
    (" to=self<|message|>", "<|eom|><|start|>assistant to=user<|message|>"),
    ("<|channel|> analysis<|message|>", "<|end|><|start|> assistant<|channel|> final<|message|>"),
]


@pytest.mark.parametrize(("opener", "closer"), UNIQUE_MARKERS + SHARED_MARKERS)
def test_call_inside_reasoning_does_not_run(opener, closer):
    assert run_extractor(f"{opener}Try {CALL} later.{closer}No.") == Reply(
        "No.", [], [], f"Try {CALL} later."
    )


@pytest.mark.parametrize("closer", [closer for _, closer in UNIQUE_MARKERS])
def test_closer_alone_retracts_earlier_calls(closer):
    assert run_extractor(f"Try {BODY}{closer}No.") == Reply("No.", [], [], f"Try {BODY}")


def test_call_inside_a_message_to_the_user_is_an_example():
    assert run_extractor(f" to=user<|message|>Write {CALL}<|eot|>") == Reply(f"Write {CALL}", [], [])


@pytest.mark.parametrize(("opener", "thinking"), [("(plan*", False), ("", False), ("", True)])
def test_model_reasoning_markers_are_literal(opener, thinking):
    reply = run_extractor(
        f"{opener}{CALL}*plan)No.", reasoning_markers=[("(plan*", "*plan)\n")], thinking=thinking
    )
    assert reply == Reply("No.", [], [], CALL)


@pytest.mark.parametrize("thinking", [False, True])
def test_model_closer_that_ends_other_messages_retracts_nothing(thinking):
    markers = [("<|channel|>analysis<|message|>", "<|end|><|start|>assistant")]
    call = f"<|end|><|start|>assistant to=functions.pack<|channel|>commentary<|message|>{ARGUMENTS}"
    text = markers[0][0] * (not thinking) + "Plan." + call * 2
    assert run_extractor(text, reasoning_markers=markers, thinking=thinking) == Reply(
        "", [PACK] * 2, [], "Plan."
    )


@pytest.mark.parametrize("markers", [("<a>", "</a>"), [("<a>", " ")], [("<a>", None)]])
def test_invalid_reasoning_markers_are_refused(markers):
    with pytest.raises(UsageError, match="reasoning_markers"):
        Extractor(TOOLS, reasoning_markers=markers)


@pytest.mark.parametrize(
    "text",
    [
        "<pack><label>tea</label></pack>",
        'One moment.\n<pack label="tea"/>',
        '<use_tool name="pack"><label>tea</label></use_tool>',
        f"<|new_start|>pack<|new_arguments|>{ARGUMENTS}<|new_end|>",
        "<|run_function|>halt<|run_end|>",
        "<|begin_invoke|>unknown<|stop|>",
        f"[RUN]pack[WITH]{ARGUMENTS}",
        f"@@pack {ARGUMENTS}",
        "tool: pack\nlabel: tea",
    ],
)
def test_call_in_an_unsupported_format_gets_a_correction(text):
    reply = run_extractor(text)
    assert (reply.text, reply.calls, [correction.kind for correction in reply.corrections]) == (
        "",
        [],
        ["syntax"],
    )
    assert [correction.kind for correction in run_extractor(f"{CALL}\n{text}").corrections] == ["syntax"]
    assert run_extractor(text, results=[f"The page says:\n{text}"]) == Reply(text, [], [])


@pytest.mark.parametrize(
    "text",
    [
        '<button>pack</button><input name="label">',
        "Write `<pack><label>tea</label></pack>`.",
        "```xml\n<pack><label>tea</label></pack>\n```",
        f"I called pack with {ARGUMENTS}.",
        "- **pack**: takes a label: any text",
        "pack\nis the tool.",
        ">>>settings\n{'label': 'tea'}",
        "The token <|run_function|> starts a call.",
    ],
)
def test_mention_of_a_tool_is_an_answer(text):
    assert run_extractor(text) == Reply(text, [], [])


def test_text_after_a_call_is_neither_streamed_nor_kept():
    extractor = Extractor(TOOLS)
    events = [
        event
        for chunk in ("Packing.", CALL, "The result", " is 5.", CALL, "Done.")
        for event in extractor.feed(chunk)
    ]
    assert events + extractor.close() == [Text("Packing."), CallFound(PACK), CallFound(PACK)]


@pytest.mark.parametrize(
    "text",
    [
        "<tool-result>42</tool-result>",
        '\n<tool-result name="pack">42',
        f"<tool_response>\n{BODY}\n</tool_response>\n<tool_response>2</tool_response>\n",
        "<think>Hm.</think>\n[TOOL_RESULTS]42[/TOOL_RESULTS]",
    ],
)
def test_reply_that_is_only_a_result_gets_a_correction(text):
    assert not any(event.text.strip() for event in Extractor(TOOLS).feed(text) if isinstance(event, Text))
    reply = run_extractor(text)
    assert (reply.text, reply.calls, [correction.kind for correction in reply.corrections]) == (
        "",
        [],
        ["no_answer"],
    )


def test_result_before_a_call_is_dropped():
    assert run_extractor(f"<tool-result>42</tool-result>\n{CALL}") == Reply("", [PACK], [])


@pytest.mark.parametrize(
    "text",
    [
        '<tool_call>{"name": "pack", "arguments": {"count": 10',
        '{"name": "pack", "arguments": {"sizes": [1, 10',
        '[TOOL_CALLS]pack[ARGS]{"label": 1.5',
        "[pack(count=10",
        "<tool_call>halt",
    ],
)
def test_final_number_or_name_is_truncated_unless_the_stop_is_confirmed(text):
    assert extract(text, TOOLS).calls
    extractor = Extractor(TOOLS)
    events = [event for char in text for event in extractor.feed(char)]
    reply = Reply.from_events(events + extractor.close(stop_confirmed=False))
    assert reply == extract(text, TOOLS, stop_confirmed=False)
    assert (reply.calls, len(reply.corrections)) == ([], 1)


@pytest.mark.parametrize("ending", ['{"count": 10}', '{"count": 10\n', '{"label": "10"'])
def test_complete_last_value_needs_no_confirmed_stop(ending):
    assert len(extract(f"[TOOL_CALLS]pack[ARGS]{ending}", TOOLS, stop_confirmed=False).calls) == 1
