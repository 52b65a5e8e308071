"""Small chat templates, one for each behaviour that real templates have."""

import json

import jinja2

TOOL = json.dumps({"name": "get_weather", "description": "The weather", "parameters": {"type": "object"}})
_CALL = "<tool_call>{{ c.function.name }} {{ c.function.arguments }}</tool_call>"
_TOOLS = "{% for t in tools %}{{ t.function.name }} in <tool_call> tags{% endfor %}"


def build_template(
    *, check="", call=_CALL, tools=_TOOLS, answer="", reply="", start="<|start|>", end="<|end|>"
):
    """`check` runs for each message `m`. `answer` precedes earlier answers, and `reply` the next one."""
    return (
        f"{tools}{{% for m in messages %}}{check}{start}{{{{ m.role }}}}"
        f"{{% if m.role == 'assistant' %}}{answer}{{% else %}}:{{% endif %}}{{{{ m.content }}}}"
        f"{{% for c in m.tool_calls %}}{call}{{% endfor %}}{end}{{% endfor %}}{start}assistant{reply}"
    )


def refuse_if(condition):
    return f"{{% if {condition} %}}{{{{ refuse() }}}}{{% endif %}}"


def render_template(source, body):
    """Render a request body. A template refuses it by raising `jinja2.UndefinedError`."""
    template = jinja2.Template(source, keep_trailing_newline=True)
    return template.render(body | body.get("chat_template_kwargs", {}))
