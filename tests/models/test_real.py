"""The same model on every real back end."""

import asyncio
import json
import subprocess
import sys
from contextlib import aclosing

import pytest
from tokenizers import Tokenizer

from agentkit import Call, ContextError, Message, ModelError, Usage
from agentkit.errors import ModelNotFoundError
from agentkit.models import DEFAULT_MODEL, ChatPrompt, Request, collect, open_model
from agentkit.models.hub import fetch, find_gguf
from tests import servers
from tests.conftest import BASE_MODEL

pytestmark = pytest.mark.real

GRANITE = "hf:ibm-granite/granite-4.0-350m"
QUESTION = (Message("system", "Be brief."), Message("user", "What is the capital of France?"))


def generate_reply(model, prompt=QUESTION, **fields):
    return asyncio.run(collect(model, Request(prompt, **{"max_tokens": 12} | fields)))


def count_prompt_tokens(embedded):
    return asyncio.run(embedded.count_tokens(asyncio.run(embedded.render(QUESTION))))


@pytest.fixture(params=["embedded", "llama-server", "openai", "ollama"])
def model(request):
    if request.param == "openai":
        return open_model("openai:any", base_url=f"{request.getfixturevalue('llama_server')}/v1")
    if request.param == "llama-server":
        return open_model(f"llamacpp:{request.getfixturevalue('llama_server')}")
    return open_model(request.getfixturevalue("embedded" if request.param == "embedded" else "ollama_model"))


def test_back_ends_describe_and_render_alike(model, embedded):
    info = asyncio.run(model.describe())
    expected = asyncio.run(embedded.describe())
    assert info.chat and info.prefill and info.schema and info.logprobs and info.parameters > 3e8
    for field in ("architecture", "parameters", "vocabulary", "native_tools", "reasoning_markers"):
        assert getattr(info, field) == getattr(expected, field)
    assert set(info.control_tokens) <= set(expected.control_tokens) and len(info.control_tokens) >= 17
    assert asyncio.run(model.render(QUESTION)) == asyncio.run(embedded.render(QUESTION))


def test_reply_reports_usage(model, embedded):
    reply = generate_reply(model)
    assert "Paris" in reply.text and reply.finish == "stop" and not reply.tokens
    assert reply.usage.prompt_tokens == count_prompt_tokens(embedded) and reply.usage.completion_tokens > 1


def test_prefill_limits_stops_and_logprobs(model):
    reply = generate_reply(model, prefill="The capital of France is", max_tokens=1, top_logprobs=5)
    assert (reply.text, reply.finish) == (" Paris", "length")
    (token,) = reply.tokens
    assert len(token.top) == 5 and -0.5 < token.logprob == max(token.top.values()) < 0
    assert generate_reply(model, prefill="The capital", stop=(" France",)).text == " of"


def test_schema_constrains_the_text_after_the_prefill(model):
    reply = generate_reply(model, prefill='{"city": ', schema={"type": "string", "enum": ["Oslo", "Rome"]})
    assert json.loads(reply.text) in ("Oslo", "Rome")


def test_oversize_prompt_is_refused(model):
    with pytest.raises(ContextError):
        generate_reply(model, (Message("user", "1 2 3 " * 2000),))


def test_closing_a_stream_cancels_generation(model):
    async def abandon_then_ask():
        endless = Request("1, 2, 3, 4, 5,", max_tokens=4000, schema={"type": "array", "minItems": 900})
        async with aclosing(model.generate(endless)) as chunks:
            await anext(chunks)
        return await asyncio.wait_for(collect(model, Request(QUESTION, max_tokens=12)), 20)

    assert "Paris" in asyncio.run(abandon_then_ask()).text


def test_first_chunk_reports_usage(embedded):
    async def first():
        async with aclosing(embedded.generate(Request(QUESTION))) as chunks:
            return await anext(chunks)

    generate_reply(embedded, max_tokens=1)
    token_count = count_prompt_tokens(embedded)
    assert asyncio.run(first()).usage == Usage(token_count, 1, token_count - 1)


