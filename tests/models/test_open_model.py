"""Invalid model names and files."""

import pytest

from agentkit import ModelError, UsageError
from agentkit.errors import ModelNotFoundError
from agentkit.models import hub, open_model
from tests.models.scripted_server import generate_reply


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("llama3", "ollama:NAME"),
        ("ollama:", "ollama list"),
        ("openai:m", "--base-url"),
        ("llamacpp:", "HOST:PORT"),
    ],
)
def test_invalid_spec_error_shows_the_syntax(spec, message):
    with pytest.raises(UsageError, match=message):
        open_model(spec)


def test_missing_or_invalid_model_file_is_refused(tmp_path):
    with pytest.raises(ModelNotFoundError, match=r"absent\.gguf"):
        generate_reply(open_model(str(tmp_path / "absent.gguf")))
    (tmp_path / "page.gguf").write_text("<html>")
    with pytest.raises(ModelError, match="not a GGUF"):
        generate_reply(open_model(tmp_path / "page.gguf"))
    with pytest.raises(UsageError, match="hf:OWNER/REPO"):
        hub.find_gguf("hf:../x")


def test_unsupported_checkpoint_is_refused(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "qwen3"}')
    (tmp_path / "tokenizer.json").write_text("{}")
    (tmp_path / "model.safetensors").touch()
    with pytest.raises(ModelError, match="GGUF"):
        hub.find_gguf(str(tmp_path))
