"""What can be shown of the SDK channel with no Node: its pure parts, and the child's life with a stand-in."""

import contextlib
import errno
import os
import re
import sys
from unittest import mock

import msgspec
import pytest

from cursord.api.errors import Code, CursordError
from cursord.channels import coverage, events
from cursord.channels.sdk.agent_store import READ_AHEAD_BYTES, AgentStore, Checkpoint
from cursord.channels.sdk.child import Launch, open_child
from cursord.channels.sdk.errors import Failure, classify
from cursord.channels.sdk.machine import LINGER_SECONDS, RunMachine
from cursord.channels.sdk.pages import PAGE_BYTES, TAIL_BYTES, Pages
from cursord.channels.setup import Setup
from cursord.channels.tools import files
from cursord.channels.tools.context import ToolContext
from cursord.channels.tools.seen import Seen
from cursord.config.turns import TurnsConfig
from cursord.journal.reachability import unreachable_blobs
from tests.channels.test_contract import MemoryStore, of
from tests.support.turns import TOOLS

CONFIG = TurnsConfig()


@pytest.mark.parametrize(
    ("failure", "code", "retryable"),
    [
        (Failure("[internal] Stream closed with error code NGHTTP2_INTERNAL_ERROR"), Code.INTERRUPTED, True),
        (Failure("[invalid_argument] protocol error: incomplete envelope"), Code.INTERRUPTED, True),
        (Failure("Connection stalled", code="connection_stalled"), Code.STALLED, True),
        (Failure("Network request failed", "NetworkError", is_retryable=True), Code.OFFLINE, True),
        (Failure("[unknown] x", "NetworkError", status=503, is_retryable=True), Code.UPSTREAM_FAULT, True),
        (Failure("[resource_exhausted] Error"), Code.REFUSED_WITHOUT_REASON, True),
        (Failure("Invalid User API Key", "AuthenticationError", status=401), Code.NOT_SIGNED_IN, False),
        (Failure("Cannot use this model: a. Available models: b.", "ConfigurationError"), Code.UNKNOWN_MODEL, False),
        (Failure("You've hit your usage limit Set a spend limit to go on."), Code.QUOTA_EXCEEDED, False),
        (Failure("Model blocked Your team blocks this model."), Code.REFUSED, False),
    ],
)
def test_the_sdks_failures_are_classified(failure, code, retryable):
    error = classify(failure)
    assert error.code is code
    assert error.retryable is retryable


def test_a_quoted_failure_is_one_line_with_no_control_characters():
    assert "(fetch failed [2J at once)" in classify(Failure("fetch failed\x1b[2J\nat once")).message


def result_in(note):
    return int(re.search(r"of result (\d+)\.", note)[1])


