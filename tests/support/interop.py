"""Third-party programs: where they are, and how to run them with no way out of the machine."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(os.environ.get("CURSORD_INTEROP_DIR", Path.home() / ".cache/cursord-interop"))
MODULES = ROOT / "node_modules"
LOOPBACK_ONLY = ["unshare", "--map-root-user", "--net", "sh", "-ec", 'ip link set lo up; exec "$@"', "sh"]


def package(name):
    """The folder of an installed npm package, or a path inside it."""
    path = MODULES / name
    if not path.exists():
        pytest.fail(f"{path} is missing: run tests/interop/install")
    return path


def program(name):
    return package(f".bin/{name}")


def program_env(home, **variables):
    """An environment with the installed programs first on PATH, a scratch home, and nothing else of the user's."""
    path = os.pathsep.join([str(package(".bin")), str(Path(sys.executable).parent), os.environ["PATH"]])
    return {"PATH": path, "HOME": str(home), "NODE_PATH": str(MODULES), "LANG": "C.UTF-8"} | variables


def loopback_only(test):
    """Run a test, with its fixtures and children, in a network namespace that has only loopback.

    Put it above any other decorator. Outside such a namespace it starts one pytest inside a new one, for all the
    test's parameters.
    """
    if [name for _, name in socket.if_nameindex()] == ["lo"]:
        return pytest.mark.interop(test)

    def outside(request):
        inner = [sys.executable, "-m", "pytest", "-q", "-m", "interop", "-p", "no:cacheprovider", request.node.nodeid]
        if os.environ.get("CURSORD_INTEROP_INSIDE"):
            pytest.fail("the new network namespace has more than loopback")
        env = os.environ | {"CURSORD_INTEROP_INSIDE": "1", "CURSORD_INTEROP_DIR": str(ROOT)}
        done = subprocess.run(
            [*LOOPBACK_ONLY, *inner], cwd=request.config.rootpath, env=env, capture_output=True, text=True
        )
        if done.returncode:
            pytest.fail(done.stdout + done.stderr, pytrace=False)

    outside.pytestmark = [mark for mark in getattr(test, "pytestmark", []) if mark.name in ("skipif", "timeout")]
    return pytest.mark.interop(outside)
