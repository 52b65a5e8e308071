import pytest
from hypothesis import find, given, settings

from agentkit import Call, Toolbox, extract, testing, tool
from agentkit.extraction.stream_buffer import Pattern
from agentkit.tools.builtin import calc

CALL = Call("calc", {"expr": "1 + 1"})
SEEDED = settings(derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize("dialect", testing.DIALECTS)
def test_each_dialect_is_read_without_repair(dialect):
    reply = extract(testing.write(CALL, dialect), [calc])
    assert (reply.calls, reply.calls[0].repairs, reply.text) == (
        [CALL],
        ("unquoted_keys",) * (dialect == "gemma"),
        "",
    )


@pytest.mark.parametrize("damage", testing.DAMAGE)
def test_each_damage_is_undone_by_the_repair_of_its_name(damage):
    call = Call("f", {"a": "x\ny", "b": True})
    (found,) = extract(testing.write(call, "hermes", [damage]), [{"name": "f"}]).calls
    assert (found, found.repairs) == (call, (damage,))


def test_calls_find_a_fault_in_a_users_tool():
    @tool
    def share(total: int, people: int) -> float:
        return total / people

    found = find(testing.calls([share]), lambda call: not call.arguments["people"], settings=SEEDED)
    with pytest.raises(ZeroDivisionError):
        share(**found.arguments)


@pytest.mark.parametrize("pattern", [r"^[A-Z]\d$", r"^\p{Lu}\d$", r"^\P{Ll}[\p{Nd}]$"])
def test_strings_are_generated_for_a_pattern(pattern):
    schema = {"properties": {"x": {"type": "string", "pattern": pattern}}, "required": ["x"]}
    values = []

    @settings(SEEDED, max_examples=10)
    @given(testing.calls([{"name": "f", "parameters": schema}]))
    def collect_value(call):
        values.append(call.arguments["x"])

    collect_value()
    assert len(set(values)) >= 5
    assert all(len(value) == 2 and not value[0].islower() and value[1].isdecimal() for value in values)


def test_check_reply_notices_a_scanner_that_decides_too_early(monkeypatch):
    monkeypatch.setattr(Pattern, "is_undecided", lambda *_: False)
    with pytest.raises(AssertionError, match="chunking changed"):
        testing.check_reply(testing.write(CALL, "hermes"), Toolbox([calc]), [3])
