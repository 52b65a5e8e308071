import os

import pytest

from agentkit import ToolError, UsageError
from agentkit.tools.builtin import calc, file_reader


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("47 * 89 + 12", 4195),
        ("47 × 89 + 12 = ?", 4195),
        ("47 x 89", 4183),
        ("10 ÷ 4", 2.5),
        ("10 / 2", 5),
        ("7 − 9", -2),
        ("2^10", 1024),
        ("2^3^2", 512),
        ("-2^2", -4),
        ("2^-1", 0.5),
        ("3²", 9),
        ("2 + 3 ^ 2", 11),
        ("15 % 4", 3),
        ("7 // 2", 3),
        ("0.1 + 0.2", 0.3),
        ("1 / 3 * 3", 1),
        ("10**30 / 10**5 + 1", 10**25 + 1),
        ("1e3 + 007", 1007),
        ("1.05 * 100", 105),
        ("1,234 * 2", 2468),
        ("$1,234,567.50 * 2", 2469135),
        ("sqrt(10,000)", 100),
        ("(1,000 + 1) * 2", 2002),
        ("max(1,234)", 234),
        ("15% of 80", 12),
        ("80 * 15%", 12),
        ("80 * 15 % 7", 3),
        ("2(3 + 4)", 14),
        ("5!", 120),
        ("√16", 4),
        ("math.sqrt(2)", 2**0.5),
        ("round(2.5)", 3),
        ("round(2.675, 2)", 2.68),
        ("log(8, 2)", 3),
        ("log10(1000)", 3),
        ("sum([1, 2, 3])", 6),
        ("mean(1, 2)", 1.5),
        ("gcd(12, 18)", 6),
        ("cos(0)", 1),
        ("10²³", 10**23),
        ("2¹⁰ + 10⁻²", 1024.01),
        ("0x10 + 1", 17),
        ("0xFF + 0x1e5", 740),
        ("10x10 + 0 x 10", 100),
        ("80 + 15% of 80", 92),
        ("2.0 ** 100", 2**100),
        ("1.0001 ** 100000", 1.0001**100000),
    ],
)
def test_calc_evaluates_expression(expression, value):
    result = calc(expression)
    assert (result, type(result)) == (value, type(value))


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("9**9**9", "4000 digits"),
        ("factorial(10**9)", "4000 digits"),
        ("1e999999999", "4000 digits"),
        ("round(1, 10**9)", "4000 digits"),
        ("10**3000 * 10**3000", "4000 digits"),
        ("exp(1000)", "too large"),
        ("1 + " * 600, "2000 characters"),
        ("1 / 0", "zero"),
        ("sqrt(-1)", "no value"),
        ("(-8) ** 0.5", "no value"),
        ("x + 1", "Unknown name"),
        ("open(1)", "Unknown name"),
        ("max(1,000, 5)", "separators"),
        ("sum(1,000)", "separators"),
        ("round(1,234.5)", "must be an integer"),
        *(
            (text, "not an arithmetic")
            for text in (
                "",
                "1,5 + 1",
                "200 + 15%",
                "'a' * 3",
                "(1).real",
                "1 < 2",
                "1 << 9",
                "2 # + 2",
                "1j",
                "10²3",
                "5$3",
                "100 / 10% of 50",
                "(" * 999,
            )
        ),
    ],
)
def test_calc_rejects_invalid_expression(expression, cause):
    with pytest.raises(ToolError, match=cause):
        calc(expression)


@pytest.fixture
def read_file(tmp_path):
    directory = tmp_path / "docs"
    (directory / "sub").mkdir(parents=True)
    (directory / "a.txt").write_bytes(b"\xef\xbb\xbfcaf\xc3\xa9\r\ntwo\r\n")
    (directory / "image.png").write_bytes(b"\x89PNG")
    (directory / ".env").write_text("KEY=1")
    (tmp_path / "docs-private").write_text("private")
    (directory / "link").symlink_to(tmp_path / "docs-private")
    os.mkfifo(directory / "sub" / "pipe")
    return file_reader(directory)


def test_files_are_read_and_listed(read_file):
    assert read_file("sub/../a.txt") == "café\ntwo\n"
    assert read_file("a.txt", start_line=2) == "two\n"
    assert read_file(".") == "a.txt\nimage.png\nlink\nsub/"


@pytest.mark.parametrize(
    "path",
    ["../docs-private", "{}/docs-private", "link", "..", ".env", "sub/pipe", "gone", "image.png", "a\0"],
)
def test_hidden_outside_and_binary_paths_are_rejected(read_file, path, tmp_path):
    with pytest.raises(ToolError) as caught:
        read_file(path.format(tmp_path))
    assert str(tmp_path / "docs") + os.sep not in str(caught.value)


def test_missing_root_directory_is_rejected(tmp_path):
    with pytest.raises(UsageError, match="not a directory"):
        file_reader(tmp_path / "gone")
