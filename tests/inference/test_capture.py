"""The wire capture of either channel: all of the structure, none of the words."""

import base64
import json
import re
import stat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cursord.generated import agent as pb
from cursord.sim import REFUSALS, Edit, Fault, Mcp, Pause, Query, Shell, Think
from cursord.sim.run import unknown_field
from cursord.wire.capture import shape
from tests.support.turns import TOOLS, bodies, failure, serve

SECRET = "plantedword"


def saved(daemon):
    [path] = daemon.home.glob("captures/*")
    return path, [json.loads(line) for line in path.read_text().splitlines()]


def strings(value):
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)
    elif isinstance(value, str):
        yield value


@pytest.mark.parametrize("channel", ["agent", "inference"])
async def test_nothing_that_anyone_wrote_is_kept(sim, daemon, client, channel):
    sim.switches.unknown_fields = True
    refusal = REFUSALS["content_blocked"].but(detail=f"{SECRET} {sim.token}")
    calls = [Mcp(SECRET, {SECRET: SECRET, "pin": 73910582}), Shell(f"echo {SECRET}"), Edit(SECRET, SECRET, "new")]
    sim.script([Think(SECRET), SECRET, calls, Pause(0.01), SECRET, Fault("error", refusal)])
    await client.start(
        SECRET,
        SECRET,
        system=SECRET,
        cwd=f"/{SECRET}",
        tools=[{**TOOLS[0], "name": SECRET, "description": SECRET}],
        capabilities=["read", "edit", "write", "shell"],
        history=[{"role": "user", "text": SECRET}, {"role": "assistant", "text": SECRET}],
        project={"rules": [{"path": SECRET, "content": SECRET}], "git": {"root": SECRET, "remotes": {SECRET: SECRET}}},
        channel=channel,
        capture=True,
    )
    events = await serve(client, text=SECRET)
    assert (failure(events), len(bodies(events, "toolCall"))) == ("CONTENT_REFUSED", 4)
    path, lines = saved(daemon)
    text = path.read_text()
    for planted in (
        SECRET,
        "73910582",
        sim.token[:15],
        SECRET.encode().hex(),
        base64.b64encode(SECRET.encode())[:8].decode(),
    ):
        assert planted not in text
    words = set(strings([line.get("up") or line.get("down") for line in lines]))
    assert [word for word in words if not re.fullmatch(r"\d+ (characters|bytes|entries|more)|wire type \d", word)] == []

    assert str(path) in bodies(events, "notice")[0]["text"]
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    times = [line["at"] for line in lines[1:]]
    assert times == sorted(times)
    assert times[0] < times[-1]
    assert "1 run_request" in lines[1]["up"]
    assert [line["closed"] for line in lines if "closed" in line] == ["CONTENT_REFUSED"]
    marks = (
        ("999 unknown", "set_blob_args", "1 root_prompt_messages_json") if channel == "agent" else ("2 tool_call_part",)
    )
    assert all(mark in text for mark in marks)


async def test_an_unknown_message_names_its_number_and_the_command_that_captures_it(sim, daemon):
    sim.script([Query(77), "Never."])
    failed = await daemon.run("run", "Hi.", "--session", "s", "--channel", "agent")
    assert "InteractionQuery field 77" in failed.stderr
    assert not (daemon.home / "captures").exists()
    command = re.search("`cursord (retry .*?)`", failed.stderr)[1].replace("SESSION", "s")
    again = await daemon.run(*command.split())
    path, lines = saved(daemon)
    assert str(path) in again.stderr
    assert {"7 interaction_query": {"77 unknown": ["0 bytes"]}} in [line.get("down") for line in lines]


async def test_run_captures_a_turn_that_completes(daemon):
    assert (await daemon.run("run", SECRET, "--capture")).returncode == 0
    assert "4 invocation_end" in saved(daemon)[0].read_text()


def test_an_unknown_field_keeps_its_structure():
    inner = unknown_field(1, SECRET.encode()) + b"\x10\x2a" + unknown_field(3, unknown_field(4, b"x")) * 10
    assert shape(pb.AgentServerMessage, unknown_field(99, inner)) == {
        "99 unknown": [
            {
                "1 unknown": ["11 bytes"],
                "2 unknown": ["wire type 0"],
                "3 unknown": [*[{"4 unknown": ["1 bytes"]}] * 8, "2 more"],
            }
        ]
    }


@pytest.mark.parametrize("text", [b"HiPaXe", b"xaPaHa\x08a", "pâté".encode("latin-1")])
def test_text_that_happens_to_parse_stays_opaque(text):
    assert shape(pb.AgentServerMessage, unknown_field(99, text)) == {"99 unknown": [f"{len(text)} bytes"]}


@given(st.binary(max_size=40), st.integers(0, 40))
def test_any_bytes_have_a_shape_without_the_text_in_them(noise, depth):
    body = noise + SECRET.encode()
    for _ in range(depth):
        body = unknown_field(20, body)
    assert SECRET not in json.dumps(shape(pb.AgentServerMessage, body))
