"""The processes of one measurement, and what the kernel says about them."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import tomlkit

from cursord.client import Client, DaemonUnavailable
from tests.support.interop import MODULES, program, program_env
from tests.support.sdk_channel import sdk_children, sdk_config

CURSORD = str(Path(sys.executable).with_name("cursord"))
HTTP_KEY = "key-for-the-benchmark"
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
REPOSITORY = Path(__file__).parents[2]


class Process(subprocess.Popen):
    def __exit__(self, *_):
        self.kill()
        self.wait()
        for pipe in filter(None, (self.stdin, self.stdout, self.stderr)):
            with contextlib.suppress(BrokenPipeError):
                pipe.close()

    @property
    def cpu(self):
        """Seconds, user and system, of all its threads. The clock's id is what clock_getcpuclockid returns."""
        return time.clock_gettime(~self.pid << 3 | 2)

    def memory(self, name="VmRSS"):
        return _counter(self.pid, "status", name) << 10

    def memory_with_children(self):
        return sum(_counter(pid, "status", "VmRSS") << 10 for pid in (self.pid, *sdk_children(self.pid)))

    @property
    def written(self):
        return _counter(self.pid, "io", "wchar")

    def tell(self, line):
        self.stdin.write(json.dumps(line).encode() + b"\n")
        self.stdin.flush()

    def hear(self):
        return json.loads(self.stdout.readline())


def _counter(pid, file, name):
    lines = Path(f"/proc/{pid}/{file}").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"{name}:"))


class Rig(contextlib.ExitStack):
    """A scratch folder and a server. Leaving the block ends every process that was started through it."""

    def __init__(self, quick, round_trip=0):
        super().__init__()
        self.quick = quick
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="cursord-bench-")))
        self.workspace = self.folder / "workspace"
        self.workspace.mkdir()
        self.server = self.start_module("server", self.folder, round_trip)
        self.urls = self.server.hear()
        self._shares = []
        for script in Path(__file__).parent.glob("*.mjs"):
            shutil.copy(script, self.folder)
        (self.folder / "node_modules").symlink_to(MODULES)

    def start(self, command, **options):
        return self.enter_context(Process(list(map(str, command)), **{"cwd": self.workspace, **PIPES, **options}))

    def start_module(self, name, *arguments):
        return self.start([sys.executable, "-m", f"tests.benchmark.{name}", *arguments], cwd=REPOSITORY)

    def start_pi_ai(self, *prompt):
        command = [program("bun").resolve(), "--no-install", self.folder / "pi_ai.mjs", self.urls["agent"], *prompt]
        return self.start(command, env=program_env(self.folder, NODE_EXTRA_CA_CERTS=self.urls["ca"]))

    def start_sdk(self, *prompt):
        variables = {"CURSOR_BACKEND_URL": self.urls["agent"], "CURSOR_API_KEY": self.urls["key"]}
        env = program_env(self.folder, NODE_EXTRA_CA_CERTS=self.urls["ca"], NODE_NO_WARNINGS="1", **variables)
        return self.start([program("node"), self.folder / "sdk.mjs", *prompt], env=env)

    def daemon(self, *, gateway=False, sdk=False, under=()):
        daemon = Daemon(self, gateway, sdk, under)
        self.callback(daemon.stop)
        daemon.start()
        return daemon

    def times(self, full):
        """How many samples to take."""
        return max(full // 5, 1) if self.quick else full

    @contextlib.contextmanager
    def measuring(self):
        """Notes how much of the block's time the server spent computing."""
        cpu, began = self.server.cpu, time.monotonic()
        yield
        self._shares.append((self.server.cpu - cpu) / (time.monotonic() - began))

    def take_shares(self):
        shares, self._shares = self._shares, []
        return shares


class Daemon:
    """`cursord serve` with no config file, or with only what `cursord setup sdk` writes.

    `under` is the start of a command line that runs it, such as a tracer's.
    """

    def __init__(self, rig, gateway, sdk, under):
        self.rig = rig
        self._under = under
        self.home = Path(tempfile.mkdtemp(dir=rig.folder))
        self.socket = str(self.home / "cursord.sock")
        self.client = Client(self.socket, autostart=False)
        self.env = program_env(
            rig.folder,
            CURSORD_HOME=str(self.home),
            SSL_CERT_FILE=rig.urls["ca"],
            PYTHONPATH=os.environ.get("PYTHONPATH", ""),
        )
        if sdk:
            self.configure(**sdk_config())
            self.env |= {"CURSOR_API_BASE_URL": rig.urls["agent"], "CURSOR_API_KEY": rig.urls["key"]}
        else:
            self.env |= {"CURSOR_API_BASE_URL": rig.urls["api"], "CURSOR_ACCESS_TOKEN": rig.urls["token"]}
        if gateway:
            self.env |= {"CURSORD_HTTP_PORT": "0", "CURSORD_HTTP_KEY": HTTP_KEY}

    def configure(self, **sections):
        (self.home / "config.toml").write_text(tomlkit.dumps(sections))

    def start(self):
        address, log = self.home / "ready", self.home / "stderr"
        address.unlink(missing_ok=True)
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notices, log.open("wb") as stderr:
            notices.bind(str(address))
            notices.settimeout(0.1)
            env = self.env | {"NOTIFY_SOCKET": str(address)}
            self.process = self.rig.start([*self._under, CURSORD, "serve"], env=env, stderr=stderr)
            while self.process.poll() is None:
                with contextlib.suppress(TimeoutError):
                    if notices.recv(64) == b"READY=1":
                        return
        raise RuntimeError(log.read_text())

    def stop(self):
        """Through the socket, since a client may have started the daemon that now listens there."""
        with contextlib.suppress(DaemonUnavailable):
            self.client.shutdown()
        self.process.wait()

    def command(self, *arguments, **options):
        return self.rig.start([CURSORD, *arguments], env=self.env, **options)

    def output(self, *arguments):
        """Runs a command with no terminal, to its end."""
        with self.command(*arguments, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
            output, complaints = process.communicate()
        assert process.returncode == 0, complaints
        return output
