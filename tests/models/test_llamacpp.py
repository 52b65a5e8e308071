"""llama-server, scripted: router mode, prefix priming and failures."""

import asyncio

import pytest

from agentkit import Message, ModelError
from agentkit.errors import ModelNotFoundError
from agentkit.models import open_model
from tests.models.chat_templates import build_template, render_template
from tests.models.scripted_server import format_events, generate_reply, get_bodies

META = {"n_vocab": 2, "n_params": 5}


@pytest.fixture
def llama(server):
    source = build_template()
    server.routes |= {
        "/props": {"default_generation_settings": {"n_ctx": 512}, "chat_template": source},
        "/v1/models": {"data": [{"id": "a/b:Q4", "meta": META}, {"id": "other", "meta": META}]},
        "/apply-template": lambda body: {"prompt": render_template(source, body)},
        "/detokenize": {"content": ""},
        "/tokenize": {"tokens": []},
        "/completion": format_events({"content": "Hi", "stop": True, "stop_type": "eos"}),
    }
    return open_model(f"llamacpp:{server.url}")


def test_router_gets_the_model_name_in_every_request(llama, server):
    server.routes["/props?model=a%2Fb%3AQ4"], server.routes["/props"] = (
        server.routes["/props"],
        {"role": "router"},
    )
    assert generate_reply(open_model("llamacpp:a/b:Q4", base_url=server.url)).text == "Hi"
    assert {request.body["model"] for request in server.requests if request.body} == {"a/b:Q4"}
    with pytest.raises(ModelError, match=r"llamacpp:NAME.*a/b:Q4, other"):
        generate_reply(llama)
    with pytest.raises(ModelNotFoundError, match="absent"):
        generate_reply(open_model("llamacpp:absent", base_url=server.url))


def test_long_shared_prefix_is_primed_once(llama, server):
    system = Message("system", "Rule. " * 200)
    for question in ("One?", "Two?"):
        generate_reply(llama, (system, Message("user", question)))
    primer, *prompts = (body["prompt"] for body in get_bodies(server, "/completion"))
    assert (
        primer.endswith("Rule. <|end|><|start|>user:")
        and [p.startswith(primer) for p in prompts] == [True] * 2
    )


@pytest.mark.parametrize("last_event", [{"content": "2"}, {"stop": True, "stop_type": "none"}])
def test_stream_that_the_model_did_not_end_is_an_error(llama, server, last_event):
    server.routes["/completion"] = format_events({"content": "1"}, last_event)
    with pytest.raises(ModelError, match="before its reply was complete"):
        generate_reply(llama)


def test_chat_model_without_template_gets_a_warning(llama, server):
    server.routes["/props"] |= {"chat_template": "", "eos_token": "<|eot_id|>"}
    with pytest.warns(UserWarning, match="--chat-template-file"):
        assert not asyncio.run(llama.describe()).chat
