"""The neutral tools as the SDK and inference channels offer them."""

import pytest

from cursord.channels.setup import Setup
from cursord.channels.tools import functions
from cursord.channels.tools.context import ToolContext

CONTEXT = ToolContext.of(Setup(cwd="/src", capabilities=frozenset({"shell", "background"})), "agent")


def time_out(**arguments):
    """The limit that the client is given for a command, and what the model is told when it passes."""
    steps = functions.call(CONTEXT, "shell", {"command": "make test", **arguments})
    request = next(steps)
    steps.send({"text": "compiling", "shell": {"timedOut": True}})
    with pytest.raises(StopIteration) as end:
        while True:
            steps.send(None)
    return request.arguments["timeoutMs"], end.value.value["text"]


@pytest.mark.parametrize(("arguments", "seconds"), [({}, 120), ({"timeoutMs": 0}, 120), ({"timeoutMs": 5000}, 5)])
def test_a_command_has_time_for_a_build_and_a_timeout_says_how_to_get_more(arguments, seconds):
    limit, told = time_out(**arguments)

    assert limit == seconds * 1000
    assert f"timed out after {seconds} s" in told
    assert "Ask for a longer wait" in told


def test_the_model_is_told_of_the_limit_beforehand():
    (shell,) = functions.definitions(CONTEXT)
    assert "`timeoutMs`, by default 120000" in shell.description
