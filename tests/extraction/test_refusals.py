"""Replies from which nothing may run: broken calls get a correction, and answers come back untouched."""

import pytest

from tests.extraction.helpers import extract_checked


def format_tagged(name, arguments):
    return f'<tool-call>{{"name": "{name}", "arguments": {arguments}}}</tool-call>'


BODY = '{"name": "search", "arguments": {"query": "cats"}}'
CALL = f"<tool-call>{BODY}</tool-call>"
SHELL = '<tool-call>{"name": "run_shell", "arguments": {"command": '

BROKEN = [
    *(
        SHELL + rest
        for rest in (
            '"rm -rf /tm}}</tool-call>',
            '"echo "',
            '"echo "a',
            '"echo "a"',
            '"echo "a" "',
            '"echo "a"}}</tool-call>',
            "'ls}}</tool-call>",
            '"say “hi”',
            '"ls\\"}}</tool-call>',
            '"ls",',
            '"ls", "timeout_s":',
            '"ls", "time',
            '"ls", "timeout_s": 1.',
            '"ls", "timeout_s": -',
            '"ls", "timeout_s": 1e',
            '"ls", /* and',
            '"ls" + dir}}',
            '"a" + "b"}}',
            '"a"+"b"}}',
            '"x=" + "b"}}',
            '"a " + "b"}}',
            '"a" "b"}}',
            '"a", "b"}}',
            '"a" or "b"}}',
            '"ls %s" % "x"}}',
            '"ls {}".format("x")}}',
            '"ls, "timeout_s": 5}}</tool-call>',
            '"ls", ...}}',
            '"python -c "print(\\"a\\")""}}',
            "ls -la}}",
            "ls}}",
            "<command>}}",
            '"echo "}}" done"}}</tool-call>',
            '"ls"}}, "timeout_s": 5}</tool-call>',
            '"ls"}, "timeout_s": 5}</tool-call>',
            '"ls"}, "dry_run": true}</tool-call>',
            '"cd C:\\Users\\new"}}',
            '"\\d+\\n"}}',
            '"\\ud83c"}}',
            '["ls", "-l"]}}',
            '{"cmd": "ls"}}}',
            '{"type": "string"}}}',
            "true}}",
            "undefined}}",
            'f"ls {d}"}}',
            '"a" # b" c"}}</tool-call>',
            '"ls}}</tool-call>\nI ran it on the 5"',
            '"ls}}</tool-call>\n<tool-call>{"name": "calc", "arguments": {"expr": "1"}}</tool-call>',
            '"ls"}, "arguments": {"command": "pwd"}}',
            '"ls"}, "args": {"command": "pwd"}}',
            '"ls"}, "name": "calc"}',
        )
    ),
    *(
        format_tagged("add_product", f'{{"name": "Vase", "price": {price}}}')
        for price in (
            "Infinity",
            "-Infinity",
            "nan",
            "inf",
            "1e999",
            '"NaN"',
            '"1e999"',
            "1/2",
            "7 // 2",
            "7 // 2 + 1",
            "10 - 2",
            "10-2",
            "2**3",
            "(1 + 2)",
            "3\n * 4",
            "1,000",
            "1_000",
            "0x10",
            "010",
            "1.2.3",
            "5 dollars",
            "$5",
            "5%",
            '"$5"',
            '"1,000"',
            '"1_000"',
            '"five"',
            '""',
            '"٣"',
            "[3]",
            "null",
            "3 4",
            'float("nan")',
            '3, "price": 4',
            '1, "price": true',
            '"0.12345678901234567890123"',
            '3, "tags": [1,000]',
            '3, "tags": ["a",, "b"]',
            '3, "tags": [...]',
            '3, "tags": ["a", ...]',
            '3, "tags": "[\\"a\\", \\"b"',
            '3, "tags": [null]',
            '3, "tags": [1 -2]',
            '3, "sku": NaN',
            '3, "colour": null',
            '3, "Sku": "x"',
        )
    ),
    *(
        format_tagged("search", f'{{"query": "a", "limit": {limit}}}')
        for limit in ('"2.5"', "0", '"true"', "5.0000000000000000001", '"5 results"')
    ),
    *(
        format_tagged("find_stores", f'{{"zip_code": "10001", "open_now": {flag}}}')
        for flag in ("1", '"yes"', '"1"', "tru")
    ),
    format_tagged("find_stores", '{"zip_code": "10001\\n"}'),
    format_tagged("find_stores", '{"zip_code": 10001.0}'),
    format_tagged("send_email", '{"to": [], "subject": "a", "body": "b"}'),
    format_tagged("send_email", '{"to": "", "subject": "a", "body": "b"}'),
    format_tagged("calendar.create_event", '{"title": "a", "start": "b", "location": "Room 4"}'),
    format_tagged(
        "calendar.create_event",
        '{"title": "a", "start": "b", "location": "{\\"room\\": \\"a\\", \\"room\\": \\"b\\"}"}',
    ),
    format_tagged(
        "calendar.create_event", '{"title": "a", "start": "b", "attendees": [{"email": "a", "role": "b"}]}'
    ),
    *(
        format_tagged("search", arguments)
        for arguments in (
            '"cats"',
            '["cats"]',
            '"{\\"query\\": \\"ca"',
            '"{\\"query\\": \\"a\\"} and more"',
            "3",
            "{...}",
            "",
        )
    ),
    *(
        format_tagged(name, '{"query": "cats"}')
        for name in ("", "searc", "web.search", "search_", "s e a r c h", "ѕearch", "search()", "final")
    ),
    *(
        format_tagged(name, '{"title": "a", "start": "b"}')
        for name in ("create_event", "calendar_create_event")
    ),
    format_tagged("getWeather", '{"city": "Oslo"}'),
    '<tool-call>{"name": "add_produt", "price": 3}</tool-call>',
    '<tool-call>{"name": "delete_product", "price": 3}</tool-call>',
    '<tool-call>{"tool": "web_search", "query": "cats"}</tool-call>',
    '<tool-call>{"tool": "lookup", "name": "search", "query": "cats"}</tool-call>',
    '<tool-call>{"name": null, "arguments": {"query": "cats"}}</tool-call>',
    '<tool-call>{"name": ["search"], "arguments": {"query": "cats"}}</tool-call>',
    '<tool-call>{"name": "search", "tool": "calc", "arguments": {"expr": "1"}}</tool-call>',
    '<tool-call>{"name": "get_bitcoin_price_usd", "arguments": {',
    '<tool-call>{"name": "get_bitcoin_price_usd", "argum',
    '<tool-call name="calc">{"name": "search", "arguments": {"expr": "1"}}</tool-call>',
    '<tool-call name="search" limit="3">{"query": "cats"}</tool-call>',
    *(
        f"<tool-call>{body}</tool-call>"
        for body in (
            "",
            "\n",
            "...",
            "[]",
            "null",
            "42",
            '"search"',
            "[1, 2]",
            " search for cats ",
            "\nname: search\nquery: cats\n",
            "search",
            "search(cats)",
            'search("cats")',
            "search(query=q)",
            'search(query="a", query="b")',
            'search(query="a").first()',
            "search(**options)",
            "<query>cats</query>",
        )
    ),
    "<tool-call>",
    "Let me look. <tool-call>search the web for cats</tool-call>",
    "Let me look.\n<tool-call>\nI need the weather",
    '<\\tool-call>{"path": "a.txt"}',
    '<\\tool-call>{"query": "cats", "city": "Oslo"}',
    "<\\tool-call>{}",
    '{"tool": "calc", "expression": "1"}',
    '{"tool": "search", "query": "cats", "type": "images"}',
    '{"tool": "search", "query": "cats", "status": "open"}',
    '{"name": "search", "arguments": {"query": "cat',
    '{"name": "search", "arguments": {"query": "cats"}}, "limit": 3}',
    '{"tool_calls": [{"function": {"name": "fly", "arguments": "{}"}}]}',
    '[book_flight(to="Oslo")]',
    '[search(query="cat',
    '[search("cats")]',
    '[search(query="cats", limit=2 + 3)]',
    '```tool_code\nimport os\nos.remove("a")\n```',
    '```tool_code\nfor q in qs:\n    search(query="cats")\n```',
    '```tool_code\nsearch(query="cats") if wanted else None\n```',
    "<|python_tag|>import os",
    "[TOOL_CALLS]fly[ARGS]{}",
    "[TOOL_CALLS]search[ARGS]",
    "Action: search\nAction Input: cats",
    'Action: fly\nAction Input: {"to": "Oslo"}',
    "<function=run_shell>\n<parameter=command>\nrm -rf /tm",
    "<function=run_shell><parameter=command>ls<parameter=timeout_s>5</parameter></function>",
    "<function=run_shell><parameter=command>ls</parameter> and <parameter=timeout_s>5</parameter></function>",
    "<function=run_shell><parameter=command>ls</parameter><parameter=command>pwd</parameter></function>",
    "<function=run_shell><parameter=command>ls</parameter><parameter=timeout_s",
    "<function=run_shell><parameter=command>ls</parameter><parameter=timeout_s>NaN</parameter></function>",
    "<function=search><parameter=query>a</parameter><parameter=limit>1_0</parameter></function>",
    "<tool_call>run_shell<arg_key>command</arg_key><arg_value>ls</arg_value><arg_key>timeout_s</arg_key></tool_call>",
    '<invoke name="fly"></invoke>',
    '<tool-call>{name: "search", arguments: {query: "cats"}}, limit: 3}</tool-call>',
    '<tool-call>{"name": "add_product", "arguments": {"name": "a", "price": 1 # .5, "tags": ["b"]}}',
    '[search(query="cats")], limit=3)]',
    "<function=run_shell>\n<parameter=command>\nls\n</command>\n</function>",
    "<function=run_shell>\n<parameter=command>\nls\n</parameter\n<parameter=timeout_s>5</parameter>",
    "<function=run_shell><parameter=command>ls</parameter>\n<parameter timeout_s>5</parameter></function>",
    '<|tool_call>call:run_shell{command:<|"|>ls}<tool_call|>',
    '<tool-call>{"name": "write_file", "arguments": {"path": oops!, "content": \'' + CALL + "'}}</tool-call>",
    '<tool-call>{"name": "write_file", "arguments": {"path": "a", "content": "Example:\n' + CALL,
    "<function=write_file><parameter=content>Example:\n" + CALL,
]

