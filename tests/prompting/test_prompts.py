import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from agentkit import Agent, Call, Message, Toolbox, UsageError, extract
from agentkit.cli import main
from agentkit.models.base import transcript
from agentkit.prompting.conversation import PromptBuilder
from agentkit.prompting.formats import FORMATS
from agentkit.prompting.listing import list_tool
from agentkit.prompting.template import builtin_prompts, load_prompt, prompt_source
from tests.scripts import Script, call

SNAPSHOTS = Path(__file__).parent / "snapshots"
TOOLBOX = Toolbox(
    [
        {
            "name": "invite",
            "description": "Invite people\nto a room.",
            "parameters": {
                "properties": {
                    "size": {"anyOf": [{"enum": ["s", "l"]}, {"type": "null"}]},
                    "guests": {
                        "type": "array",
                        "description": "Who comes.",
                        "items": {"type": "object", "properties": {"age": {"type": "integer", "minimum": 0}}},
                    },
                },
                "required": ["guests"],
            },
        }
    ]
)
CONVERSATION = [
    Message("system", "Be brief."),
    Message("user", "Invite a child of 7."),
    Message("assistant", calls=(Call("invite", {"guests": [{"age": 7}]}),)),
    Message("tool", "The room is full.", name="invite", is_error=True),
]


def rendered(name):
    prompt = load_prompt(name.removesuffix("-guided"))
    layout = PromptBuilder(prompt, name != "base", (), examples=name.endswith("-guided"))
    return transcript(layout.build_prompt(CONVERSATION, list(TOOLBOX)).prompt)


@pytest.mark.parametrize(
    "name", [*(name for name in builtin_prompts() if name != "native"), "default-guided"]
)
def test_rendering_matches_its_snapshot(name):
    assert rendered(name) == (SNAPSHOTS / f"{name}.txt").read_text("utf-8")


def test_a_listing_shows_nesting_limits_and_what_is_optional():
    assert list_tool(TOOLBOX["invite"]).splitlines() == [
        "invite: Invite people to a room.",
        "- guests ([object]): Who comes.",
        "  - age? (integer, minimum 0)",
        '- size? ("s" | "l")',
    ]


@pytest.mark.parametrize("form", FORMATS.values())
def test_what_a_format_writes_the_extractor_reads_unrepaired(form):
    arguments = {"guests": [{"age": 1}], "size": "s"}
    assert extract(form.call("invite", arguments), TOOLBOX).calls == [Call("invite", arguments)]
    assert extract(form.answer('Say "hi".'), TOOLBOX, action_contract=form.contract).text == 'Say "hi".'


def test_the_fixed_part_holds_nothing_of_the_users():
    for chat in (True, False):
        page = PromptBuilder(load_prompt("default"), chat, (), examples=True).build_prompt(
            CONVERSATION, list(TOOLBOX)
        )
        fixed = transcript(page.prompt[: page.fixed])
        assert len(fixed) > 1000
        assert "invite" not in fixed.lower()
        assert "Be brief" not in fixed


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\n\n" + text + "\n\n",
        lambda text: text.replace("[system]", "[System] ").replace("format: tool-call", "Format: Tool-Call"),
        lambda text: text.replace("[system]\n", ""),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, save):
    (path := tmp_path / "mine.md").write_bytes(save(prompt_source("base")).encode())
    assert load_prompt(path).opening("T") == load_prompt("base").opening("T")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("---\ndescription", "description", "two lines of ---"),
        ("format: tool-call", "format: xml", "Use tool-call"),
        ("format:", "fromat:", "It has: description, fromat"),
        ("{{ result }}", "x", "must hold"),
        ("results: <", "results: [<", "not YAML"),
        ("{{ tools }}", "", "never shows the tools"),
        ("{{ tools }}", "{{ tols }}", "'tols' is undefined"),
        ("{{ tools }}", "{{ tools.__class__.__mro__ }}", "unsafe"),
        ("{% endif %}", "{% endif %}\n[user]\nHi", "in pairs"),
    ],
)
def test_a_broken_prompt_names_its_fault(tmp_path, old, new, cause):
    (path := tmp_path / "mine.md").write_text(prompt_source("default").replace(old, new))
    with pytest.raises(UsageError, match=cause):
        load_prompt(path)


def test_a_copied_prompt_can_be_edited_and_is_never_overwritten(tmp_path):
    cli, path = CliRunner(), tmp_path / "default.md"
    listed = json.loads(cli.invoke(main, ["prompts", "list", "--json"]).stdout)
    assert [row["name"] for row in listed] == ["action", "backslash", "base", "default", "inline", "native"]
    assert cli.invoke(main, ["prompts", "copy", "default", str(tmp_path)]).exit_code == 0
    path.write_text(path.read_text().replace("<tool-result>{{ result }}</tool-result>", "GOT {{ result }}"))
    assert cli.invoke(main, ["prompts", "copy", "default", str(path)]).exit_code == 2
    assert "GOT {{ result }}" in cli.invoke(main, ["prompts", "show", str(path)]).stdout

    def ping() -> str:
        return "pong"

    model = Script(call("ping"), "Done.")
    Agent(model, tools=[ping], prompt=path).run("Ping")
    assert "User:\nGOT pong" in model.prompts[1]
