"""Each way of installing gives a cursord that works away from the checkout."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = [pytest.mark.interop, pytest.mark.timeout(600)]

ROOT = Path(__file__).parents[2]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def sources(tmp_path_factory, original_environ):
    """The work tree as a git repository, an sdist built from that, and a wheel built from the sdist."""
    folder = tmp_path_factory.mktemp("sources")
    repository = folder / "repository"
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, repository / name)
    for command in (["init"], ["add", "."], ["commit", "-m", "Test"]):
        run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *command, cwd=repository)
    run(sys.executable, "-m", "venv", folder / "builder")
    run(folder / "builder/bin/pip", "install", "build", env=original_environ)
    run(folder / "builder/bin/python", "-m", "build", "--outdir", folder, repository, env=original_environ)
    (wheel,), (sdist,) = folder.glob("*.whl"), folder.glob("*.tar.gz")
    return {"wheel": wheel, "sdist": sdist, "git": f"git+{repository.as_uri()}"}


@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_the_demo_passes_in_a_clean_venv(sources, kind, tmp_path, original_environ):
    programs = tmp_path / "a venv" / "bin"
    run(sys.executable, "-m", "venv", programs.parent)
    run(programs / "python", "-m", "pip", "install", "--no-compile", sources[kind], env=original_environ)
    run(programs / "cursord", "demo", cwd=tmp_path)
    script = """if True:
        import cursord.control.grpc_server
        from cursord.api.supervisors import Launchd, Systemd
        from cursord.cli.units import render
        for supervisor in (Systemd(), Launchd()):
            print(render(supervisor)[supervisor.files[0]].decode())
    """
    assert run(programs / "python", "-c", script, cwd=tmp_path).count(str(programs / "python")) == 2
