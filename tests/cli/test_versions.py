"""A command that meets a daemon of another version, as it does just after an upgrade."""

import pytest

import cursord


@pytest.mark.parametrize(("version", "is_advised"), [("0.0.1", True), (cursord.__version__, False)])
async def test_a_refused_request_says_to_restart_a_daemon_of_another_version(
    start_daemon, monkeypatch, version, is_advised
):
    monkeypatch.setattr(cursord, "__version__", version)
    daemon = await start_daemon()
    done = await daemon.run("run", "--no-tools", "--session", "x" * 201, "Hello.")
    assert done.returncode == 2
    assert "200 printable characters" in done.stderr
    assert ("run `cursord restart`" in done.stderr) == is_advised
