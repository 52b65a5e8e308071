import asyncio
import dataclasses
import datetime
import enum
import functools
import threading
from typing import Annotated, Literal

import pydantic
import pytest

from agentkit import Tool, Toolbox, ToolError, UsageError, tool
from agentkit.tools import Caller


class Unit(enum.Enum):
    C = "celsius"
    F = "fahrenheit"


@dataclasses.dataclass
class Place:
    city: str
    floor: int = 0


class Guest(pydantic.BaseModel):
    email: str

    @pydantic.field_validator("email")
    @classmethod
    def known(cls, email):
        if email == "nobody":
            raise ValueError("no such guest")
        return email


def run(made, arguments, caller=None):
    call = Toolbox([made]).check(made.name, arguments)
    return asyncio.run(made.invoke(call.arguments, caller))


def test_schema_is_built_from_type_hints_and_docstring():
    @tool
    def search(query: str, limit: Annotated[int, "How many."] = 5, sort: Literal["new", "top"] = "new"):
        """Search the web.

        Args:
            query: What to
                look for.
        """
        return query * limit

    assert (search.name, search.description, search("a", limit=2)) == ("search", "Search the web.", "aa")
    assert search.parameters == {
        "type": "object",
        "properties": {
            "query": {"type": "string", "description": "What to look for."},
            "limit": {"type": "integer", "description": "How many.", "default": 5},
            "sort": {"type": "string", "enum": ["new", "top"], "default": "new"},
        },
        "required": ["query"],
        "additionalProperties": False,
    }


def test_arguments_are_converted_to_annotated_types():
    @tool
    async def book(unit: Unit, place: Place, guests: list[Guest], day: datetime.date, at: tuple[float, int]):
        return unit, place, guests, day, at

    given = {
        "unit": "Celsius",
        "place": {"city": "Oslo"},
        "guests": {"email": "a"},
        "day": "2030-01-02",
        "at": [1, 2],
    }
    assert run(book, given) == (
        Unit.C,
        Place("Oslo"),
        [Guest(email="a")],
        datetime.date(2030, 1, 2),
        (1.0, 2),
    )
    (fault,) = Toolbox([book]).check("book", given | {"place": {"city": "Oslo", "room": 1}})
    assert (fault.kind, fault.path) == ("unknown_argument", "$.place.room")
    with pytest.raises(ToolError, match=r"\$.guests\[0\].email.*no such guest"):
        run(book, given | {"guests": [{"email": "nobody"}]})


def test_unusual_signatures_are_supported():
    unset = object()

    def odd(json: float, /, _id, model_config: int = pydantic.Field(3, ge=1), other=unset, *rest, **more):
        return json, _id, model_config, other, more

    assert run(tool(odd), {"json": 1, "_id": [2], "extra": 4}) == (1.0, [2], 3, unset, {"extra": 4})
    assert tool(odd).parameters["required"] == ["json", "_id"]


def test_partial_arguments_are_hidden_from_the_model():
    def query(database: object, sql: str, *, read_only: bool, **options):
        return database, sql, read_only

    made = tool(functools.partial(query, "db", read_only=True))
    assert (made.name, list(made.parameters["properties"])) == ("query", ["sql"])
    assert asyncio.run(made.invoke({"sql": "x", "read_only": False})) == ("db", "x", True)


def test_methods_and_callable_objects_become_tools():
    class Counter:
        total = 0

        @tool(repeatable=True)
        def add(self, amount: int):
            self.total += amount
            return self.total

        def __call__(self, amount: int):
            return -amount

    counter = Counter()
    assert (counter.add(1), run(counter.add, {"amount": "2"}), counter.add.repeatable) == (1, 3, True)
    assert run(tool(counter, name="negate"), {"amount": 2}) == -2


def test_the_caller_is_hidden_from_the_model_and_cannot_be_forged():
    @tool
    def whoami(caller: Caller, **more):
        return caller

    assert whoami.parameters["properties"] == {}
    assert run(whoami, {"caller": "admin"}, {"id": 7}) == {"id": 7}


def test_type_aliases_are_resolved():
    type User = Caller
    type Count = Annotated[int, "How many."]
    type Tree = list[Tree] | int

    @tool
    def plant(count: Count, shape: Tree, user: User | None):
        return count, shape, user

    assert list(plant.parameters["properties"]) == ["count", "shape"]
    assert plant.parameters["properties"]["count"] == {"type": "integer", "description": "How many."}
    assert run(plant, {"count": 2, "shape": [1, [2]]}, "ann") == (2, [1, [2]], "ann")


def test_undefined_return_annotation_is_ignored():
    def load(name: str) -> Frame: ...  # noqa: F821

    def save(frames: list[Frame]): ...  # noqa: F821

    assert tool(load).parameters["required"] == ["name"]
    with pytest.raises(UsageError, match="name 'Frame' is not defined"):
        tool(save)


def test_blocking_function_does_not_delay_timeout():
    release = threading.Event()
    hang = tool(lambda: release.wait(), name="hang")
    with pytest.raises(TimeoutError):
        asyncio.run(asyncio.wait_for(hang.invoke({}), 0.01))
    release.set()


def needs_a_lock(lock: threading.Event): ...


def undefined(x: Missing): ...  # noqa: F821


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: tool(needs_a_lock), "needs_a_lock has no JSON form"),
        (lambda: tool(undefined), "Missing"),
        (lambda: tool(lambda: 1), "name="),
        (lambda: tool("name"), "takes a function"),
        (lambda: tool(lambda: 1, name="f", secret=["pin"]), "'pin'"),
        (lambda: tool(lambda: 1, name="f", timeout=0), "timeout"),
        (lambda: asyncio.run(Tool("f").invoke({})), "no function"),
    ],
)
def test_invalid_definition_raises_usage_error(make, cause):
    with pytest.raises(UsageError, match=cause):
        make()
