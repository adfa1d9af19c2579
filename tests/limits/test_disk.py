"""A real daemon whose state folder is full, read-only or damaged."""

import contextlib
import subprocess
from pathlib import Path

import pytest

from cursord.sim import Say
from tests.support import daemon as support
from tests.support.daemon import DaemonProcess
from tests.support.rpc import RpcError
from tests.support.sim import sim_env
from tests.support.turns import completed, failure


class Disk:
    """A small tmpfs over the home folder, seen only by commands that are run through `enter`."""

    def __init__(self, holder, home):
        self.enter = ["nsenter", f"--target={holder}", "--user", "--mount", "--preserve-credentials"]
        self._home = home
        self._filler = Path(f"/proc/{holder}/root{home}/filler")

    def fill(self):
        with pytest.raises(OSError, match="No space"), self._filler.open("ab", buffering=0) as filler:
            while True:
                filler.write(bytes(1 << 20))

    def clear(self):
        self._filler.unlink()

    def make_read_only(self):
        subprocess.run([*self.enter, "mount", "-o", "remount,bind,ro", self._home], check=True)


@pytest.fixture
def disk(home, monkeypatch):
    home.mkdir()
    script = 'mount -t tmpfs -o size=96m,mode=700 tmpfs "$0" && echo mounted && read -r _'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, home]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"mounted\n"
        disk = Disk(holder.pid, home)
        monkeypatch.setattr(support, "CURSORD", [*disk.enter, *support.CURSORD])
        monkeypatch.setenv("CURSORD_SOCKET", str(home.parent / "socket"))
        yield disk


@pytest.mark.interop
async def test_a_disk_that_fills_in_mid_turn_fails_it_clearly_and_loses_nothing(sim, disk, spawn_daemon):
    sim.script("Noted.", [Say(["word " * 1000] * 2)], "Fine again.")
    sim.before_frame = lambda run, frame: disk.fill() if run.text == "Two." and frame.kind == "text_delta" else None
    daemon = await spawn_daemon(sim_env(sim))
    client = await daemon.connect()
    await client.turn("One.")
    events = await client.turn("Two.")
    assert failure(events) == "STORAGE" and "free space" in events[-1]["turnEnded"]["error"]["message"]
    disk.clear()
    completed(await (await daemon.connect()).turn("Three."))
    assert "Noted." in sim.runs[-1].prompt.text


@pytest.mark.interop
@pytest.mark.parametrize("ending", ["none", "stop", "kill"])
async def test_on_a_full_disk_it_starts_and_deleting_a_session_makes_room(sim, disk, spawn_daemon, ending):
    sim.script("Fine.", when={"Flood.": [Say(["word " * 100_000] * 10, gap=0.01)]})
    daemon = await spawn_daemon(sim_env(sim))
    await (await daemon.connect()).turn("Flood.", session="large")
    if ending == "stop":
        await daemon.stop()
    elif ending == "kill":
        daemon.kill()
    disk.fill()
    if ending != "none":
        await daemon.start()
    await daemon.call("DeleteSession", session="large")
    assert completed(await (await daemon.connect()).turn("Go.")) == "Fine."


@pytest.mark.interop
@pytest.mark.parametrize("command", [["serve"], ["run", "Go."], ["sessions"]])
async def test_a_read_only_state_folder_is_explained_in_one_line(sim, home, disk, command):
    with DaemonProcess(home, sim_env(sim)) as daemon:
        await (await daemon.start()).stop()
        disk.make_read_only()
        done = await daemon.run(*command)
    assert done.returncode and done.stderr.count("\n") == 1
    assert "Read-only file system" in done.stderr and "CURSORD_HOME" in done.stderr


@pytest.mark.parametrize("name", ["journal", "blobs"])
@pytest.mark.parametrize("spared", [0, 4096], ids=["all", "past the first page"])
async def test_a_damaged_file_is_set_aside_and_doctor_says_where(sim, home, daemon, name, spared):
    sim.script("Fine.")
    await (await daemon.connect()).turn("One.")
    await daemon.stop()
    sound = (path := home / f"{name}.db").read_bytes()
    path.write_bytes(damaged := sound[:spared].ljust(len(sound), b"\xa5"))
    await daemon.start()
    if not list(home.glob("*.damaged-*")):  # Only use finds this damage.
        with contextlib.suppress(RpcError):
            await (await daemon.connect()).turn("Two.")
        await daemon.restart()
    assert completed(await (await daemon.connect()).turn("Three.")) == "Fine."
    assert ("One." in sim.runs[-1].prompt.text) == (name == "blobs")
    aside = min(home.glob(f"{name}.damaged-*"))
    assert aside.read_bytes().count(b"\xa5" * 4096) >= damaged.count(b"\xa5" * 4096) - 2
    assert str(aside) in (await daemon.run("doctor")).stdout
