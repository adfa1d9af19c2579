"""`ask(workspace=...)`: a folder's tools in one argument."""

import anyio
import pytest

from cursord.client import Client
from cursord.client.aio import AsyncClient
from cursord.sim import Mcp, Read, Write
from cursord.toolbox import Toolbox


def weather():
    return "rain"


def ask_blocking(stage, **arguments):
    return stage.client.ask("go", **arguments).wait()


def ask_async(_, **arguments):
    async def main():
        async with AsyncClient().ask("go", **arguments) as turn:
            return await turn.wait()

    return anyio.run(main)


@pytest.mark.parametrize(("ask", "yes"), [(ask_blocking, False), (ask_blocking, True), (ask_async, True)])
def test_the_model_has_the_folder_and_the_functions_under_the_usual_permissions(stage, monkeypatch, ask, yes):
    (stage.workspace / "a").write_text("content")
    stage.sim.script([Read("a"), Mcp("weather"), Write("b", "new"), "Done."])
    monkeypatch.chdir(stage.workspace)
    with Toolbox(".", yes=yes) as toolbox:
        assert ask(stage, workspace=toolbox, tools=[weather]) == "Done."
    read, function, _ = stage.sim.runs[0].prompt.results
    assert "content" in read.text and function.text == "rain"
    assert (stage.workspace / "b").exists() == yes


def test_a_path_in_place_of_a_toolbox_is_refused_with_what_to_pass():
    with pytest.raises(TypeError, match=r"Toolbox\(path\)"):
        Client(autostart=False).ask("Hello?", workspace=".")