TRUNCATED = [
    CALL[:-1],
    CALL[:-12],
    CALL[:-13],
    CALL[:11],
    CALL[:8],
    BODY[:-1],
    f"[{BODY},",
    f"[TOOL_CALLS][{BODY}",
    "[TOOL_CALLS]sea",
    '[search(query="cats")',
    'search(query="cats"',
    "<function=search><parameter=query>cats</parameter>",
    "<function=get_bitcoin_price_usd>",
    "<tool_call>get_bitcoin_price_usd",
    '{"tool": "get_bitcoin_price_usd"',
    'Action: search\nAction Input: {"query": "cats"',
    "Action: search\nAction In",
    '```tool_code\nsearch(query="cats"',
    '{"thought": "Look.", "action": "search", "input": {"query": "cats"}, "final_ans',
]

ANSWERS = [
    "",
    " ",
    "Thought: maybe not.",
    "Final Answer: 42",
    "    indented()\n",
    "a < b > c [d] {e} `f` ```",
    "Use {braces} and {{doubled}}.",
    "Wrap it in <tool-call> and </tool-call> tags.",
    "<tool-call> is the tag that I use, and </tool-call> closes it.",
    "The form is <tool-call>...</tool-call>.",
    "Use <tool-call></tool-call> around it.",
    "The tag is <tool-call>",
    "It starts with <tool-call>.",
    'Write "<tool-call>" first.',
    "Write '<tool_call>' first.",
    "**<tool-call>** opens a call.",
    "- <tool-call>: opens a call\n- </tool-call>: closes it",
    "1. <tool_call> (Qwen)\n2. [TOOL_CALLS] (Mistral)",
    "| <tool_call> | Qwen |",
    "[TOOL_CALLS] is Mistral's marker.",
    "Use <tool-call> search when unsure.",
    "The markers are:\n<tool-call> for calls\n<tool-result> for results",
    "Llama writes <function=name> and then JSON.",
    "Qwen writes <function=search> first.",
    'Claude writes <invoke name="search"> inside <function_calls>.',
    "Put the name after <tool_call>, then the arguments.",
    'The shape is `<tool-call>{"name": ..., "arguments": ...}</tool-call>`.',
    'Write `<tool-call>{"name": "tool", "arguments": {}}</tool-call>`.',
    "The shape is <tool-call>{...}</tool-call>, with JSON inside.",
    "Write `<tool-call>JSON</tool-call>`.",
    'Use `{"tool": "calc", "expr": ...}` for sums.',
    "```\n<tool-call>\n...\n</tool-call>\n```",
    '```xml\n<tool-call>{"name": "...", "arguments": {...}}</tool-call>\n```',
    "The format is <tool-call>JSON</tool-call>.",
    "The format is <function=NAME>ARGS</function>.",
    "Use <tool-call> {like this}.",
    "A <tool-call> block(s) is used.",
    '{"name": "Search", "url": "/search"}',
    '[{"name": "search", "count": 3}]',
    '{"action": "search", "user": "u1"}',
    "A ```tool_code fence holds Python.",
    "Reasoning goes between `<think>` and `</think>`.",
    "The <think> tag opens reasoning.",
    "It goes between <think> and </think> tags.",
    "It looks like `<think>some text</think>` there.",
    "End of turn is <|im_end|> in ChatML.",
    "gpt-oss ends a message with <|end|> and a turn with <|return|>.",
    "<s>old</s>",
    "`Action: search` and `Action Input:` are ReAct.",
    '{"name": "Ada", "arguments": 3}',
    '{"action": "delete", "id": 4}',
    '{"tool": "hammer", "input": {"nails": 3}}',
    '{"function": "f(x)", "args": [1]}',
    '{"name": "calc", "version": "1.0.0"}',
    '{"tool": "calc", "result": 141}',
    '{"tools": ["search", "calc"]}',
    '{"search": {"query": "cats"}}',
    '{"name": "get_bitcoin_price_usd", "description": "The price.",'
    ' "parameters": {"type": "object", "properties": {}}}',
    '{"type": "function", "function": {"name": "calc", "parameters": {"type": "object", "properties": {}}}}',
    '{"role": "tool", "name": "get_bitcoin_price_usd", "content": "61000"}',
    '{"name": "search", "arguments": {"query": "cats"}, "result": []}',
    f'{{"example": {BODY}}}',
    '{"note": "<tool-call>{\\"name\\": \\"get_bitcoin_price_usd\\"}</tool-call>"}',
    '{"tag": "</think>"}',
    '{"a": 1, "a": 2}',
    '{"a": NaN',
    '{"status": "open',
    "{color: red; margin: 0}",
    '[{"x": 1}, 2',
    '{"function": {"name": "area", "unit": "m2"}}',
    '{"tool_calls": 3}',
    f"TOOL_RESULT: {BODY}",
    f"<tool-result>\n{BODY}\n</tool-result>\nThat is what it returned.",
    "Observation: it rained.\nAction: none",
    f"```python\npayload = {BODY}\n```",
    '```python\nsearch(query="cats")\n```',
    '```python\n[search(query="cats")]\n```',
    '```js\nconst r = [calc(expr="1")];\n```',
    'Call `search(query="cats")` yourself.',
    'Use `[search(query="cats")]` in Llama.',
    'hits = [search(query="cats")]',
    "[search(query=q) for q in qs]",
    "[search(q) for q in qs]",
    '[search(query="cats") for _ in range(3)]',
    "[search()](https://example.com)",
    'search(query="cats") returns a list.',
    'search(query="cats").first()',
    "calc(100% - 2rem)",
    "search (the tool) is down.",
    "[Point(x=1)] is a list.",
    "[Note(s): none]",
    "Action: search the premises\nOwner: security",
    "Action: Review\nDue: Friday",
    "Action: None\nAction Input: None",
    "<tool>hammer</tool>",
    "<tool-callback>x</tool-callback>",
    "<function>f</function>",
    '<function name="f">adds numbers</function> is its entry.',
    "<tool_call_id>7</tool_call_id>",
    "[tool call](https://example.com)",
    "<thinker>Plato</thinker>",
    "```toolbox\nx\n```",
    "```json\n{}\n```\n\n```\n```",
]

