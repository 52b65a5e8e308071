import pytest

from agentkit import Tool, Toolbox, UsageError
from agentkit.tools.builtin import calc, file_reader


def test_requires_accepts_a_single_string():
    assert Tool("pay", requires="log_in").requires == ("log_in",)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"requires": [len]}, "requires must be a string or a list of strings"),
        ({"requires": None}, "requires must be a string or a list of strings"),
        ({"secret": 5}, "secret must be a string or a list of strings"),
        ({"requires": "pay"}, "it requires itself"),
        ({"read_only": "false"}, "read_only must be True, False or None"),
    ],
)
def test_invalid_option_is_rejected(options, message):
    with pytest.raises(UsageError, match=message):
        Tool("pay", **options)


def test_unknown_requirement_is_rejected_only_on_validation():
    toolbox = Toolbox([Tool("log_in"), Tool("pay", requires="log_in")])
    toolbox.validate_requirements()
    subset = toolbox.subset(["pay"])
    with pytest.raises(UsageError, match="'pay' requires 'log_in', which is not one of the tools: pay"):
        subset.validate_requirements()


def test_requirement_cycle_is_rejected():
    with pytest.raises(UsageError, match="cycle: a -> b -> a"):
        Toolbox([Tool("a", requires="b"), Tool("b", requires="a")]).validate_requirements()


def test_builtin_tools_are_read_only(tmp_path):
    assert (calc.read_only, file_reader(tmp_path).read_only) == (True, True)