def test_grammar_overrides_schema(embedded):
    assert generate_reply(embedded, grammar='root ::= "Lyon"', schema={"type": "integer"}).text == "Lyon"
    with pytest.raises(ModelError, match="grammar"):
        generate_reply(embedded, grammar="root ::= (")


def test_openai_plain_completions(llama_server):
    reply = generate_reply(
        open_model("openai:any", base_url=f"{llama_server}/v1/completions"), "one, two, three,"
    )
    assert reply.text.startswith(" four") and reply.usage.prompt_tokens > 0


@pytest.fixture(scope="module")
def router_url(tmp_path_factory):
    """llama-server in router mode, with Granite under two names."""
    directory, port = tmp_path_factory.mktemp("router"), servers.free_port()
    for name in ("granite", "unused"):
        (directory / f"{name}.gguf").symlink_to(find_gguf(GRANITE))
    command = [servers.program("llama-server"), "--models-dir", directory, "--port", port]
    command += ["-c", 1024, "-np", 1, "-t", servers.threads()]
    with servers.running(command, port, health="/health", env={"LLAMA_CACHE": str(directory / "cache")}):
        yield f"http://127.0.0.1:{port}"


@pytest.mark.parametrize("back_end", ["embedded", "llamacpp", "openai", "ollama"])
def test_native_tool_template_yields_a_call(back_end, request, tmp_path):
    if back_end == "embedded":
        model = open_model(GRANITE)
    elif back_end == "ollama":
        url = request.getfixturevalue("ollama_server").url
        servers.ollama_create(url, "granite", find_gguf(GRANITE), tmp_path)
        model = open_model("ollama:granite", base_url=url)
    else:
        model = open_model(f"{back_end}:granite", base_url=f"{request.getfixturevalue('router_url')}/v1")
    parameters = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
    tool = json.dumps({"name": "get_weather", "description": "Get the weather", "parameters": parameters})
    prompt = ChatPrompt((Message("user", "Weather in Oslo?"),), (tool,))
    assert asyncio.run(model.describe()).native_tools
    reply = generate_reply(model, prompt, max_tokens=1, top_logprobs=2)
    assert reply.text == reply.tokens[0].text == "<tool_call>" and reply.text in reply.tokens[0].top
    message, _ = asyncio.run(model.chat_natively(prompt.messages, prompt.tools, 40))
    assert message.calls == (Call("get_weather", {"city": "Oslo"}),)


def test_a_base_model_has_no_chat_on_any_back_end(base_model, ollama_server, tmp_path):
    servers.ollama_create(ollama_server.url, "base", find_gguf(BASE_MODEL), tmp_path)
    with servers.llama_server(find_gguf(BASE_MODEL)) as (url, _):
        others = open_model("ollama:base", base_url=ollama_server.url), open_model(f"llamacpp:{url}")
        for model in (base_model, *others):
            info = asyncio.run(model.describe())
            assert not info.chat and info.prefill
            assert generate_reply(model, "one, two, three,", max_tokens=1).text == " four"


def test_missing_ollama_model_error_lists_installed_models(ollama_model, ollama_server):
    with pytest.raises(ModelNotFoundError, match=rf"ollama pull absent.*{ollama_server.name}:latest"):
        generate_reply(open_model("ollama:absent"))


def test_a_server_killed_mid_stream_is_an_error(gguf):
    async def read(model, process):
        async for _ in model.generate(Request("1, 2, 3, 4, 5,", max_tokens=2000)):
            process.kill()

    with servers.llama_server(gguf) as (url, process), pytest.raises(ModelError, match="before its reply"):
        asyncio.run(read(open_model(f"llamacpp:{url}"), process))


