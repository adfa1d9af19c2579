"""The benchmark is no test, but it must keep running."""

import subprocess
import sys

import pytest

from tests.benchmark import report
from tests.support.interop import ROOT


@pytest.mark.interop
def test_a_quick_run_drives_the_peer_and_every_interface(request, original_environ):
    command = [sys.executable, "-m", "tests.benchmark", "--quick", "--only", "interfaces"]
    env = original_environ | {"CURSORD_INTEROP_DIR": str(ROOT)}
    done = subprocess.run(command, env=env, cwd=request.config.rootpath, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for row in ("pi-ai by itself", "CLI", "JSON-RPC", "gRPC", "Python client", "ACP", "Messages", "Responses"):
        assert f"| {row} | " in done.stdout


def test_writing_replaces_the_tables_and_keeps_the_prose(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("Before.\n<!-- interfaces -->\nold\n<!-- end -->\nBetween.\n<!-- growth -->\nkept\n<!-- end -->\n")
    report.rewrite(page, {"interfaces": "new"})
    assert page.read_text() == (
        "Before.\n<!-- interfaces -->\nnew\n<!-- end -->\nBetween.\n<!-- growth -->\nkept\n<!-- end -->\n"
    )