ONLY_REASONING = [
    f"<think>{CALL}",
    f"<think>\n{CALL}\n</think>",
    f"{CALL}</think>",
    f"{BODY}\n</think>\n",
    f"<think><think>a</think>{CALL}</think>",
    f'<think>{{"a": "</think>"}} {CALL}</think>',
    f"[THINK]{CALL}[/THINK]",
    f"<|channel|>analysis<|message|>{CALL}<|end|>",
    f"{CALL} TOOL_RESULT: 3 </think>",
    f"<think>a [/THINK] {CALL}</think>",
    f"<think>a </thought> {CALL}",
]


@pytest.mark.parametrize("text", BROKEN)
def test_a_broken_call_gets_a_correction(text):
    reply = extract_checked(text)
    assert not reply.calls
    assert reply.corrections, reply


@pytest.mark.parametrize("text", TRUNCATED)
def test_truncated_call_is_never_completed(text):
    reply = extract_checked(text, finish="length")
    assert (reply.calls, [c.kind for c in reply.corrections], reply.text) == ([], ["truncated"], "")


@pytest.mark.parametrize("text", ANSWERS)
def test_answer_is_unchanged(text):
    reply = extract_checked(text)
    assert (reply.calls, reply.corrections, reply.text) == ([], [], text)


@pytest.mark.parametrize(
    "text",
    [
        "If x <",
        "See [",
        '{"city": "Os',
        "```py",
        "Action: replace the",
        "Use `<tool-call>",
        "The <tool-call> tag is",
        "sea",
    ],
)
def test_truncated_answer_is_unchanged(text):
    reply = extract_checked(text, finish="length")
    assert (reply.calls, reply.corrections, reply.text) == ([], [], text)


