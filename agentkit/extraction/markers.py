"""The markers that delimit everything but calls: reasoning, answers, tool results and the end of a turn."""

from agentkit.extraction.dialects import (
    GAP,
    HEADER_START,
    LABEL_END,
    MESSAGE_START,
    PREFIX,
    ROLE,
    SUFFIX,
    format_deepseek_token,
    format_kimi_token,
    format_plamo_token,
)
from agentkit.extraction.stream_buffer import END, LINE_START

_REASONING_TAGS = ("think(?:ing|_fast(?:er)?)?", "thought", "reasoning", "scratch_?pad", "inner_monologue")
_REASONING_WORD = "(?:think(?:ing)?|thought|reasoning)"

# Pairs of opener and closer. A closer alone means that the prompt contained the opener.
REASONING = (
    *((f"<{PREFIX}(?i:{tag}){SUFFIX}>", f"</{PREFIX}(?i:{tag}){SUFFIX}>") for tag in _REASONING_TAGS),
    (
        rf"<\|(?i:(?:start|begin)_(?:of_)?{_REASONING_WORD}|{_REASONING_WORD}_(?:start|begin))\|>",
        rf"<\|(?i:end_(?:of_)?{_REASONING_WORD}|{_REASONING_WORD}_end)\|>",
    ),
    (r"\[THINK\]", r"\[/THINK\]"),
    ("◁think▷", "◁/think▷"),
    (r"<\|channel>thought\n?", r"<channel\|>"),
    (r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),
    (format_kimi_token("open think"), format_kimi_token("close think")),
    (format_plamo_token("begin_think"), format_plamo_token("end_think")),
)
# As `REASONING`, but the closer also ends other messages, so alone it says nothing about reasoning.
REASONING_MESSAGES = (
    (rf"{ROLE}<\|channel\|> ?analysis<\|message\|>", r"<\|end\|>|(?=<\|start\|> ?assistant)"),
    (rf"{HEADER_START} ?to=self<\|message\|>", r"<\|eo[mt]\|>"),
    (r"<\|content_thinking\|>", r"<\|end_message\|>"),
    (r"<\|think\|>", r"<\|end\|>|<\|/think\|>"),
    (r"<\|channel_start\|>analysis<\|content\|>", r"<\|channel_end\|>"),
)
# These end reasoning whose opener was in the prompt.
REASONING_ENDS = (
    r"\[BEGIN FINAL RESPONSE\]",
    r"<\|channel_end\|>(?=<\|channel_start\|>(?:final|tools))",
    r"<\|end\|>(?=<\|begin\|>assistant<\|(?:content|tool_calls)\|>)",
)
# Messages addressed to the user. A call inside one is an example.
ANSWER_MESSAGES = (
    (rf"{HEADER_START} ?to=user<\|message\|>", r"<\|eo[mt]\|>"),
    (r"<\|channel_start\|>final<\|content\|>", r"<\|channel_end\|>"),
)
FINAL_CHANNEL = rf"{ROLE}<\|channel\|> ?final{MESSAGE_START}"

_RESULT_KEYWORD = r"(?i:(?:tool|function)[-_ ▁]?(?:result|response|output)s?+)"
# A complete tool result, for a reply that contains no call.
RESULT_OPENER = rf"<\|?{PREFIX}{_RESULT_KEYWORD}(?![a-z])[^<>\n]{{0,200}}+>|\[{_RESULT_KEYWORD}\](?!\()"
RESULT_CLOSER = rf"<\|?[/\\]{PREFIX}{_RESULT_KEYWORD}{SUFFIX}\|?>|\[/{_RESULT_KEYWORD}\]"
# The start of a tool's or the user's turn, which the model invents after its own call.
INVENTED_RESULT = "|".join(
    (
        r"(?<![\w`])(?:TOOL[_ -](?:RESULT|RESPONSE|OUTPUT)S?|Observation)(?: ?\d{1,3})?\*{0,2}+ ?:",
        rf"{LINE_START}\*{{0,2}}+(?i:tool[_ -](?:result|response|output)s?|observation){LABEL_END}",
        rf"(?<!`)(?:< ?[\\|｜]?{PREFIX}|\[|```){_RESULT_KEYWORD}(?![a-z])",
        r"<\|?observation\|?>|<\|im_start\|>(?:user|tool)|<\|start_header_id\|>(?:ipython|tool|user)",
        r"<\|start\|> ?(?:functions\.|tool|user)|<start_of_turn>user|<start_function_response>",
        r"<\|(?:START_TOOL_RESULT|begin_tool_result|message_tool|message_user|user_start|user)\|>",
        r'<\|start_of_role\|>(?:tool|user)|\{"role": ?"(?:tool|user)"',
    )
)
END_OF_TURN = "|".join(
    (
        r"<\|(?:im_end|eot_id|eom_id|eot|eom|end_of_text|endoftext|END_OF_TURN_TOKEN|assistant_end|message_sep)\|>",
        r"<end_of_turn>|<turn\|>|<seed:eos>|<\|plamo:tag\|>",
        format_deepseek_token("end of sentence"),
    )
)
STRAY_CLOSERS = "</s>|</arguments>|</parameters>"
# Message structure that carries no text.
FRAMING = "|".join(
    (
        rf"{ROLE}<\|channel\|> ?commentary<\|message\|>|<\|(?:end|return)\|>",
        r"<\|(?:(?:START|END)_(?:RESPONSE|TEXT)|message_model|content_text|end_message)\|>",
        r"<\|content_model_end_sampling\|>|<\|begin\|>assistant(?:<\|content\|>)?|\[END FINAL RESPONSE\]",
        r"<\|channel_start\|>tools<\|content\|>",
        format_kimi_token("(?:open|close) (?:response|message)"),
        rf"(?:{END_OF_TURN})(?={GAP}(?:{END}|<\|start\|>))",
        rf"{HEADER_START} ?to=commentary<\|message\|>",
    )
)
