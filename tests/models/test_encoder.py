import pytest
from tokenizers import Tokenizer

from agentkit.models.embeddings import ENCODER
from agentkit.models.encoder import FILES, Encoder
from agentkit.models.hub import fetch

pytestmark = pytest.mark.real


@pytest.fixture(scope="module")
def encoder():
    return Encoder(fetch(ENCODER, FILES))


def test_text_is_split_as_the_checkpoint_splits_it(encoder):
    reference = Tokenizer.from_file(fetch(ENCODER, ["tokenizer.json"]) / "tokenizer.json")
    reference.padding = None
    compiled = reference.compile()
    for text in ["Send €20 to ana@example.com", "¿Qué tal? Привет 你好 🙂 \U0001fa77", "word " * 300 + "end"]:
        assert encoder._tokenize(text) == list(compiled.encode(text).ids)


def test_a_translation_is_nearer_than_another_subject(encoder):
    texts = ["Will it rain tomorrow?", "¿Lloverá mañana?", "Cancel my order"]
    asked, same, other = (rows[0] for rows, _ in encoder.encode(texts))
    assert asked @ same > 0.8 > 0.3 > asked @ other


def test_empty_and_broken_text_is_read(encoder):
    assert [len(rows) > 1 for rows, _ in encoder.encode(["", "half a pair \ud83d"])] == [True, True]