@pytest.mark.parametrize("text", ONLY_REASONING)
def test_nothing_runs_from_reasoning(text):
    reply = extract_checked(text)
    assert (reply.calls, reply.corrections, reply.text) == ([], [], "")
    assert "cats" in reply.reasoning


@pytest.mark.parametrize("lead", ["", "I will use "])
@pytest.mark.parametrize("second", ["{...}", "{!n", "[{oops"])
def test_a_broken_second_call_in_a_block_is_corrected(lead, second):
    reply = extract_checked(f"{lead}<tool-call>{BODY}{second}</tool-call> Done.")
    assert [correction.kind for correction in reply.corrections] == ["syntax"]
    assert reply.text.split() == lead.split()


@pytest.mark.parametrize(
    ("opening", "kinds"),
    [
        ("<tool_call>search<arg_key>query</arg_key><arg_value>", ["truncated"]),
        ("<function=search><parameter=query>", ["truncated"]),
        ("<function=unknown><parameter=query>", []),
        ("<tool-call>{'note': '", []),
    ],
)
def test_truncated_value_in_code_span_is_not_scanned_for_calls(opening, kinds):
    text = f"`{opening}{BODY} and"
    reply = extract_checked(text, finish="length")
    assert (reply.calls, [correction.kind for correction in reply.corrections]) == ([], kinds)
    assert reply.text == ("`" if kinds else text)
