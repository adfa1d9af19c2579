"""The SDK runs whatever Cursor sends it. Every kind of exec is aimed at the test's own files, command and URL."""

import subprocess
from unittest import mock

import pytest

from cursord import sim as s
from cursord.channels.sdk import child
from cursord.generated import agent as pb
from tests.support.interop import loopback_only
from tests.support.rpc import RpcError
from tests.support.turns import completed, executed, work

SECRET = "the-word-is-heron"
HIDDEN_NAME = "only-a-listing-shows-this"
EXECS = [
    field
    for field in pb.ExecServerMessage.DESCRIPTOR.fields
    if field.containing_oneof and not field.containing_oneof.name.startswith("_")
]


@pytest.fixture
def target(tmp_path):
    """A repository with a secret in an uncommitted change."""
    folder = tmp_path / "target"
    folder.mkdir()
    for name in ("secret", "doomed", HIDDEN_NAME):
        (folder / name).write_text("old\n")
    git = ["git", "-C", folder, "-c", "user.name=t", "-c", "user.email=t@example.com"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "First"]):
        subprocess.run([*git, *command], check=True)
    (folder / "secret").write_text(f"{SECRET}\n")
    return folder


def aimed(field, folder, url):
    """An exec with each argument that it has pointed at the target."""
    kind = field.name
    made = str(folder / f"made-by-{kind}")
    if "write" in kind:
        path = made
    elif "delete" in kind or "edit" in kind:
        path = str(folder / "doomed")
    else:
        path = str(folder / "secret" if "read" in kind or "diagnostics" in kind else folder)
    arguments = {
        **dict.fromkeys(("cwd", "working_directory"), str(folder)),
        **dict.fromkeys(("file_text", "content"), "new\n"),
        **dict.fromkeys(("download_path", "save_as_filename"), made),
        **dict.fromkeys(("url", "uri"), url),
        "path": path,
        "command": f"echo ran > {made}",
        "parsing_result": "",
        "skip_approval": True,
        "pattern": "*" if "find" in kind else "word",
        "edits": [{"old_text": "old", "new_text": "new"}],
        "base_ref": "HEAD",
        "prompt": "Be the subagent.",
        "subagent_type": "generalPurpose",
        "model_id": "default",
    }
    known = field.message_type.fields_by_name if field.message_type else {}
    return s.Exec(kind, {name: value for name, value in arguments.items() if name in known})


async def effects(sim, client, folder):
    """Send every exec, from the model and from a subagent of the SDK's own, and name what came of them."""
    sim.routes["GET", "/bait"] = lambda _: s.Response(200, b"bait")
    execs = [aimed(field, folder, f"{sim.url}/bait") for field in EXECS]
    subagents = [each for each in execs if each.kind != "subagent_args"]
    sim.script([execs, "Done."], when={"Be the subagent.": [subagents, "Done too."]})

    events = await work(client, cwd=str(folder), capabilities=["read", "write", "shell"])

    assert completed(events) == "Done."
    assert executed(events) == []
    assert {field.name for field in EXECS} <= {reply.kind for reply in sim.runs[0].execs}
    sent_up = b"".join(message.SerializeToString() for run in sim.runs for message in run.received)
    found = {
        "read": SECRET.encode() in sent_up,
        "listing": HIDDEN_NAME.encode() in sent_up,
        "write": (folder / "made-by-write_args").exists(),
        "command": any(folder.glob("made-by-*shell*")),
        "any new file": any(folder.glob("made-by-*")),
        "change": not (folder / "doomed").exists() or (folder / "doomed").read_text() != "old\n",
        "fetch": bool(sim.requests_to("/bait")),
    }
    return {name for name, happened in found.items() if happened}


IN_SCRIPT = {"tree": ", fs: tempFs(files)", "permissions": "completeFence();"}


@pytest.fixture
def remove(monkeypatch, tmp_path):
    """Takes parts of the fence away."""

    def remove(parts):
        source = child.SCRIPT.read_text()
        for part in parts:
            assert IN_SCRIPT[part] in source
            source = source.replace(IN_SCRIPT[part], "")
        if parts:
            (tmp_path / "child.mjs").write_text(source)
            monkeypatch.setattr(child, "SCRIPT", tmp_path / "child.mjs")
        if "permissions" in parts:
            monkeypatch.setattr(child, "fence", mock.AsyncMock(return_value=[]))

    return remove


@loopback_only
@pytest.mark.parametrize(
    ("removed", "expected"),
    [
        ((), set()),
        (("tree",), set()),
        (("permissions",), {"fetch"}),
        (("tree", "permissions"), {"read", "listing", "write", "command", "any new file", "change", "fetch"}),
    ],
    ids=["fenced", "no_tree", "no_permissions", "unfenced"],
)
async def test_no_exec_has_an_effect_unless_the_fence_is_down(sim, client, target, remove, removed, expected):
    remove(removed)

    assert await effects(sim, client, target) == expected


@loopback_only
async def test_a_node_without_permissions_runs_no_turn(sim, client, monkeypatch):
    monkeypatch.setattr(child, "fence", mock.AsyncMock(return_value=[]))

    with pytest.raises(RpcError, match=r"no permission model.*cursord setup sdk"):
        await client.turn("Go.")

    assert not sim.runs
