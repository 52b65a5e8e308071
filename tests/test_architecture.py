import ast
import configparser
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SOURCE = ROOT / "agentkit"
PARTS = {
    path.stem for path in SOURCE.iterdir() if not path.name.startswith("_") and path.suffix in ("", ".py")
}
TABLE = (ROOT / "docs/architecture.md").read_text("utf-8").partition("| Package |")[2].partition("\n\n")[0]
ROWS = [line.split("|")[1:4] for line in TABLE.splitlines()[2:]]
VOCABULARY = set(re.findall(r"`(\w+)`", ROWS[0][0]))
ALLOWED = {
    name: VOCABULARY | {name} | (PARTS if "everything" in imports else set(re.findall(r"`(\w+)`", imports)))
    for names, _, imports in ROWS
    for name in re.findall(r"`(\w+)`", names)
}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom | ast.Import):
            for alias in node.names:
                dotted = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
                if dotted.startswith("agentkit.") and dotted.split(".")[1] in PARTS:
                    yield dotted.split(".")[1]


def test_the_table_lists_every_part():
    assert set(ALLOWED) == PARTS


@pytest.mark.parametrize("part", sorted(PARTS))
def test_imports_follow_the_table(part):
    files = [*SOURCE.glob(f"{part}.py"), *SOURCE.glob(f"{part}/*.py")]
    assert {
        (file.name, name) for file in files for name in imported(file) if name not in ALLOWED[part]
    } == set()


def test_every_package_ships():
    (config := configparser.ConfigParser()).read(ROOT / "setup.cfg")
    found = {".".join(path.parent.relative_to(ROOT).parts) for path in SOURCE.rglob("__init__.py")}
    assert set(config["options"]["packages"].split()) == found | {"agentkit.prompts"}


def test_importing_the_agent_loads_no_heavy_library():
    code = "import sys; from agentkit import Agent, tool; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "xllamacpp", "pydantic", "jsonschema", "rich", "starlette"} & set(loaded.split())
