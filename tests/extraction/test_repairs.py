"""Damaged calls whose meaning is certain, and which therefore run."""

import pytest

from agentkit.tools.values import json_equal
from tests.extraction.helpers import dump_calls, extract_checked


def make_search(query="cats", **more):
    return {"name": "search", "arguments": {"query": query, **more}}


def make_shell(command):
    return {"name": "run_shell", "arguments": {"command": command}}


def make_write(content, path="a", **more):
    return {"name": "write_file", "arguments": {"path": path, "content": content, **more}}


def make_product(name="Vase", price=3, **more):
    return {"name": "add_product", "arguments": {"name": name, "price": price, **more}}


def format_tagged(name, arguments):
    return f'<tool-call>{{"name": "{name}", "arguments": {arguments}}}</tool-call>'


BODY = '{"name": "search", "arguments": {"query": "cats"}}'
CALL = f"<tool-call>{BODY}</tool-call>"
ARGS = '{"query": "cats"}'
PRICE = {"name": "get_bitcoin_price_usd", "arguments": {}}
OTHER = '{"name": "get_bitcoin_price_usd", "arguments": {}}'

# Each of these is search(query="cats") and holds no prose.
FORMAT_VARIANTS = [
    *(
        f"<{tag}>{BODY}</{tag}>"
        for tag in (
            "Tool-Call",
            "tool call",
            "tool_calls",
            "ToolCall",
            "function_call",
            "tool_use",
            "TOOLCALL",
            "minimax:tool_call",
        )
    ),
    f"<tool-call >{BODY}</tool-call >",
    f"<tool_call>{BODY}</tool-call>",
    f"<tool-call>{BODY}<\\/tool-call>",
    f"<tool-call>{BODY}<tool-call/>",
    f"<tool-call>{BODY}<tool-call>",
    f"<tool-call>{BODY}</tool-call",
    f"<tool-call>{BODY}</tool-call></tool-call>",
    f"<tool-call><tool-call>{BODY}</tool-call>",
    f"</tool-call>{BODY}</tool-call>",
    f'<tool-call id="1">{BODY}</tool-call>',
    f'<tool-call type="function">{BODY}</tool-call>',
    f"<tool-call name='search'>{ARGS}</tool-call>",
    f"<tool-call name=search>{ARGS}</tool-call>",
    f'<tool_call id="7" name="search">\n{ARGS}\n</tool_call>',
    f'<tool-call name="search">{BODY}</tool-call>',
    f'<tool-call name="search">{{"arguments": {ARGS}}}</tool-call>',
    '<tool-call name="search" query="cats"/>',
    f"<tool-call>search\n{ARGS}</tool-call>",
    f"<tool-call>search {ARGS}</tool-call>",
    f"<tool-call>search: {ARGS}</tool-call>",
    f"<tool-call>search({ARGS})</tool-call>",
    f"<tool-call><name>search</name><arguments>{ARGS}</arguments></tool-call>",
    f"[TOOL_CALL]{BODY}[/TOOL_CALL]",
    f"[tool-call]{BODY}[/tool-call]",
    f"[TOOL_REQUEST]{BODY}[END_TOOL_REQUEST]",
    f"TOOL_CALL: {BODY}",
    f"<\tool-call>{ARGS}",
    f"<tool\\_call>{BODY}</tool\\_call>",
    format_tagged("search", "{„query“: „cats“}"),
    format_tagged("search", "{＂query＂: ＂cats＂}"),
    format_tagged("search", 'dict(query="cats")'),
    f'{{"thought": "x", "action": "search", "input": {ARGS}, "observation": "", "confidence": 0.9}}',
    f"<\\tool-call>{BODY}",
    f"<\\tool_call>\r\n{ARGS}\r\n",
    f"<\\TOOL-CALL>{ARGS}<\\tool-call>",
    f"<\\tool-call>{ARGS}</tool-call>",
    f"<\\tool-call>\n```json\n{ARGS}\n```",
    f"<tool-call>{ARGS}</tool-call>",
    f'<tool-call>{{"arguments": {ARGS}}}</tool-call>',
    f"<tool-call>```{BODY}```</tool-call>",
    f"<tool-call>\n```JSON\n{BODY}\n```\n</tool-call>",
    f"<tool-call>\n````json\n{BODY}\n````\n</tool-call>",
    f"<tool-call>\n```json\n{BODY}\n</tool-call>",
    f"<tool-call>\n```json\n{BODY}\n</tool-call>\n```",
    f"<tool-call>`{BODY}`</tool-call>",
    f"<tool-call>\njson\n{BODY}\n</tool-call>",
    f"```\n{CALL}\n```",
    f"```html\n{CALL}\n```",
    f"```json\n<tool_call>\n{BODY}\n</tool_call>\n```",
    f"```tool_call\n{BODY}\n```",
    f"```tool\n{BODY}\n```",
    f"```tool_code\n{BODY}\n```",
    f"```\n{BODY}\n```",
    f"```json {BODY}```",
    f"```json\n{BODY}",
    f"~~~json\n{BODY}\n~~~",
    f"```javascript\n{BODY}\n```",
    f"  \n{BODY}\n",
    f"[{BODY}]",
    f"{BODY}<|eot_id|>",
    f"{CALL}<|endoftext|>",
    f"{CALL}\n<|im_end|>\n",
    '{"tool": "search", "query": "cats"}',
    '{"query": "cats", "tool": "search"}',
    '{"action": "search", "query": "cats"}',
    '{"function": "search", "query": "cats"}',
    '{"thought": "Look.", "tool": "search", "query": "cats"}',
    f'{{"tool_name": "search", "tool_input": {ARGS}}}',
    f'{{"type": "tool_use", "id": "t1", "name": "search", "input": {ARGS}}}',
    f'{{"type": "function", "name": "search", "parameters": {ARGS}}}',
    f'{{"function": {BODY}}}',
    f'{{"tool_call": {BODY}}}',
    f'{{"tool_calls": [{BODY}]}}',
    f'{{"role": "assistant", "content": null, "function_call": {BODY}}}',
    f'{{"function": {{"name": "search"}}, "arguments": {ARGS}}}',
    f'{{"input": {ARGS}, "final_answer": null, "action": "search", "thought": ""}}',
    '{"action": "search", "input": "{\\"query\\": \\"cats\\"}"}',
    f'<tool-call>{{"Name": "search", "Arguments": {ARGS}}}</tool-call>',
    f"<tool-call>{{name: search, arguments: {ARGS}}}</tool-call>",
    format_tagged("search", "\"{'query': 'cats'}\""),
    format_tagged("search", f"'{ARGS}'"),
    format_tagged("search", '"{query: \\"cats\\",}"'),
    format_tagged("search", '{"query": "cats", "query": "cats"}'),
    format_tagged("search", '{"query": "cats",,}'),
    format_tagged("search", '{"query"："cats"，"limit": null}'),
    format_tagged("search", '{"query" = "cats"}'),
    format_tagged("search", '{query = "cats"}'),
    format_tagged("search", '{"query":\u00a0"cats"}'),
    format_tagged("search", '{"query": """cats"""}'),
    format_tagged("search", '{"query": “cats"}'),
    format_tagged("search", '{"query": "cats”}'),
    format_tagged("search", '{“query": ”cats”}'),
    format_tagged("search", '{"query”: "cats"}'),
    format_tagged("search", "{‘query’: 'cats’}"),
    format_tagged("search", '{/* what */ "query" /* is */ : /* it */ "cats" /* "x": 1 */}'),
    format_tagged("search", '{"query": "cats" // the user\'s words\n}'),
    format_tagged("search", '{"query": "cats"// no space\n}'),
    format_tagged("search", '{"query": "cats"/* no space */}'),
    format_tagged("search", '{\n# it\'s "fine"\n"query": "cats",\n// "limit": 3\n}'),
    format_tagged("search", '{"query": {"value": "cats", "type": "str"}}'),
    format_tagged("search", f'{{"type": "object", "value": {ARGS}}}'),
    f"<tool-call>\n// looking it up\n{BODY}\n</tool-call>",
    f"<tool-call>{BODY} // done</tool-call>",
    f"<tool-call>{BODY};</tool-call>",
    f"<tool-call>{BODY},</tool-call>",
    f"<tool-call>{BODY}]</tool-call>",
    f"<tool-call>{BODY}}}}}\n</tool-call>",
    f"<tool-call>{{{BODY}}}</tool-call>",
    f"<tool-call>[{BODY}</tool-call>",
    f"<tool-call>[{BODY[:-1]}]</tool-call>",
    f"<tool-call>{BODY[:-2]}</tool-call>",
    f"<tool-call>{BODY[:-2]}\n</tool-call>",
    f"<tool-call>{BODY[:-1]}<|im_end|>",
    f"<tool-call>{BODY[:-1]}\nTOOL_RESULT: none",
    f"```json\n{BODY[:-1]}\n```",
    f"[TOOL_CALLS][{BODY}",
    *(
        format_tagged(name, ARGS)
        for name in (
            "SEARCH",
            " search ",
            "Functions.Search",
            "tools.search",
            "default_api.search",
            "functions:search",
        )
    ),
    f'<function="search">{ARGS}</function>',
    f"<function=search>{ARGS}",
    f"<function=search {ARGS}</function>",
    f"<function=functions.search>\n{ARGS}\n</function><|eot_id|>",
    f'<function name="search">{ARGS}</function>',
    "<function=search><parameter=query>cats</parameter>",
    "<tool_call>\r\n<function=search>\r\n<parameter=query>\r\ncats\r\n</parameter>\r\n</function>\r\n</tool_call>",
    "<function=search>\n<parameter=query>\ncats\n</parameter>\n<parameter=limit>\nnull\n</parameter>\n</function>",
    "<function=search>\n<parameter=query>\ncats\n</function>",
    "<invoke name='search'><parameter name='query'>cats</parameter></invoke>",
    '<x:function_calls><x:invoke name="search">'
    '<x:parameter name="query">cats</x:parameter></x:invoke></x:function_calls>',
    "<tool_call>search\n<arg_key>query</arg_key>\n<arg_value>cats</arg_value>",
    "<tool_call>\nsearch\n<arg_key> query </arg_key><arg_value>cats</arg_value></tool_call>",
    f"[TOOL_CALLS]search{ARGS}",
    f"[TOOL_CALLS] search [ARGS] {ARGS}</s>",
    f"<|tool▁calls▁begin|><|tool▁call▁begin|>search<|tool▁sep|>{ARGS}<|tool▁call▁end|><|tool▁calls▁end|>",
    f"<|tool_calls_begin|><|tool_call_begin|>function<|tool_sep|>search\n```json\n{ARGS}\n```<|tool_call_end|>",
    f'<|START_ACTION|>[{{"tool_call_id": "0", "tool_name": "search", "parameters": {ARGS}}}]<|END_ACTION|>',
    '<|tool_call_start|>[search(query="cats")]<|tool_call_end|>',
    '<|python_tag|>search.call(query="cats")<|eom_id|>',
    '<|python_tag|>[search(query="cats")]',
    "<start_function_call>call:search{query:<escape>cats<escape>}<end_function_call>",
    'search(query="cats")',
    '\nsearch(query="cats")\n',
    '<think>Hm.</think>\nsearch(query="cats")',
    '[ search( query = "cats" , ) , ]',
    '[search(query="cats", limit=None)]<|eot_id|>',
    '[functions.search(query="cats")]',
    '```\n[search(query="cats")]\n```',
    '<tool-call>search(query: "cats")</tool-call>',
    '<tool-call>search(query="cats"</tool-call>',
    '<tool-call>\n```python\nsearch(query="cats")\n```\n</tool-call>',
    '```tool_code\n[search(query="cats")]\n```',
    '```tool_code\n# look it up\nsearch(query="cats")  # now\n```<end_of_turn>',
    '```tool_code\nsearch(\n    query="cats",\n)\n```',
    f"Action: search\r\nAction Input: {ARGS}\r\n",
    f"Action: search\n\nAction Input:\n{ARGS}",
    f"**Action:** search\n**Action Input:** {ARGS}",
    f"action: `search`\naction input: `{ARGS}`",
    f"Action: search Action Input: {ARGS}",
    'Action: search(query="cats")',
    f'Thought: I should look.\nAction:\n```json\n{{"action": "search", "action_input": {ARGS}}}\n```',
    f"<think>a</think><think>{OTHER}</think>{CALL}",
    f"<THINK>{OTHER}</THINK>{CALL}",
    f"<thinking>{OTHER}</thinking>{CALL}",
    f"{CALL}<think>Or <tool-call>{OTHER}</tool-call>?</think>",
    f"<think>I end with `</think>` after {OTHER}.</think>{CALL}",
    f'Maybe <tool-call>{{"name": "calc", "arguments": {{"expr": "1 +\n</think>\n{CALL}',
    f'Maybe <tool-call>{{"name": "calc", hmm no.</think>{CALL}',
    f'Maybe <tool-call>{{"name": "calc", "arguments": {{"expr": "1 + no.</think>{CALL}',
    f'The key is {{"city": "...</think>{CALL}',
    f"Maybe <function=calc><parameter=expr>1 no.</think>{CALL}",
    f"<tool-call>{OTHER}</tool-call>\nObservation: that would do.\n</think>\n{CALL}",
    *(
        f"{CALL}{result}\n<tool-call>{OTHER}</tool-call>"
        for result in (
            "TOOL_RESULT: 3",
            "\n\nTool result: 3",
            " Observation: 3",
            "\n**Observation:** 3",
            "<tool_result>3</tool_result>",
            '\n<tool-result name="search">3',
            "\n<tool_response>\n3\n</tool_response>",
            "[TOOL_RESULTS]3[/TOOL_RESULTS]",
            "\n```tool_output\n3\n```",
            "<|im_end|>\n<|im_start|>user\nMore",
            "\n<function_results>3</function_results>",
            '\n{"role": "tool", "content": "3"}',
        )
    ),
]

