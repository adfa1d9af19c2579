"""The scripts that both clients play, and the files that they play them on.

A call's id names it in a difference, so no two calls share one.
"""

import base64
import os
import subprocess
from dataclasses import dataclass, field

from cursord.sim import (
    Delete,
    Edit,
    Exec,
    Fault,
    GenerateImage,
    Glob,
    Grep,
    Ls,
    Mcp,
    Plan,
    Question,
    Read,
    Say,
    Shell,
    Subagent,
    SwitchMode,
    Wait,
    WebFetch,
    WebSearch,
    Write,
)
from tests.support.sdk import PNG

BOM = b"\xef\xbb\xbf"
TEXTS = {
    "plain": b"one\ntwo\nthree\n",
    "no-final-newline": b"one\ntwo\nthree",
    "crlf": b"one\r\ntwo\r\nthree\r\n",
    "bom": BOM + b"one\ntwo\nthree\n",
    "bom-crlf": BOM + b"one\r\ntwo\r\nthree\r\n",
    "mixed": b"one\r\ntwo\nthree\r\n",
    "lone-cr": b"one\ntwo\nthree\rfour\n",
    "latin-1": "one\ntwo\ncafé crème brûlée\n".encode("latin-1"),
    "utf-16": "one\ntwo\nthree\n".encode("utf-16"),
    "unicode": "one\ntwo\n三 \u2028 \f 🙂\n".encode(),
}
ODD_NAME = "-a b'\"$(c) [é]*.txt"
FILES = {f"{name}.txt": data for name, data in TEXTS.items()} | {
    "empty.txt": b"",
    "binary.bin": bytes(range(256)),
    "image.png": base64.b64decode(PNG),
    "huge.txt": b"".join(b"line %d of many\n" % number for number in range(60_000)),
    "folder/inner.txt": b"one\ntwo\n",
    "target.txt": b"one\ntwo\n",
    ODD_NAME: b"one\ntwo\n",
}
LINKS = {"link.txt": "target.txt", "dangling.txt": "nowhere.txt", "folder-link": "folder"}
TARGETS = {name: f"{name}.txt" for name in (*TEXTS, "empty", "huge", "link", "dangling", "missing")} | {
    "binary": "binary.bin",
    "image": "image.png",
    "folder": "folder",
    "odd-name": ODD_NAME,
}
PROJECT = {
    "AGENTS.md": b"Be brief.\n",
    ".cursor/rules/always.mdc": b"---\nalwaysApply: true\n---\nUse tabs.\n",
    ".cursor/rules/python.mdc": b"---\nglobs: *.py\nalwaysApply: false\n---\nAnnotate.\n",
    ".cursor/rules/asked.mdc": b"---\ndescription: For releases\nalwaysApply: false\n---\nTag it.\n",
    ".cursor/skills/deploy/SKILL.md": b"---\nname: deploy\ndescription: Deploys\n---\nRun make.\n",
    ".cursor/agents/critic.md": b"---\nname: critic\ndescription: Reviews\nreadonly: true\n---\nFind faults.\n",
    "src/app.py": b"print()\n",
}
TREE = {
    ".gitignore": b"ignored.txt\n",
    "ignored.txt": b"needle\n",
    ".hidden.txt": b"needle\n",
    "a.txt": b"hay\nneedle one\nhay\nhay\nNeedle two\nneedle three\n",
    "src/b.py": b"needle = 1\n",
    "src/deep/c.py": b"hay\n",
    "odd/crlf.txt": BOM + b"thread one\r\nthread two\r\n",
    "odd/latin-1.txt": b"caf\xe9 bodkin\n",
    "odd/binary.bin": b"\0needle\n",
    "odd/flood.txt": b"straw\n" * 30_000,
    "odd/long.txt": b"wide " + b"x" * 3000 + b"\n",
    f"odd/{ODD_NAME}": b"thimble\n",
}
TASK = "Count the files."
GIT = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com"]


