"""The files in systemd/ and launchd/, filled in for this installation."""

import os
import plistlib
import re
from pathlib import Path

import cursord
from cursord.api import paths
from cursord.api.errors import Code, CursordError
from cursord.api.supervisors import Supervisor, Systemd
from cursord.config import load_config
from cursord.net.certificates import CERTIFICATE_VARIABLES

# Not SSL_CERT_FILE, which has a place in config.toml.
CARRIED_OVER = (
    "CURSOR_API_BASE_URL",
    "CURSOR_CONFIG_DIR",
    "USERPROFILE",
    *sorted(CERTIFICATE_VARIABLES - {"SSL_CERT_FILE"}),
)


def render(supervisor: Supervisor) -> dict[Path, bytes]:
    command = paths.own_command("serve")  # Its Python, unresolved, is the venv's own and outlives an upgrade.
    settings = _settings()
    if not all(text.isprintable() for text in (*command, *settings.values(), paths.socket_path())):
        raise CursordError(Code.BAD_CONFIG, "A service file cannot hold a path with control characters. Rename it.")
    fill = _unit if isinstance(supervisor, Systemd) else _agent
    return {file: fill(_template(supervisor, file.name), command, settings) for file in supervisor.files}


def _settings() -> dict[str, str]:
    """What makes the service use the same home and the same upstream as this shell. Never a secret."""
    return paths.chosen_places() | {name: os.environ[name] for name in CARRIED_OVER if os.environ.get(name)}


def _template(supervisor: Supervisor, name: str) -> bytes:
    package = Path(cursord.__file__).parent
    shipped = package / "daemon" / "units"
    checkout = package.parents[1]
    return ((shipped if shipped.is_dir() else checkout) / supervisor.name / name).read_bytes()


def _unit(template: bytes, command: list[str], settings: dict[str, str]) -> bytes:
    assignments = [f"{name}={value}" for name, value in settings.items()]
    http = load_config().http
    # Held by systemd, the port cannot be taken by another user's program while the daemon is down.
    port = f"\nListenStream=127.0.0.1:{http.port}" if http and http.port else ""
    values = {
        "ListenStream": paths.socket_path() + port,
        "ExecStart": " ".join(map(_quoted, command)),
        "Environment": " ".join(map(_quoted, assignments)),
    }
    setting = re.compile(f"(?m)^({'|'.join(values)})=.*")
    return setting.sub(lambda line: f"{line[1]}={values[line[1]].replace('%', '%%')}", template.decode()).encode()


def _quoted(word: str) -> str:
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _agent(template: bytes, command: list[str], settings: dict[str, str]) -> bytes:
    own = {"ProgramArguments": command, "EnvironmentVariables": settings, "StandardErrorPath": paths.log_file()}
    return plistlib.dumps(plistlib.loads(template) | own)