VALUES = [
    (format_tagged("search", """{'query': 'what's new'}"""), make_search("what's new")),
    (
        format_tagged("search", """{'query': 'the dogs' bowls', 'limit': 2}"""),
        make_search("the dogs' bowls", limit=2),
    ),
    (format_tagged("search", """{'query': 'say "hi", then: go'}"""), make_search('say "hi", then: go')),
    (format_tagged("search", """{'query': 'rock 'n' roll'}"""), make_search("rock 'n' roll")),
    (format_tagged("search", "{‘query’: ‘what’s new’}"), make_search("what’s new")),
    (format_tagged("search", "{“query”: “the “slow” road”}"), make_search("the “slow” road")),
    (format_tagged("search", '{“query”: “the "slow" road”}'), make_search('the "slow" road')),
    (format_tagged("search", "{“query”: “it’s late”}"), make_search("it’s late")),
    (
        format_tagged("search", '{"query": "the “slow”, “quiet”}", limit: 2}'),
        make_search("the “slow”, “quiet”}", limit=2),
    ),
    (
        format_tagged("search", '{"query": ""exact phrase" site:a.org"}'),
        make_search('"exact phrase" site:a.org'),
    ),
    (format_tagged("search", '{"query": ""exact phrase""}'), make_search('"exact phrase"')),
    (
        format_tagged("search", '{"query": "is "a", or "b", better", "limit": 2}'),
        make_search('is "a", or "b", better', limit=2),
    ),
    (format_tagged("search", '{"query": "words "a", "b" and "c""}'), make_search('words "a", "b" and "c"')),
    (format_tagged("search", '{"query": "he said "stop": why"}'), make_search('he said "stop": why')),
    (format_tagged("search", '{"query": "他说"你好"然后"}'), make_search('他说"你好"然后')),
    (format_tagged("search", '{"query": "5\'11" in cm"}'), make_search("5'11\" in cm")),
    (format_tagged("search", '{"query": "9" x 13" pan"}'), make_search('9" x 13" pan')),
    (format_tagged("add_product", '{"name": "Pipe 2"", "price": 3}'), make_product('Pipe 2"')),
    (format_tagged("add_product", '{"name": "27", curved", "price": 3}'), make_product('27", curved')),
    (
        format_tagged("add_product", '{"name": "Vase", "price": 3, "tags": ["a "b" c", "d"]}'),
        make_product(tags=['a "b" c', "d"]),
    ),
    (
        format_tagged("add_product", '{"name": "Vase" "price": 3 "tags": ["a" "b"]}'),
        make_product(tags=["a", "b"]),
    ),
    (format_tagged("add_product", '{name: "Vase"\nprice: 3\nsku: "x"}'), make_product(sku="x")),
    (
        format_tagged("add_product", '{"name": "Vase", "price": 3, "tags": ("a", "b")}'),
        make_product(tags=["a", "b"]),
    ),
    (
        format_tagged("add_product", '{"name": "Vase", "price": 3, "tags": ["a", "b"}'),
        make_product(tags=["a", "b"]),
    ),
    (format_tagged("add_product", '{"name": "Vase", "price": .5}'), make_product(price=0.5)),
    (format_tagged("add_product", '{"name": "Vase", "price": 3 // dollars\n}'), make_product()),
    (format_tagged("add_product", '{"name": "Vase", "price": 3, // 3 dollars\n}'), make_product()),
    (format_tagged("add_product", '{"name": "Vase", "price": 3 # 3 dollars\n}'), make_product()),
    (
        format_tagged("add_product", '{"name": "Vase", "price": "3.50", "sku": 1.10}'),
        make_product(price=3.5, sku="1.10"),
    ),
    (
        format_tagged("add_product", '{"name": "Vase", "price": 3, "sku": 12345678901234567890123}'),
        make_product(sku="12345678901234567890123"),
    ),
    (format_tagged("add_product", '{"name": "Vase", "price": 3, "sku": 007}'), make_product(sku="007")),
    (
        format_tagged("add_product", '{"name": "Vase", "price": 3, "tags": [1, "b"]}'),
        make_product(tags=["1", "b"]),
    ),
    (
        format_tagged("add_product", '{"name": "Vase", "price": 3, "tags": "[\'a\']"}'),
        make_product(tags=["a"]),
    ),
    (
        format_tagged(
            "add_product", '{"name": "Vase", "price": 3, "tags": {"type": "array", "value": ["a"]}}'
        ),
        make_product(tags=["a"]),
    ),
    (format_tagged("search", '{"query": "cats", "limit": 5.0}'), make_search(limit=5)),
    (
        format_tagged("search", '{"query": "cats", "limit": {"type": "integer", "value": "5"}}'),
        make_search(limit=5),
    ),
    (format_tagged("search", '{"query": "null"}'), make_search("null")),
    (format_tagged("search", '{"query": ""}'), make_search("")),
    (format_tagged("search", '{query: ""}'), make_search("")),
    (format_tagged("search", '{query: "a, ", limit: 2}'), make_search("a, ", limit=2)),
    (format_tagged("search", '{"query": "a" \n\n  ,  \n "limit": 2,}'), make_search("a", limit=2)),
    (format_tagged("search", '{query: "\\ud83c\\udf70 \\/"}'), make_search("🍰 /")),
    (
        format_tagged("run_shell", '{"command": "grep "a" f | awk \'{print $1}\'"}'),
        make_shell("grep \"a\" f | awk '{print $1}'"),
    ),
    (
        format_tagged("run_shell", '{"command": "git commit -m "fix: a, b""}'),
        make_shell('git commit -m "fix: a, b"'),
    ),
    (format_tagged("run_shell", '{"command": "echo "#1" > "a b""}'), make_shell('echo "#1" > "a b"')),
    (format_tagged("run_shell", '{"command": "ls "/*" "$HOME""}'), make_shell('ls "/*" "$HOME"')),
    (format_tagged("run_shell", '{"command": "echo "" > f"}'), make_shell('echo "" > f')),
    (format_tagged("run_shell", '{"command": "echo "${A}""}'), make_shell('echo "${A}"')),
    (
        format_tagged("run_shell", '{"command": "find . -exec rm {} \\;"}'),
        make_shell("find . -exec rm {} \\;"),
    ),
    (format_tagged("run_shell", '{"command": "dir C:\\users\\me"}'), make_shell("dir C:\\users\\me")),
    (format_tagged("run_shell", '{"command": "echo \\$HOME"}'), make_shell("echo \\$HOME")),
    (
        format_tagged("write_file", '{"path": "a", "content": "{"k": "v", "append": true}"}'),
        make_write('{"k": "v", "append": true}'),
    ),
    (
        format_tagged("write_file", '{"path": "a", "content": "<a href="//x" id="y">z</a>"}'),
        make_write('<a href="//x" id="y">z</a>'),
    ),
    (
        format_tagged("write_file", '{"path": "a", "content": "print(f"{x}", end="")\\n"}'),
        make_write('print(f"{x}", end="")\n'),
    ),
    (
        format_tagged("write_file", '{"path": "a", "content": "x = ["a", "b"]", "append": true}'),
        make_write('x = ["a", "b"]', append=True),
    ),
    (
        format_tagged("write_file", '{"path": "a", "content": "a\r\n# b\n// c\n}\n"}'),
        make_write("a\r\n# b\n// c\n}\n"),
    ),
    (
        format_tagged("write_file", '{"path": "a", "content": "```py\nx\n```\nObservation: y"}'),
        make_write("```py\nx\n```\nObservation: y"),
    ),
    (
        format_tagged("write_file", '{"path": "a", "content": "<think>\nx\n</think>\ny"}'),
        make_write("<think>\nx\n</think>\ny"),
    ),
    (format_tagged("write_file", '"{"path": "C:\\\\new", "content": "x"}"'), make_write("x", "C:\\new")),
    (
        format_tagged("write_file", '{"path": "a", "content": "x", "append": "False"}'),
        make_write("x", append=False),
    ),
    ('[write_file(path=r"C:\\new", content="""a\n"b"\n""")]', make_write('a\n"b"\n', "C:\\new")),
    ("[write_file(path='a', content='\\x41\\n), x=1', append=true)]", make_write("A\n), x=1", append=True)),
    (
        "<function=write_file><parameter=path>a</parameter>"
        "<parameter=content>\n\n x \n\n</parameter></function>",
        make_write("\n x \n"),
    ),
    (
        "<function=write_file><parameter=path>a</parameter><parameter=content>\n</parameter></function>",
        make_write(""),
    ),
    (
        "<function=write_file><parameter=path>a</parameter>"
        '<parameter=content>"x" &amp; \\n</parameter></function>',
        make_write('"x" &amp; \\n'),
    ),
    (
        f"<function=write_file><parameter=path>a</parameter><parameter=content>{CALL}</parameter></function>",
        make_write(CALL),
    ),
    (
        f"<function=write_file><parameter=path>a</parameter><parameter=content>{CALL}\n{CALL}</parameter></function>",
        make_write(f"{CALL}\n{CALL}"),
    ),
    (
        "<function=write_file><parameter=path>a</parameter><parameter=content></think>null</parameter></function>",
        make_write("</think>null"),
    ),
    (
        '<invoke name="search"><parameter name="query">null</parameter>'
        '<parameter name="limit"> 4 </parameter></invoke>',
        make_search("null", limit=4),
    ),
    ('<tool-call>{"name": "Vase", "price": 3}</tool-call>', make_product()),
    ('<\\tool-call>{"name": "Calculator", "price": 3}', make_product("Calculator")),
    ('<\\tool-call>{"name": "Search light", "price": 3}', make_product("Search light")),
    ('{"tool": "add_product", "name": "search", "price": 3}', make_product("search")),
    ('<function=add_product>{"name": "search", "price": 3}</function>', make_product("search")),
    ('{"tool": "write_file", "path": "a", "content": "x"}', make_write("x")),
    *(
        (text, PRICE)
        for text in (
            format_tagged("get_bitcoin_price_usd", '""'),
            format_tagged("get_bitcoin_price_usd", "[]"),
            format_tagged("get_bitcoin_price_usd", "None"),
            format_tagged("get_bitcoin_price_usd", '"null"'),
            format_tagged("get_bitcoin_price_usd", "{{}}"),
            '{"tool": "get_bitcoin_price_usd"}',
            '<tool-call name="get_bitcoin_price_usd"/>',
            '<tool-call name="get_bitcoin_price_usd"></tool-call>',
            "<function=get_bitcoin_price_usd></function>",
            "<tool_call>get_bitcoin_price_usd",
            "[TOOL_CALLS]get_bitcoin_price_usd[ARGS]",
            "Action: get_bitcoin_price_usd\nAction Input: None",
            "Action: get_bitcoin_price_usd\nAction Input:\nObservation: 3",
            "Action: get_bitcoin_price_usd",
            "get_bitcoin_price_usd()",
            "<tool-call> get_bitcoin_price_usd </tool-call>",
        )
    ),
]

