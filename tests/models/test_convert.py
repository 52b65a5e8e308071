"""Each family's converted tokenizer against the `tokenizers` library, on a checkpoint with tiny weights."""

import asyncio
import json
import shutil

import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer

from agentkit.models import open_model
from agentkit.models.hub import fetch

pytestmark = pytest.mark.real

WIDTH = 64
TEXTS = [
    "What is 47 * 89 + 12? 3.14159, 1,000,000 and 2026-10-11",
    '<tool_call>\n{"name": "calc", "arguments": {"expr": "2**10"}}\n</tool_call>',
    "<|im_start|>user\nI'M sure they'll say it's fine.<|im_end|>\n<|start_of_role|><think>",
    "def f(x):\n\tif x:\n        return  [1,  2]\r\n\n\n",
    "Grüße, ¿qué tal? Привет 你好 こんにちは 🙂 naïve Việt Nam",
    "  leading, trailing and   inner spaces  ",
]


def write_tiny_checkpoint(source, directory):
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copy(source / name, directory)
    config = json.loads((source / "config.json").read_bytes())
    config |= dict.fromkeys(["hidden_size", "intermediate_size", "shared_intermediate_size"], WIDTH)
    config |= dict.fromkeys(["num_hidden_layers", "num_attention_heads", "num_key_value_heads"], 1)
    (directory / "config.json").write_text(json.dumps(config))
    shapes = {"embed_tokens": (config["vocab_size"], WIDTH), "norm": (WIDTH,)}
    shapes |= {f"layers.0.{name}_layernorm": (WIDTH,) for name in ("input", "post_attention")}
    shapes |= {f"layers.0.self_attn.{name}_proj": (WIDTH, WIDTH) for name in "qkvo"}
    shapes |= {f"layers.0.mlp.{name}_proj": (WIDTH, WIDTH) for name in ("gate", "up", "down")}
    tensors = {f"model.{name}.weight": np.ones(shape, np.float32) for name, shape in shapes.items()}
    save_file(tensors, directory / "model.safetensors")


@pytest.mark.parametrize(
    "repo",
    ["ibm-granite/granite-4.0-350m", "HuggingFaceTB/SmolLM3-3B", "HuggingFaceTB/SmolLM2-360M-Instruct"],
)
def test_converted_tokenizer_matches_the_checkpoint(repo, tmp_path, monkeypatch):
    source = fetch(repo, ["config.json", "tokenizer.json", "tokenizer_config.json"])
    write_tiny_checkpoint(source, tmp_path)
    monkeypatch.setenv("AGENTKIT_HOME", str(tmp_path / "home"))
    reference = Tokenizer.from_file(source / "tokenizer.json").compile()

    async def tokenize_texts():
        endpoint = (await open_model(tmp_path)._load()).client.endpoint
        return [
            (await endpoint.json("/tokenize", {"content": t, "add_special": True}))["tokens"] for t in TEXTS
        ]

    assert asyncio.run(tokenize_texts()) == [list(reference.encode(text).ids) for text in TEXTS]
