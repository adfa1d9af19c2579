"""docs/guides/remote.md, with the real ssh and sshd joined by a pipe, and a workspace that only the client can see."""

import contextlib
import getpass
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cursord.api.exits import Exit
from cursord.sim import Edit, Read, Shell
from tests.support.terminal import PATIENCE

TUNNEL, RUN = re.findall(r"```sh\n(.*?)```", (Path(__file__).parents[2] / "docs/guides/remote.md").read_text(), re.S)
DOCUMENTED_SOCKET = "/home/me/.local/state/cursord/cursord.sock"


def test_with_the_tunnel_down_no_daemon_is_started(stage, home, monkeypatch):
    monkeypatch.setenv("CURSORD_SOCKET", str(home.parent / "tunnel"))
    done = stage.run("run", "hello")
    assert done.returncode == Exit.DAEMON and "No daemon listens" in done.stderr
    assert not home.exists()


@contextlib.contextmanager
def ssh_config(folder):
    key, config = folder / "key", folder / "ssh_config"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    sshd = shutil.which("sshd", path="/usr/sbin:/usr/local/sbin")
    assert sshd, "install openssh-server"
    config.write_text(
        f"ProxyCommand {sshd} -i -f /dev/null -h {key} -o AuthorizedKeysFile={key}.pub -o StrictModes=no\n"
        f"User {getpass.getuser()}\nIdentityFile {key}\nIdentitiesOnly yes\nBatchMode yes\n"
        "StrictHostKeyChecking no\nUserKnownHostsFile /dev/null\n"
        f"ControlMaster auto\nControlPath {folder}/control\n"
    )
    try:
        yield config
    finally:
        subprocess.run(["ssh", "-F", config, "-O", "exit", "home"], capture_output=True)


@pytest.mark.interop
def test_a_turn_works_in_a_workspace_that_the_daemon_cannot_see(stage, home):
    stage.sim.script([Read("notes"), Edit("notes", "old", "new"), Shell("cat notes"), "It says {result}"])
    with ssh_config(home.parent) as config:
        # ssh expands ~ from the password file, not from HOME.
        tunnel = TUNNEL.replace(DOCUMENTED_SOCKET, stage.daemon.socket).replace("~", "$HOME")
        script = f'ssh() {{ command ssh -F {config} "$@"; }}\n{tunnel}'
        subprocess.run(["sh", "-ec", script], check=True, timeout=PATIENCE)
        workspace = shlex.quote(str(stage.workspace))
        script = (
            f"mount -t tmpfs none {workspace}; cd {workspace}; echo 'old text' > notes\n"
            f'cursord() {{ "{sys.executable}" -m cursord "$@"; }}\n{RUN}'
        )
        private = ["unshare", "--map-root-user", "--mount", "bash", "-ec", script]
        done = subprocess.run(private, input="", capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stderr
    assert "new text" in done.stdout
    assert list(stage.workspace.iterdir()) == []