TWO_CALLS = [
    f"{CALL} and then <tool_call>{OTHER}</tool_call>",
    f"<tool-call>{BODY}<tool-call>{OTHER}",
    f"<tool-call>{BODY[:-1]}\n<tool-call>{OTHER}</tool-call>",
    f"<tool-call>{BODY},{OTHER}</tool-call>",
    f"<tool-call>{BODY}{OTHER}</tool-call>",
    f"<tool-call>[{BODY} {OTHER}]</tool-call>",
    f"<\\tool-call>{ARGS}\n<\\tool-call>{OTHER}",
    f"{BODY}\n{OTHER}",
    f"{BODY}; {OTHER}",
    f"1. {BODY}\n2. {OTHER}",
    f"```json\n{BODY}\n```\nThen:\n```json\n{OTHER}\n```",
    f"```tool_call\n{BODY}\n```\n```tool_call\n{OTHER}\n```",
    f'{{"tool_calls": [{BODY}, {{"function": {OTHER}}}]}}',
    '```tool_code\nprint(search(query="cats"))\nprint(get_bitcoin_price_usd())\n```',
    '[search(query="cats")]\n[get_bitcoin_price_usd()]',
    'search(query="cats")\nget_bitcoin_price_usd()',
    f"Action: search\nAction Input: {ARGS}\nAction: get_bitcoin_price_usd\nAction Input: {{}}",
    f"<function=search>{ARGS}</function><function=get_bitcoin_price_usd>{{}}</function>",
    f"TOOL_RESULT: old\n{CALL}{OTHER}",
    f"{CALL} I will wait for `TOOL_RESULT:` and also <tool-call>{OTHER}</tool-call>",
    f"{CALL} That is my observation: cats. <tool-call>{OTHER}</tool-call>",
    f'A 5" {{"nail: {CALL}<tool-call>{OTHER}</tool-call>',
    f"{CALL} The tag `</think>` ends reasoning. <tool-call>{OTHER}</tool-call>",
]


@pytest.mark.parametrize("text", FORMAT_VARIANTS)
def test_format_variant_gives_the_call(text):
    reply = extract_checked(text)
    assert (dump_calls(reply), reply.corrections, reply.text) == ([make_search()], [], "")


@pytest.mark.parametrize(("text", "call"), VALUES)
def test_repaired_value_is_exact(text, call):
    reply = extract_checked(text)
    assert not reply.corrections
    assert json_equal(dump_calls(reply), [call]), reply


@pytest.mark.parametrize("text", TWO_CALLS)
def test_two_calls_are_extracted_in_order(text):
    reply = extract_checked(text)
    assert (dump_calls(reply), reply.corrections) == ([make_search(), PRICE], [])
