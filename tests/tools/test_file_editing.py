import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentkit import ToolError
from agentkit.tools.builtin.editing import make_edit_tools
from agentkit.tools.builtin.searching import make_search_tool

BOM = b"\xef\xbb\xbf"


@pytest.fixture
def root(tmp_path):
    (root := tmp_path / "root").mkdir()
    return root


def edit_content(root, content, old_text, new_text):
    (root / "a.txt").write_bytes(content)
    make_edit_tools(root)[0](path="a.txt", old_text=old_text, new_text=new_text)
    return (root / "a.txt").read_bytes()


@pytest.mark.parametrize(
    ("content", "old_text", "new_text", "expected"),
    [
        (b"a = 1\nb = 2\n", "b = 2", "b = 3", b"a = 1\nb = 3\n"),
        (BOM + b"a\r\nb\r\nc", "a\nb", "x\ny\nz", BOM + b"x\r\ny\r\nz\r\nc"),
        (b"a\r\nb\nc\rd\r\n", "b", "x\r\ny", b"a\r\nx\ny\nc\rd\r\n"),
        (b"a\r\nb\r\nc\r\n", "\nb", "", b"a\r\nc\r\n"),
        (b"path = x\n", "x", r"C:\1\new", b"path = C:\\1\\new\n"),
        ("会议在周一举行".encode(), "周一", "周五", "会议在周五举行".encode()),
    ],
)
def test_edit_changes_only_matched_bytes(root, content, old_text, new_text, expected):
    assert edit_content(root, content, old_text, new_text) == expected
    assert os.listdir(root) == ["a.txt"]


def test_edit_preserves_surrounding_bytes(root):
    surroundings = st.text(" \r\né\u2028\f", max_size=12).map(str.encode)

    @settings(derandomize=True, max_examples=50, deadline=None, database=None)
    @given(st.sampled_from([b"", BOM]), surroundings, surroundings)
    def check_edit(bom, prefix, suffix):
        edited = edit_content(root, bom + prefix + b"<old>" + suffix, "<old>", "<new>")
        assert edited == bom + prefix + b"<new>" + suffix

    check_edit()


@pytest.mark.parametrize(
    ("content", "old_text", "expected"),
    [
        (b"x = 1\ny = 1\n", "1", "(?s)more than once.*x = 1\ny = 1"),
        (b"---", "--", "more than once"),
        (b"timeout = 30\n", "timeout: 30", "(?s)does not occur.*timeout = 30"),
        (b"port = 8080\n", "port = 80", "part of a word or number"),
        (b"new", "new", "the same"),
        (b"caf\xe9 old", "old", "not UTF-8"),
        ("old".encode("utf-16-le"), "o", "not UTF-8"),
    ],
)
def test_rejected_edit_leaves_file_unchanged(root, content, old_text, expected):
    with pytest.raises(ToolError, match=expected):
        edit_content(root, content, old_text, "new")
    assert (root / "a.txt").read_bytes() == content


@pytest.mark.parametrize(
    ("content", "expected"),
    [(b"", b"x\n"), (BOM, BOM + b"x\n"), (b"a\n", b"a\nx\n"), (b"a\r\nb", b"a\r\nb\r\nx\r\n")],
)
def test_append_adds_whole_line(root, content, expected):
    (root / "a.txt").write_bytes(content)
    make_edit_tools(root)[1](path="a.txt", text="x")
    assert (root / "a.txt").read_bytes() == expected


def test_preview_is_diff_and_writes_nothing(root):
    (root / "a.txt").write_text(content := "1\n2\n3\n4\n5\n6\n7\n")
    edit_file = make_edit_tools(root)[0]
    assert edit_file.preview(path="a.txt", old_text="4", new_text="x\ny") == {
        "diff": "--- a.txt\n+++ a.txt\n@@ -2,5 +2,6 @@\n 2\n 3\n-4\n+x\n+y\n 5\n 6"
    }
    assert (root / "a.txt").read_text() == content


def test_edit_preserves_mode_and_symlink(root):
    (script := root / "run.sh").write_text("old")
    script.chmod(0o750)
    (root / "link").symlink_to(script)
    make_edit_tools(root)[0](path="link", old_text="old", new_text="new")
    assert (script.read_text(), script.stat().st_mode & 0o777, (root / "link").is_symlink()) == (
        "new",
        0o750,
        True,
    )


def test_read_only_file_is_rejected(root):
    (root / "a.txt").write_text("old")
    (root / "a.txt").chmod(0o444)
    with pytest.raises(ToolError, match="read-only"):
        make_edit_tools(root)[0](path="a.txt", old_text="old", new_text="new")


def test_failed_write_leaves_original_and_no_temporary_file(root, monkeypatch):
    def raise_disk_full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", raise_disk_full)
    with pytest.raises(ToolError, match="No space"):
        edit_content(root, b"old", "old", "new")
    assert [path.read_bytes() for path in root.iterdir()] == [b"old"]


def test_concurrent_change_is_not_overwritten(root, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: (root / "a.txt").write_text("theirs"))
    with pytest.raises(ToolError, match="Another program"):
        edit_content(root, b"old", "old", "new")
    assert (root / "a.txt").read_text() == "theirs"


@pytest.mark.parametrize("path", ["../outside.txt", "link", ".env", "missing.txt", ".", "a\0b"])
def test_tools_are_confined(root, path):
    protected = [root.parent / "outside.txt", root / ".env"]
    for file in protected:
        file.write_text("secret")
    (root / "link").symlink_to(protected[0])
    edit_file, append_to_file = make_edit_tools(root)
    with pytest.raises(ToolError) as raised:
        edit_file(path=path, old_text="secret", new_text="x")
    with pytest.raises(ToolError):
        append_to_file(path=path, text="x")
    assert str(root) not in str(raised.value)
    assert [file.read_text() for file in protected] == ["secret", "secret"]
    assert make_search_tool(root)("secret").startswith("No file")


def test_search_matches_names_and_lines(root):
    (root / "notes").mkdir()
    (root / "notes/a.md").write_bytes(BOM + b"Budget (Q3)\r\nother\r\nold budget\r\n")
    (root / "budget.csv").write_text("1,2")
    (root / "image.bin").write_bytes(b"budget\0\xff")
    search_files = make_search_tool(root)
    assert search_files("BUDGET") == "budget.csv\nnotes/a.md:1: Budget (Q3)\nnotes/a.md:3: old budget"
    assert search_files("(q3") == "notes/a.md:1: Budget (Q3)"


def test_search_reports_limits(root):
    (root / "a").write_text("x" * 500 + "needle" + "x" * 500 + "\nneedle\n")
    first, notice = make_search_tool(root, max_matches=1)("needle").split("\n")
    assert first == f"a:1: ...{'x' * 100}needle{'x' * 94}..."
    assert "first 1 matches" in notice
    assert "Incomplete" in make_search_tool(root, timeout=0)("needle")
