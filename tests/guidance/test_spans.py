import pytest

from agentkit.text.dates import list_dates
from agentkit.text.spans import DERIVED, SourceIndex, is_identifier, split_sentences


@pytest.mark.parametrize(
    ("text", "value", "expected"),
    [
        ("Cancel ORD-1002.", "ORD-1002", 1),
        ("Cancel ORD-1002.", "ORD-100", 0),
        ("Cancel ORD-100-2.", "ORD-100", 0),
        ("请取消订单A-6673。", "a-6673", 1),
        ("Mail ana@example.com.", "ana@example.co", 0),
        ("Pay two hundred fifty dollars", 250, 1),
        ("Pay two hundred fifty dollars", 200, 0),
        ("Zahle 12,50 Euro", 12.5, 1),
        ("Zahle 12,50 Euro", 13, 0),
        ("Stell auf einundzwanzig Grad", 21, 1),
        ("转账二百五十元", 250, 1),
        ("３万円を送金", 30000, DERIVED),
        ("Pay 1,250.75", 1250.75, 1),
        ("At 5%", 0.05, 1),
        ("For 12 minutes", 720, DERIVED),
        ("Refund ORD-1001", 1, 0),
        ("Weather in Zürich?", "zurich", 1),
        ("Weather in Parisville?", "Lima", 0),
    ],
)
def test_source_score(text, value, expected):
    assert SourceIndex(text).get_score(value) == expected


@pytest.mark.parametrize(
    ("value", "expected"),
    [("U-5512", True), ("a@b.org", True), ("12345", True), ("2027-01-07", False), ("notes.txt", False)],
)
def test_identifier_detection(value, expected):
    assert is_identifier(value) is expected


def test_candidates_are_listed_in_order():
    index = SourceIndex("Send 12.5 and 40 to 'big shop' in New York, order A-17.")
    assert (index.numbers, index.names) == ([12.5, 40], ["big shop", "New York", "A-17"])
    assert "A-17" in index.identifiers


@pytest.mark.parametrize(
    ("request_text", "expected"),
    [("Book the room in two weeks.", "2027-01-21"), ("Welche Termine habe ich morgen?", "2027-01-08")],
)
def test_relative_date_counts_from_stated_date(request_text, expected):
    assert expected in list_dates(request_text, "Today is 2027-01-07.")


@pytest.mark.timeout(60)
@pytest.mark.parametrize("unit", [" ", "a-", "1,", "'", "Ab "])
def test_repetitive_text_is_indexed_without_backtracking(unit):
    text = "x" + unit * 200_000
    index = SourceIndex(text)
    assert index.get_score("ORD-1") == 0
    assert "ORD-1" not in [*index.identifiers, *index.names, *index.numbers, *split_sentences(text)]