@pytest.mark.parametrize("character", ["a", "€", "😀"])
@pytest.mark.parametrize("size", [PAGE_BYTES + TAIL_BYTES + 4, 3 * PAGE_BYTES + 1])
def test_pages_lose_nothing_and_split_no_character(character, size):
    text = "<" + character * (size // len(character.encode())) + ">"
    pages = Pages()

    head, note, tail = pages.first(text).split("\n")
    middle = [pages.read({"result": result_in(note), "page": number}) for number in range(2, 6)]

    assert head + "".join(page["text"] for page in middle if "isError" not in page) + tail == text
    assert pages.read({"result": [], "page": 2})["isError"]


def test_a_note_from_an_earlier_turn_never_leads_to_the_page_of_another_result():
    old_note = Pages().first("a" * 2 * PAGE_BYTES)
    pages = Pages()
    pages.first("b" * 2 * PAGE_BYTES)

    assert pages.read({"result": result_in(old_note), "page": 2}).get("isError")


@pytest.fixture
def machine():
    return RunMachine("default", ToolContext.of(Setup(tools=TOOLS), "agent"), CONFIG, 0, compacts=False)


def test_token_counts_are_kept_within_what_the_api_can_carry(machine):
    machine.receive("update", {"type": "turn-ended", "usage": {"inputTokens": -1, "outputTokens": 2**40}}, 0, 0)

    [finished] = of(machine.take_events(0), events.TurnFinished)
    assert finished.usage == {"inputTokens": 0, "outputTokens": 2**32 - 1}


def test_a_run_that_waits_for_a_tool_is_parked_and_not_stalled(machine):
    machine.receive("tool", {"name": "work", "toolCallId": "a"}, 1, 0)
    machine.tick(CONFIG.progress_seconds)
    assert not of(machine.take_events(0), events.Closed)

    machine.tick(CONFIG.park_seconds)

    assert machine.take_events(0) == [events.Closed(None, reached_model=True, unsafe_to_repeat=True)]


@pytest.mark.parametrize("update", ["partial-tool-call", "tool-call-started", "summary-started", "text-delta"])
@pytest.mark.parametrize("cause", ["[internal] NGHTTP2_CANCEL", "[internal] fetch failed", "read EHOSTUNREACH"])
def test_a_run_that_breaks_once_the_model_is_at_work_counts_as_billed(machine, update, cause):
    machine.receive("update", {"type": update, "text": "Half "}, 0, 0)

    machine.receive("result", {"status": "error", "error": {"message": cause}}, 0, 0)

    [closed] = of(machine.take_events(0), events.Closed)
    assert closed.reached_model
    assert closed.error.code is Code.INTERRUPTED


def test_a_steering_message_does_not_restart_a_compaction():
    machine = RunMachine("default", ToolContext.of(Setup(), "agent"), CONFIG, 0, compacts=True)

    machine.steer(events.Steer("a", {"text": "Look.", "images": [{"data": "", "mimeType": "image/png"}]}))

    assert machine.take_events(0) == []


@pytest.mark.parametrize("late", ["reset", "nothing"])
def test_a_turn_that_has_ended_stays_ended_but_leaves_no_checkpoint(machine, late):
    machine.receive("update", {"type": "turn-ended"}, 0, 0)
    machine.state_stored()

    if late == "reset":
        machine.receive("result", {"status": "error", "error": {"message": "[internal] NGHTTP2_CANCEL"}}, 0, 0)
    machine.tick(LINGER_SECONDS)

    assert machine.take_events(0) == [events.TurnFinished({}), events.Closed(None, unsafe_to_repeat=True)]
    assert not machine.has_checkpoint


@pytest.mark.parametrize(("tools", "gives_way"), [([], False), ([*TOOLS, {"name": "more"}], True)])
def test_only_a_new_tool_needs_a_new_run(machine, tools, gives_way):
    machine.change_tools(Setup(tools=tools))
    assert bool(of(machine.take_events(0), events.Closed)) is gives_way


async def test_pruning_takes_only_superseded_roots_and_a_lost_blob_is_noticed():
    class Shelf(MemoryStore):
        ids = MemoryStore.keys

    old_root, leaf, root = (bytes([number]) * 32 for number in (1, 2, 3))
    store = Shelf()
    agent = AgentStore(store, b"")
    for blob_id in (old_root, leaf, root):
        await agent.put_blob(blob_id, b"opaque")
    for each in (old_root, root):
        agent.put_agent({"latestCheckpoint": {"rootBlobId": each.hex()}})

    raw, _ = await agent.checkpoint(coverage.Streamed("", (), ()))

    assert unreachable_blobs(raw, store) == [old_root]
    assert await AgentStore(store, raw).get_blobs(leaf) == {leaf: b"opaque", root: b"opaque"}
    del store[leaf]
    with pytest.raises(CursordError) as lost:
        await AgentStore(store, raw).get_blobs(leaf)
    assert lost.value.code is Code.BLOB_MISSING


async def test_blobs_are_read_ahead_in_bounded_batches_and_none_is_sent_twice():
    ids = [bytes([number]) * 32 for number in range(6)]
    store = MemoryStore()
    store.update(dict.fromkeys(ids, bytes(READ_AHEAD_BYTES // 2)))
    del store[ids[1]]  # A loss matters only if the SDK asks for that blob.
    agent = AgentStore(store, msgspec.msgpack.encode(Checkpoint(None, ids)))

    assert list(await agent.get_blobs(ids[2])) == [ids[2], ids[3]]
    assert list(await agent.get_blobs(ids[0])) == [ids[0], ids[4]]
    assert list(await agent.get_blobs(ids[5])) == [ids[5]]


STAND_IN = """\
import json, os, socket, sys
if "--version" in sys.argv:
    sys.exit(9)
link = socket.socket(fileno=json.loads(sys.argv[-1])["fd"])
for line in link.makefile():
    call = json.loads(line)
    if call["method"] == "crash":
        sys.exit("bundled source\\nfatal: TypeError: boom")
    link.sendall(json.dumps({"id": call["id"], "event": "result", "data": dict(os.environ)}).encode() + b"\\n")
"""


async def test_a_child_gets_a_built_environment_and_is_replaced_after_a_crash(tmp_path, monkeypatch):
    monkeypatch.setenv("A_SECRET", "1")
    node = tmp_path / "node"
    node.write_text(f"#!{sys.executable} -S\n{STAND_IN}")
    node.chmod(0o755)
    home = tmp_path / "home"

    async with open_child(home, lambda: Launch(node, tmp_path, {"GIVEN": "1"})) as child:
        environ = await child.call("me")
        first = child.pid
        with pytest.raises(CursordError, match=r"SDK crashed \(TypeError: boom\)") as crashed:
            await child.call("crash")
        await child.call("me")
        second = child.pid

    assert environ.keys() - {"LC_CTYPE", "__CF_USER_TEXT_ENCODING"} == {"GIVEN", "HOME", "TMPDIR", "NODE_NO_WARNINGS"}
    assert home.stat().st_mode & 0o777 == 0o700
    assert crashed.value.retryable
    assert first != second
    with pytest.raises(ProcessLookupError):
        os.kill(second, 0)


async def test_a_node_that_cannot_be_run_names_the_cure(tmp_path):
    async with open_child(tmp_path / "home", lambda: Launch(tmp_path / "missing", tmp_path)) as child:
        with pytest.raises(CursordError, match=r"missing: No such file.*cursord setup sdk"):
            await child.call("me")


async def test_running_out_of_descriptors_fails_the_call_and_not_the_daemon(tmp_path):
    async with open_child(tmp_path / "home", lambda: Launch(tmp_path / "node", tmp_path)) as child:
        exhausted = mock.patch("socket.socketpair", side_effect=OSError(errno.EMFILE, "Too many open files"))
        with exhausted, pytest.raises(CursordError, match="Too many open files"):
            await child.call("me")


@pytest.mark.parametrize(("length", "is_seen"), [(100, True), (PAGE_BYTES + TAIL_BYTES, False)])
def test_a_line_too_long_to_be_shown_whole_does_not_count_as_seen(length, is_seen):
    context = ToolContext.of(Setup(cwd="/w", capabilities=frozenset({"read"})), "agent")
    context.max_read_bytes = PAGE_BYTES
    text = "a" * length + "\nthe next line\n"
    steps = files.read(context, "f", 0, 0)
    next(steps)

    recalls = []
    with contextlib.suppress(StopIteration):
        recalls.append(steps.send({"text": text}))

    assert any(recall.update(Seen()).shown for recall in recalls) is is_seen


def test_a_call_that_cursor_ends_without_its_result_is_withdrawn(machine):
    machine.receive("tool", {"name": "work", "toolCallId": "a"}, 1, 0)
    machine.receive("tool", {"name": "work", "toolCallId": "b"}, 2, 0)
    aborted, _ = of(machine.take_events(0), events.CallRequested)

    machine.receive("update", {"type": "tool-call-completed", "callId": "a", "toolCall": {}}, 0, 0)

    assert of(machine.take_events(0), events.CallWithdrawn) == [events.CallWithdrawn(aborted.ticket)]
