"""The examples on real models: each calls its tool, and its answer states what the tool returned."""

import runpy

import pytest

pytestmark = pytest.mark.real

EXAMPLES = [("calculator", "4195"), ("bitcoin_price", "67250"), ("weather_search", "18")]


@pytest.fixture
def check(pytestconfig, monkeypatch, capsys):
    def check(name, value, *arguments):
        monkeypatch.setattr("sys.argv", [name, *arguments])
        runpy.run_path(pytestconfig.rootpath / "examples" / f"{name}.py", run_name="__main__")
        call, _, answer = capsys.readouterr().out.partition("\n")
        assert value in call.partition(" -> ")[2]
        assert " -> " not in answer
        assert value in answer.replace(",", "")

    return check


@pytest.mark.parametrize(("name", "value"), EXAMPLES)
def test_on_the_embedded_model(embedded, check, name, value):
    check(name, value)


@pytest.mark.parametrize(("name", "value"), EXAMPLES)
def test_on_ollama(ollama_model, check, monkeypatch, name, value):
    monkeypatch.setenv("AGENTKIT_MODEL", ollama_model)
    check(name, value)


def test_the_calculator_on_the_base_model(check):
    check("calculator", "4195", "hf:HuggingFaceTB/SmolLM2-360M")
