"""The client version and the device checksum."""

import os

import pytest

from cursord.api.errors import CursordError
from cursord.transport import device
from cursord.transport.version import BUILT_IN
from tests.transport.peer import CALLER, connect, settle

IDS = (
    "3eb1bd439947eb762998e566ccc2e099c791118b2f40579cc4f7da2b5061b7f9/"
    "625906b8b5e81898eb3bb50a737295dab995737f478b19c32591047ec61a9433"
)


@pytest.mark.parametrize(
    ("milliseconds", "prefix"),
    [
        (0, "paaoq6+0"),
        (1700000000000, "Vfb45Bi9"),
        (1790000000000, "9cbI1oq/"),
        (1790000999999, "9cbI1oq/"),
        (1790001000000, "9cXH35On"),
    ],
)
def test_checksum_vectors(milliseconds, prefix):
    ids = device.derive_ids("0123456789ABCDEF0123456789abcdef\n", ["00:00:00:00:00:00", "02:00:5E:10:00:01", "aa"])
    assert device.checksum(ids, milliseconds / 1000) == prefix + IDS


def test_no_device_id_is_made_up():
    assert device.derive_ids("", ["02:00:5e:10:00:01"]) == ""


async def test_the_checksum_uses_the_stored_ids(peer, tmp_path):
    (tmp_path / "device-ids").write_text(IDS)
    async with connect(peer.url, tmp_path, checksum=True) as client:
        await client.run()
    assert peer.runs[0].headers["x-cursor-checksum"][8:] == IDS


def publish(peer, build):
    script = f'URL="https://downloads.cursor.com/lab/{build}/$OS/agent.tar.gz"'.encode()
    peer.replies["install"] = lambda request: (200, script)


def discovering(peer, home, **environ):
    return connect(peer.url, home / "cache", {"CURSOR_CLIENT_VERSION": "", "HOME": str(home), **environ})


async def reported(peer, client):
    await client.network.call("Service/GetServerConfig", {}, CALLER)
    return peer.calls("GetServerConfig")[-1].headers["x-cursor-client-version"]


async def test_the_installed_cli_comes_before_the_installer(peer, tmp_path):
    versions = tmp_path / ".local/share/cursor-agent/versions"
    for build in ("2026.07.09-a3815c0", "2026.08.01-abc", "scratch"):
        (versions / build).mkdir(parents=True)
    async with discovering(peer, tmp_path) as client:
        assert await reported(peer, client) == "cli-2026.08.01-abc"
    program = versions / "2026.07.09-a3815c0/cursor-agent"
    program.touch(0o755)
    (tmp_path / "agent").symlink_to(program)
    async with discovering(peer, tmp_path, PATH=str(tmp_path)) as client:
        assert await reported(peer, client) == "cli-2026.07.09-a3815c0"
        assert not peer.calls("install")
        publish(peer, "2026.10.01-new")
        assert await client.network.rediscover_client_version()
        assert await reported(peer, client) == "cli-2026.10.01-new"


async def test_the_installers_version_is_cached_and_a_stale_one_is_used_meanwhile(peer, tmp_path):
    publish(peer, "2026.09.23-86fc751")
    for _ in range(2):
        async with discovering(peer, tmp_path) as client:
            assert await reported(peer, client) == "cli-2026.09.23-86fc751"
    [request] = peer.calls("install")
    assert "authorization" not in request.headers
    os.utime(tmp_path / "cache/client-version", (0, 0))
    publish(peer, "2026.10.01-new")
    async with discovering(peer, tmp_path) as client:
        assert await reported(peer, client) == "cli-2026.09.23-86fc751"
        await settle()
        assert await reported(peer, client) == "cli-2026.10.01-new"


async def test_with_nothing_to_discover_the_constant_is_used(peer, tmp_path):
    async with discovering(peer, tmp_path) as client:
        assert [await reported(peer, client) for _ in range(2)] == [BUILT_IN.value] * 2
        assert len(peer.calls("install")) == 1
        assert not await client.network.rediscover_client_version()


async def test_the_users_version_is_checked_and_never_replaced(peer, tmp_path):
    publish(peer, "2026.10.01-new")
    async with connect(peer.url, tmp_path) as client:
        assert not await client.network.rediscover_client_version()
    with pytest.raises(CursordError, match="CURSOR_CLIENT_VERSION must look like"):
        async with discovering(peer, tmp_path, CURSOR_CLIENT_VERSION="3.0"):
            pass