@dataclass
class Scene:
    """`turns` holds the steps of each turn. A step may be a function of the simulator's address."""

    turns: list
    files: dict = field(default_factory=dict)
    links: dict = field(default_factory=dict)
    git: bool = False
    mcp: bool = False
    image: bool = False
    login: bool = False
    native_tools: bool = True
    refusal: str = ""
    """The error that meets the first Run, before any message."""
    interruption: str = ""
    """`steer` or `cancel`: what the user does at the first text, while the next frame is held."""

    def build(self, workspace):
        workspace.mkdir()
        for number, (name, data) in enumerate(self.files.items()):
            path = workspace / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
            os.utime(path, (number, number))  # Searches may sort by age.
        for name, target in self.links.items():
            (workspace / name).symlink_to(target)
        if self.git:
            remote = ["remote", "add", "origin", "https://example.com/owner/app.git"]
            for command in (["init", "-b", "main"], remote, ["add", "."], ["commit", "-m", "Start"]):
                subprocess.run([*GIT, *command], cwd=workspace, check=True, capture_output=True)
            (workspace / "untracked.txt").write_bytes(b"new\n")


def on_awkward_files(*steps):
    return Scene([steps], FILES, LINKS)


def reads():
    ranges = {"middle": (2, 1), "from": (2, None), "first": (None, 2), "past-end": (9, 2), "last": (-2, None)}
    return on_awkward_files(
        [Read(path, id=f"read-{name}") for name, path in TARGETS.items()],
        [Read("plain.txt", *span, id=f"range-{name}") for name, span in ranges.items()],
        [Read(TARGETS[name], 2, 2, id=f"range-{name}") for name in ("crlf", "no-final-newline", "empty", "huge")],
        Exec("read_args", {"path": "plain.txt"}, id="read-relative"),
    )


def edits():
    across_lines = (*TEXTS, "link", "odd-name", "missing")
    return on_awkward_files(
        *(Edit(TARGETS[name], "one\ntwo", "one\nand\ntwo", id=f"edit-{name}") for name in across_lines),
        Edit("huge.txt", "line 59999 ", "last line ", id="edit-huge"),
    )


def writes():
    echoed = {"path": "echoed.txt", "file_text": "a\nb", "return_file_content_after_write": True}
    return on_awkward_files(
        Write("folder/inner.txt", "new\n", id="write-unread"),
        [Read(TARGETS[name], id=f"look-{name}") for name in (*TEXTS, "link", "odd-name")],
        *(Write(path, "new\ntext\n", id=f"write-{name}") for name, path in TARGETS.items() if name != "huge"),
        Write("new/deep/file.txt", "a", id="write-new-folder"),
        Write("new-crlf.txt", "a\r\nb\r\n", id="write-new-crlf"),
        Write("new-empty.txt", "", id="write-new-empty"),
        Exec("write_args", echoed, id="write-echoed"),
        GenerateImage("A dot", base64.b64decode(PNG), "made.png", id="write-bytes"),
    )


def deletes():
    names = ("plain", "bom-crlf", "binary", "huge", "link", "dangling", "missing", "folder", "odd-name")
    return on_awkward_files(
        *(Delete(TARGETS[name], id=f"delete-{name}") for name in names),
        Exec("delete_args", {"path": "empty.txt"}, id="delete-empty"),
    )


