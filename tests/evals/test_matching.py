import pytest

from agentkit import UsageError
from agentkit.evals.matching import accepts, mentions, validate_pattern


@pytest.mark.parametrize(
    ("pattern", "fits", "misfits"),
    [
        ("São Paulo", ["sao  paulo ", "SÃO PAULO"], ["Paulo", None, ["São Paulo"]]),
        ("がく", ["がく"], ["かく"]),
        (1, [1, 1.0, "1"], [True, 2, "01"]),
        (True, [True], [1, False]),
        (None, [None], ["null", 0]),
        ({"$exact": "Ab"}, ["Ab"], ["ab"]),
        ({"$exact": {"$ref": 1}}, [{"$ref": 1}], [1]),
        ({"$one_of": [1, {"$regex": "^a.c$"}]}, [1, "ABC"], [2, "abcd"]),
        ({"$not": "x"}, ["y"], ["X"]),
        ({"$contains": ["late", 5]}, ["Late by 5 minutes"], ["A plate of 5", "late by 15"]),
        ([1, "a"], [[1, "A"]], [["a", 1], [1], "1a"]),
        ({"$unordered": [{"$any": True}, 1]}, [[1, 2], [2, 1]], [[2, 2], [1], 1]),
        (
            {"a": 1, "b": {"$optional": 2}},
            [{"a": 1}, {"a": 1, "b": 2}],
            [{}, {"a": 1, "b": 3}, {"a": 1, "c": 1}],
        ),
    ],
)
def test_what_an_argument_accepts(pattern, fits, misfits):
    validate_pattern(pattern)
    assert [value for value in fits + misfits if accepts(pattern, value)] == fits


@pytest.mark.parametrize(
    ("pattern", "fits", "misfits"),
    [
        (
            18,
            ["It is 18°C.", "18.0", "气温18度", "(18)", "18km"],
            ["2018", "18.5", "-18", "web-18", "A18", "0.18"],
        ),
        (1234.5, ["$1,234.50", "1.234,5", "1234.5.", "1\u202f234,5"], ["1234", "1,2345"]),
        (-3, ["-3 degrees", "−3"], ["3", "1-3"]),
        ("rain", ["Rainy", "heavy\nrain."], ["train"]),
        ("B-12", ["book b-12."], ["B-123"]),
        ("can't", ["I can’t"], ["I can"]),
        ("東京", ["今日の東京は"], ["京都"]),
        ({"$not": {"$one_of": ["sorry", 4]}}, ["Done: 44"], ["Sorry", "4"]),
    ],
)
def test_what_an_answer_mentions(pattern, fits, misfits):
    validate_pattern(pattern, text=True)
    assert [text for text in fits + misfits if mentions(pattern, text)] == fits


@pytest.mark.parametrize(
    ("pattern", "text", "message"),
    [
        ({"$oneof": [1]}, False, "must have one key"),
        ({"a": [{"$regex": "x", "b": 1}]}, False, "must have one key"),
        ({"$one_of": "ab"}, False, "takes a list"),
        ({"$regex": "("}, False, "not a regular expression"),
        ({"$any": False}, False, "takes the value true"),
        ({"$unordered": list(range(8))}, False, "at most 7"),
        ({"$contains": " "}, False, "not a phrase"),
        ({"contains": "x"}, True, "must have one key"),
        ({"$any": True}, True, "does not apply to text"),
        (True, True, "not a phrase"),
    ],
)
def test_malformed_pattern_is_rejected(pattern, text, message):
    with pytest.raises(UsageError, match=message):
        validate_pattern(pattern, text=text)