def encode_with_reference(text):
    directory = fetch(DEFAULT_MODEL.removeprefix("hf:"), ["tokenizer.json"])
    return list(Tokenizer.from_file(directory / "tokenizer.json").compile().encode(text).ids)


def make_system_message(word):
    return Message("system", f"{word}: " + f"Always think of the {word} first. " * 8)


def test_alternating_prompts_stay_cached(embedded):
    def measure_usage(word, question, fixed):
        return generate_reply(
            embedded, (make_system_message(word), Message("user", question)), max_tokens=1, fixed=fixed
        ).usage

    prompts = {"river": 0, "forest": 1, "desert": 1, "meadow": 0}
    assert (
        max(measure_usage(word, "Why?", fixed).cached_tokens for word, fixed in prompts.items() if not fixed)
        < 10
    )
    for word, fixed in prompts.items():
        measure_usage(word, "When?", fixed)
    for word, fixed in prompts.items():
        usage = measure_usage(word, "Where?", fixed)
        assert usage.prompt_tokens - usage.cached_tokens < 12 < usage.cached_tokens


FILE_SIZE_LIMIT = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))\n"
NEW_PROCESS = """
import asyncio, sys
from agentkit import Message
from agentkit.models import Request, collect, open_model
prompt = Message("system", sys.argv[1]), Message("user", "What is the capital of Kenya?")
print(asyncio.run(collect(open_model(), Request(prompt, max_tokens=12, fixed=1))).text)
"""


def test_the_fixed_prefix_is_kept_on_disk_without_user_text(gguf, agentkit_home):
    directory = agentkit_home / "cache" / "prefixes"
    before = set(directory.glob("*"))

    def run():
        command = [sys.executable, "-c", NEW_PROCESS, make_system_message("ocean").content]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        assert "Nairobi" in done.stdout and done.stderr == ""
        (file,) = set(directory.glob("*")) - before
        return file, file.stat().st_ino

    file, written = run()
    ocean, kenya = (encode_with_reference(word)[0].to_bytes(4, "little") for word in (" ocean", " Kenya"))
    head = file.read_bytes()[:600]  # The tokens come first.
    assert ocean in head and kenya not in head
    assert run() == (file, written), "the second run restores the file, and does not write it again"

    size = file.stat().st_size
    file.write_bytes(file.read_bytes()[: size // 2])
    assert run()[0].stat().st_size == size, "a damaged file is replaced"


def test_full_disk_only_disables_the_prefix_cache(gguf, agentkit_home):
    directory = agentkit_home / "cache" / "prefixes"
    before = set(directory.glob("*"))
    command = [sys.executable, "-c", FILE_SIZE_LIMIT + NEW_PROCESS, make_system_message("valley").content]
    assert "Nairobi" in subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert set(directory.glob("*")) == before


SMALLEST = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"


def test_first_runs_survive_a_full_disk_a_kill_and_each_other(tmp_path, monkeypatch):
    monkeypatch.setenv("AGENTKIT_HOME", str(tmp_path))
    directory = tmp_path / "cache" / "models"
    fetch(SMALLEST[3:], ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"])
    script = f"from agentkit.models.hub import find_gguf; find_gguf({SMALLEST!r})"

    full = subprocess.run([sys.executable, "-c", FILE_SIZE_LIMIT + script], capture_output=True, text=True)
    assert "ModelError: Cannot write the model" in full.stderr
    assert not [*directory.glob("*.gguf"), *directory.glob("*.partial")]

    (directory / f"{SMALLEST[3:].replace('/', '--')}.v1.partial").write_text("left by a run that was killed")
    both = [subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE, text=True) for _ in "ab"]
    stderr_texts = [process.communicate()[1] for process in both]
    assert [process.returncode for process in both] == [0, 0]
    assert sum("Converting" in text for text in stderr_texts) == 1 and not list(directory.glob("*.partial"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert "Paris" in generate_reply(open_model(SMALLEST)).text