def searches():
    def grep(name, pattern="needle", **args):
        return Exec("grep_args", {"pattern": pattern, "output_mode": "content", **args}, id=f"grep-{name}")

    steps = [
        Grep("needle", id="grep-content"),
        Grep("needle", output_mode="files_with_matches", id="grep-files"),
        Grep("needle", output_mode="count", id="grep-count"),
        Grep("needle", "src", id="grep-folder"),
        Grep("needle", "a.txt", id="grep-file"),
        Grep("needle", glob="*.py", id="grep-glob"),
        Grep("xylophone", id="grep-nothing"),
        Grep("refs/heads/main$", output_mode="files_with_matches", id="grep-git"),
        Grep("straw", id="grep-flood"),
        Grep("needle", "missing", id="grep-missing"),
        Grep("(", id="grep-bad-pattern"),
        Grep("thread", id="grep-crlf"),
        Grep("bodkin", id="grep-latin-1"),
        Grep("wide", id="grep-long-line"),
        Grep("thimble", id="grep-odd-name"),
        grep("no-path", "thimble"),
        grep("relative", path="src"),
        grep("context", path="a.txt", context=1),
        grep("any-case", path="a.txt", case_insensitive=True),
        grep("limit", path="a.txt", head_limit=1),
        grep("roomy-limit", path="a.txt", head_limit=9),
        grep("offset", path="a.txt", offset=1),
        grep("type", type="py"),
        grep("multiline", "one.hay", path="a.txt", multiline=True),
        Glob("**/*.py", id="glob"),
        Glob("*.txt", id="glob-bare"),
        Glob("*.py", "src", id="glob-folder"),
        Glob("*.none", id="glob-nothing"),
        Ls("src", id="ls"),
        Ls("odd", id="ls-flat"),
        Ls("missing", id="ls-missing"),
        Ls("a.txt", id="ls-file"),
    ]
    return Scene([steps], TREE, git=True)


def commands():
    dies = {"timeout": 2000, "timeout_behavior": "TIMEOUT_BEHAVIOR_CANCEL"}
    steps = [
        Shell("echo out", id="shell-stdout"),
        Shell("echo err >&2; false", id="shell-fails"),
        Shell("true", id="shell-silent"),
        Shell("no-such-command 2>/dev/null", id="shell-unknown"),
        Shell(r"printf 'caf\351 \r\n\033[1mé'", id="shell-bytes"),
        Shell("seq 200000", id="shell-flood"),
        Shell("echo made > made.txt", id="shell-writes"),
        Shell("basename $PWD", {"working_directory": "folder"}, id="shell-in-folder"),
        Shell("true", {"working_directory": "missing"}, id="shell-in-missing-folder"),
        Shell("echo early; sleep 30", dies, id="shell-times-out"),
        Shell("exit 3", id="shell-exits"),
        Shell("kill -9 $$", id="shell-killed"),
        Exec("shell_args", {"command": "echo out"}, id="once"),
        Exec("shell_args", {"command": "echo err >&2; false"}, id="once-fails"),
        Exec("shell_args", {"command": "sleep 30"} | dies, id="once-times-out"),
        Exec("mini_swe_agent_bash_args", {"command": "echo out"}, id="once-mini"),
    ]
    return Scene([steps], {"folder/inner.txt": b"one\n"})


def shell_state():
    first = [
        Shell("cd folder && export KEPT=yes && LOCAL=also && greet() { echo hello; }", id="state-set"),
        Shell('echo "$PWD $KEPT $LOCAL"', id="state-variables"),
        Shell("greet 2>/dev/null", id="state-function"),
        Shell("cd .. && false", id="state-failed-cd"),
        Shell("pwd; cd folder; unset KEPT", id="state-after-failure"),
    ]
    return Scene([first, [Shell('echo "$PWD ${KEPT-unset}"', id="state-next-turn")]], {"folder/inner.txt": b"one\n"})


def background():
    steps = [
        Shell("echo early; until [ -e go ]; do sleep 0.1; done; echo late; exit 4", wait=3, id="background"),
        Wait("early", id="terminal-running"),
        Shell("sleep 6; touch go", id="heartbeats"),
        Wait(id="terminal-finished"),
        Exec(
            "background_shell_spawn_args", {"command": "true", "skip_approval": True, "parsing_result": ""}, id="spawn"
        ),
        Exec("write_shell_stdin_args", {"shell_id": 1234, "chars": "y\n"}),
        Exec("force_background_shell_args", id="force-background"),
    ]
    return Scene([steps])


