"""The simulator as a process, and in a thread."""

import json
import socket
import subprocess
import sys
from types import SimpleNamespace

import pytest
import trio

from cursord.api.errors import CursordError
from cursord.sim import command
from tests.sim.client import Chat


def test_a_process_plays_a_json_script_and_stops_on_sigterm(tmp_path):
    turn = [{"do": "think", "text": "hm"}, [{"do": "shell", "command": "make"}], "It says: {result}"]
    script = tmp_path / "script.json"
    script.write_text(json.dumps({"turns": [turn], "when": {"hello": "Hello."}, "switches": {"call_count": "never"}}))
    argv = [sys.executable, "-m", "cursord", "sim", "--json", "--script", script]
    with subprocess.Popen(argv, stdout=subprocess.PIPE) as process:
        try:
            chat = Chat(SimpleNamespace(**json.loads(process.stdout.readline())))
            assert trio.run(chat.turn, "build").text == "It says: out"
            assert "tool_requests_listed" not in chat.kinds
            assert trio.run(chat.turn, "hello").text == "Hello."
        finally:
            process.terminate()
    assert process.returncode == 0


@pytest.mark.parametrize(
    ("script", "named"),
    [
        ('{"turns": [[{"do": "dance"}]]}', "dance"),
        ('{"turns": [[{"do": "exec", "kind": "raed_args"}]]}', "raed_args"),
        ('{"turns": [[{"do": "shell", "command": "x", "options": {"timeuot": 1}}]]}', "timeuot"),
        ('{"turns": [[{"do": "fault", "kind": "error", "error": "oops"}]]}', "oops"),
        ('{"switches": {"call_count": "sometimes"}}', "sometimes"),
        ("{", "truncated"),
    ],
)
def test_a_bad_script_is_refused_in_one_line(tmp_path, script, named):
    (tmp_path / "script.json").write_text(script)
    with pytest.raises(CursordError, match=named) as refusal:
        command.sim(["--script", str(tmp_path / "script.json")])
    assert "\n" not in refusal.value.message


def test_a_port_in_use_is_refused():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(CursordError, match="in use"):
        command.sim(["--port", str(taken.getsockname()[1])])


def test_blocking_code_can_wait_on_a_simulator_in_a_thread(threaded_sim):
    assert trio.run(Chat(threaded_sim).turn, "run make").text == "The simulated model got:\nout"
    threaded_sim.call(threaded_sim.until, lambda: not threaded_sim.connections[0].open)
    assert threaded_sim.runs[0].ending == "end"
