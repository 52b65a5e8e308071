import json

import pytest

from agentkit import UsageError
from agentkit.evals.runner import Variant, evaluate
from agentkit.evals.suites import load_suite
from agentkit.models.base import Chunk
from tests.evals.scripted import STOCK, ScriptedEngine, write_suite

SCHEMA = {
    "type": "object",
    "properties": {"item": {"type": "string"}, "count": {"type": ["integer", "null"]}},
    "required": ["item", "count"],
}
RECORD_SOURCE = "import pydantic\nclass Record(pydantic.BaseModel):\n    item: str\n    count: int | None\n"
CASE = {"user": "We need nails.", "output_schema": SCHEMA, "output": {"item": "nails", "count": None}}


@pytest.mark.parametrize("output_schema", [SCHEMA, "schema.json", "record.py:Record"])
@pytest.mark.parametrize(("count", "wrong_fields"), [(None, []), (3, ["count"])])
def test_output_is_matched_field_by_field(tmp_path, output_schema, count, wrong_fields):
    (tmp_path / "schema.json").write_text(json.dumps(SCHEMA))
    (tmp_path / "record.py").write_text(RECORD_SOURCE)
    suite = load_suite(write_suite(tmp_path, [{**CASE, "output_schema": output_schema}], tools=()))
    model = lambda prompt: json.dumps({"item": "Nails", "count": count})  # noqa: E731
    [outcome] = evaluate(suite, Variant(model, guidance="off"))[0].outcomes
    assert (outcome.right, outcome.wrong_fields) == (not wrong_fields, wrong_fields)
    assert outcome.right or outcome.failure.detail == '{"count": 3}, expected {"count": null}'


@pytest.mark.parametrize(
    ("reply", "kind"), [('{"item": "nails", "count": null}', None), ("{", "invalid_output")]
)
def test_baseline_uses_the_schema_mode_of_the_engine(tmp_path, reply, kind):
    class SchemaEngine(ScriptedEngine):
        async def generate(self, request):
            self.requests.append(request)
            yield Chunk(reply, finish="stop")

    engine = SchemaEngine([])
    [trial] = evaluate(load_suite(write_suite(tmp_path, [CASE], tools=())), Variant(engine, baseline=True))
    [request], [outcome] = engine.requests, trial.outcomes
    assert (request.schema, [message.content for message in request.prompt]) == (SCHEMA, [CASE["user"]])
    assert (outcome.failure and outcome.failure.kind) == kind


def test_baseline_rejects_tools_together_with_an_output_schema(tmp_path):
    with pytest.raises(UsageError, match="both tools and output_schema"):
        evaluate(
            load_suite(write_suite(tmp_path, [CASE], [STOCK])), Variant(ScriptedEngine([]), baseline=True)
        )


@pytest.mark.parametrize(
    ("output_schema", "message"),
    [
        (None, 'requires "output_schema"'),
        ({"type": "text"}, "not valid JSON Schema"),
        ("no.json", "Cannot read"),
    ],
)
def test_invalid_output_schema_is_rejected_on_loading(tmp_path, output_schema, message):
    with pytest.raises(UsageError, match=message):
        load_suite(write_suite(tmp_path, [{**CASE, "output_schema": output_schema}]))
