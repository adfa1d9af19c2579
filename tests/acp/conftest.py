import pytest
import trio

from tests.acp.editor import ALL, Editor, check_against_schema


@pytest.fixture
def work(tmp_path):
    (tmp_path / "work").mkdir()
    return (tmp_path / "work").resolve()


@pytest.fixture(params=["plain", pytest.param("schema", marks=pytest.mark.interop)])
async def start_editor(request, nursery, work, monkeypatch):
    """Every test runs again in the interop group, which has the official schema to hold our messages to."""
    monkeypatch.setenv("CURSORD_NO_START", "1")  # An agent may outlive the test's daemon by a moment.
    started = []

    async def start(capabilities=ALL, *, kind=Editor, name="scripted", command=None):
        editor = kind(nursery, work, command)
        started.append(editor)
        hello = {"clientCapabilities": capabilities, "clientInfo": {"name": name, "version": "1"}}
        editor.hello = await editor.call("initialize", protocolVersion=1, **hello)
        return editor

    yield start
    with trio.CancelScope(shield=True):
        for editor in started:
            await editor.quit()
    for editor in started if request.param == "schema" else []:
        check_against_schema(editor.received, editor.traffic)


@pytest.fixture
async def editor(daemon, start_editor):
    """With a new session."""
    editor = await start_editor()
    editor.opened = await editor.open()
    return editor