def other_execs():
    edit = {"path": "plain.txt", "edits": [{"old_text": "one", "new_text": "one"}]}
    steps = [
        Exec("diagnostics_args", {"path": "plain.txt"}, id="diagnostics"),
        lambda address: Exec("fetch_args", {"url": f"{address}/page"}, id="fetch"),
        Exec("redacted_read_args", {"path": "plain.txt"}, id="redacted-read"),
        Exec("execute_hook_args", {"request": {"stop": ""}}),
        Exec("git_diff_request"),
        Exec("shell_allowlist_precheck_args", {"command": "true"}, id="precheck-shell"),
        Exec("mcp_allowlist_precheck_args", id="precheck-mcp"),
        Exec("web_fetch_allowlist_precheck_args", id="precheck-fetch"),
        Exec("pi_read_args", {"path": "plain.txt"}),
        Exec("pi_write_args", {"path": "plain.txt", "content": TEXTS["plain"].decode()}),
        Exec("pi_edit_args", edit),
        Exec("pi_bash_args", {"command": "echo out"}),
        Exec("pi_grep_args", {"pattern": "one"}),
        Exec("pi_find_args", {"pattern": "*.txt"}),
        Exec("pi_ls_args"),
        Exec("record_screen_args", id="record-screen"),
        Exec("computer_use_args", id="computer-use"),
        Exec("canvas_diagnostics_args", id="canvas"),
        Exec("conversation_search_args", id="conversation-search"),
        Exec("smart_mode_classifier_args", id="classifier"),
        Exec("agent_store_conflict_args"),
        Exec("adopt_args"),
        Exec("force_background_subagent_args", id="force-subagent"),
        Exec("subagent_await_args", {"agent_id": "nobody"}),
        Exec(999),
    ]
    return Scene([steps], {"plain.txt": TEXTS["plain"]})


def queries():
    steps = [
        WebSearch("weather", id="web-search"),
        WebFetch("https://example.com/", id="web-fetch"),
        Question("Which?", ["This", "That"], id="question"),
        SwitchMode("plan", id="switch-mode"),
        Plan("Do it.", id="plan"),
    ]
    return Scene([steps])


def mcp_tools():
    steps = [
        Mcp("add", {"a": 2, "b": 3}, "notes", id="mcp-text"),
        Mcp("picture", {}, "notes", id="mcp-image"),
        Mcp("fail", {}, "notes", id="mcp-error"),
        Mcp("nothing", {}, "notes", id="mcp-empty"),
        Mcp("blank", {}, "notes", id="mcp-blank"),
        Mcp("absent", {}, "notes", id="mcp-unknown-tool"),
        Mcp("add", {}, "absent", id="mcp-unknown-server"),
        Exec("list_mcp_resources_exec_args"),
        Exec("read_mcp_resource_exec_args", {"server": "notes", "uri": "note://first"}, id="resource"),
        Exec("read_mcp_resource_exec_args", {"server": "notes", "uri": "note://absent"}, id="resource-missing"),
    ]
    return Scene([steps], mcp=True)


def scenes():
    """Made afresh for each client, since a fault counts how often it has fired."""
    read = Read("AGENTS.md", id="after-steering")
    return {
        "project": Scene([[], []], PROJECT, git=True, image=True, login=True),
        "reads": reads(),
        "edits": edits(),
        "writes": writes(),
        "deletes": deletes(),
        "searches": searches(),
        "commands": commands(),
        "state": shell_state(),
        "background": background(),
        "execs": other_execs(),
        "queries": queries(),
        "mcp": mcp_tools(),
        "toolless": Scene([[]], native_tools=False),
        "subagent": Scene([[Subagent(TASK, options={"model_id": "default"}, id="subagent")]]),
        "steering": Scene([[[Say("Reading."), read]]], {"AGENTS.md": b"Be brief.\n"}, interruption="steer"),
        "cancel": Scene([[[Say("Reading."), read]]], interruption="cancel"),
        "cut": Scene([[Shell("echo once >> log.txt", id="before-cut"), Fault("eof")]]),
        "refused": Scene([[]], refusal="unavailable"),
        "unanswered": Scene([[Fault("error", "unavailable")]]),
    }
