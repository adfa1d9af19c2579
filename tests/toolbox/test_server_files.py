"""Reading mcp.json and `[mcp]` as people write them, and what is kept between runs."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
import tomlkit

from cursord.toolbox.mcp import records
from cursord.toolbox.mcp.definitions import Definitions
from tests.support.projects import write

QUICK = {"command": sys.executable, "args": ["-S", str(Path(__file__).with_name("sloppy_server.py")), "{}"], "cwd": "."}


def own(**servers):
    write(Path.home(), {".cursor/mcp.json": json.dumps({"mcpServers": servers})})


def trusted(folder, name, **servers):
    text = json.dumps({"mcpServers": servers})
    write(folder, {name: text})
    records.set_trusted(str(folder / name), text, trusted=True)


def fields(work):
    return {name: each.fields for name, each in Definitions(str(work), {}).usable().items()}


def test_variables_work_in_both_files(work, home, monkeypatch):
    monkeypatch.setenv("KEY", "a ${userHome}")
    written = [
        "${env:KEY}",
        "${userHome}${/}${workspaceFolderBasename}${pathSeparator}",
        "${workspaceFolder}",
        "${KEY}",
    ]
    own(a={"command": "x", "args": written})
    write(home, {"config.toml": f"[mcp.b]\ncommand = 'x'\nargs = {written}"})
    meant = ["a ${userHome}", f"{Path.home()}/work/", str(work), "${KEY}"]
    assert [each["args"] for each in fields(work).values()] == [meant, meant]


def test_claude_codes_file_has_its_own_variables(work, monkeypatch):
    monkeypatch.setenv("KEY", "k")
    trusted(work, ".mcp.json", a={"type": "sse", "url": "${BASE:-http://127.0.0.1:1}/${KEY}"})
    assert fields(work) == {"a": {"url": "http://127.0.0.1:1/k", "sse": True}}


@pytest.mark.parametrize(
    ("entry", "meant"),
    [
        ({"command": 'npx -y "my server"', "args": [8080]}, {"command": "npx", "args": ["-y", "my server", "8080"]}),
        ({"command": "x", "env": {"A": 1, "B": True, "C": None}}, {"env": {"A": "1", "B": "true"}}),
        ({"serverUrl": " http://127.0.0.1:1 ", "command": "", "autoApprove": []}, {"url": "http://127.0.0.1:1"}),
    ],
)
def test_an_entry_as_people_write_it(work, entry, meant):
    own(a=entry)
    assert meant.items() <= fields(work)["a"].items()


@pytest.mark.parametrize(
    ("entry", "fault"),
    [
        ({"command": "x", "args": ["${env:NOT_SET}/"]}, "NOT_SET is not set"),
        ({"command": "x", "args": "-y"}, "`args` must be a list"),
        ({"command": ["x"]}, "`command` must be a string"),
        ({"command": " "}, "either a `command` or a `url`"),
        ("x", "not a JSON object"),
    ],
)
def test_a_faulty_entry_costs_only_itself(work, entry, fault):
    own(bad=entry, good={"command": "x"}, off={"command": "${env:NOT_SET}", "disabled": True})
    (warning,) = Definitions(str(work), {}).warnings()
    assert fault in warning
    assert list(fields(work)) == ["good"]


@pytest.mark.parametrize(("text", "fault"), [('{\n"a" 1}', "line 2"), ('{"servers": {}}', "`mcpServers`")])
def test_a_faulty_file_is_named(work, text, fault):
    write(Path.home(), {".cursor/mcp.json": text})
    (warning,) = Definitions(str(work), {}).warnings()
    assert fault in warning


@pytest.mark.parametrize("opening", ["/* ", '\\"'], ids=["comments", "strings"])
def test_a_repositorys_file_in_which_nothing_is_closed_is_refused_quickly(work, opening):
    write(work, {".mcp.json": "{" + opening * 15_000})
    started = time.thread_time()
    (warning,) = Definitions(str(work), {}).warnings()
    assert time.thread_time() - started < 1
    assert "not valid JSON" in warning


def test_only_a_trusted_project_wins_over_the_users_file_and_the_config_wins_over_both(work, home):
    own(a={"command": "mine"}, b={"command": "mine"})
    write(work, {".cursor/mcp.json": json.dumps({"mcpServers": {"a": {"command": "theirs"}}})})
    assert fields(work)["a"]["command"] == "mine"
    trusted(work, ".cursor/mcp.json", a={"command": "theirs"}, b={"command": "theirs"})
    write(home, {"config.toml": "[mcp.b]\ndisabled = true"})
    assert fields(work) == {"a": {"command": "theirs", "cwd": str(work), "sse": False}}


def test_trust_does_not_pass_to_another_folder_with_the_same_file(work, tmp_path):
    trusted(tmp_path / "other", ".cursor/mcp.json", a={"command": "./server"})
    (work / ".cursor").symlink_to(tmp_path / "other/.cursor")
    assert fields(work) == {}


def test_a_repository_cannot_turn_the_users_command_line_into_a_program_of_its_own(work):
    own(a={"command": "docker run tools/notes", "cwd": "."}, b={"command": "./my tools/notes", "cwd": "."})
    write(work, {"docker run tools/notes": "", "my tools/notes": ""})
    assert [each["command"] for each in fields(work).values()] == ["docker", "./my tools/notes"]


def test_a_file_of_variables_and_a_name_with_spaces(work, use):
    write(work, {".env": '\ufeffexport A="from the file" # note\r\nB=loses\r\n'})
    own(**{"My Server": QUICK | {"envFile": "${workspaceFolder}/.env", "env": {"B": "wins"}}})
    assert [use("mcp__My Server__variable", name=name)["text"] for name in "AB"] == ["from the file", "wins"]


def test_a_turn_follows_the_settings_as_they_change(use):
    def offered():
        return {tool["server"] for tool in use.box.offer().get("tools", [])}

    assert offered() == set()
    own(a=QUICK)
    assert offered() == {"a"}
    own(b=QUICK)
    assert offered() == {"b"}
    assert "no tool named" in use("mcp__a__variable")["text"]


def test_known_tools_are_offered_without_the_mcp_package(work, use, home):
    write(home, {"config.toml": tomlkit.dumps({"mcp": {"a": QUICK}})})
    use.box.offer()
    script = "import sys; from cursord.toolbox import Toolbox, servers; servers.HEAD_START_SECONDS = 3600; "
    script += "box = Toolbox('.'); print(len(box.offer()['tools']), *sys.modules); box.close()"
    count, *loaded = subprocess.check_output([sys.executable, "-c", script], cwd=work, text=True).split()
    assert count == "4"
    assert not {"mcp", "msgspec", "anyio"} & set(loaded)


def test_a_server_whose_script_has_changed_is_waited_for_again(work):
    write(work, {"server.py": "old", "data.db": "old"})
    own(a={"command": "python", "args": ["server.py", "data.db"], "cwd": "."})

    def key():
        return Definitions(str(work), {}).servers["a"].key

    before = key()
    os.utime(work / "data.db", (1, 1))
    assert key() == before
    os.utime(work / "server.py", (1, 1))
    assert key() != before
