"""The real Claude Code on each channel. `test_launched_hosts.py` has what it shares with the other hosts."""

from pathlib import Path

import pytest
import tomlkit

from cursord.api import paths
from cursord.sim import Mcp, Think
from tests.interop.test_launched_hosts import HOSTS, User
from tests.support.interop import loopback_only
from tests.support.sdk_channel import sdk_config, sdk_env, use

pytestmark = pytest.mark.timeout(1800)


def on_channel(user, channel):
    config = sdk_config() if channel == "sdk" else {"turns": {"channel": channel}}
    if channel == "sdk":
        del user.environ["CURSOR_ACCESS_TOKEN"]
        user.environ |= sdk_env(user.sim)
    user.sim.switches.set(inference_enabled=True)
    file = Path(paths.config_file())
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    file.write_text(tomlkit.dumps(config))


@loopback_only
@pytest.mark.parametrize(("channel", "turns"), [("agent", 10), ("sdk", 3), ("inference", 3)])
def test_a_long_chat_is_one_conversation_with_one_run_a_turn(threaded_sim, tmp_path, stop_self_started, channel, turns):
    user = User(HOSTS["claude"], threaded_sim, tmp_path)
    on_channel(user, channel)

    def call(tool, **arguments):
        return use(tool, **arguments) if channel == "sdk" else Mcp(tool, arguments)

    def work(number):
        """Claude Code rewrites the first two calls' arguments, and follows the third with a system message."""
        return [
            Think("Hm."),
            call("Bash", command=f"cd {user.project} && echo {number}; exit 3"),
            call("Write", file_path=f"{user.project}/{number}.py", content="blanks  \n"),
            call("Bash", command=f"mkdir in{number} && cd in{number}"),
            f"Finished {number}.",
        ]

    user.script({f"Task {number}.": work(number) for number in range(turns)})
    for number in range(turns):
        assert f"Finished {number}." in user.say(f"Task {number}.", again=number > 0)

    runs = threaded_sim.inferences if channel == "inference" else threaded_sim.runs
    assert len(runs) == turns
    last = runs[-1].prompts[-1]
    assert [result.is_error for result in last.results] == [True, False, False]
    assert last.text.count("Task 0.") == 1
    if channel != "inference":  # That channel has no conversations: it sends the history with every call.
        assert user.paths_taken() == ["start", *["continue"] * (turns - 1)]
        assert len({run.conversation_id for run in runs}) == 1
        assert not last.native_tools
