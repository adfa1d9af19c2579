"""`cursord service install|uninstall`."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path

from cursord.api import paths
from cursord.api.arguments import Parser
from cursord.api.errors import Code, CursordError
from cursord.api.exits import Exit
from cursord.api.supervisors import installed_supervisor, local_supervisor
from cursord.cli.lifecycle import stop_daemon
from cursord.cli.service_variables import ServiceVariables
from cursord.cli.terminal import agrees, tell
from cursord.cli.units import render
from cursord.config import load_config


def service(argv: list[str]) -> int:
    description = "Have systemd or launchd run the daemon: from login on, and again after a failure."
    parser = Parser("cursord service", description=description)
    parser.add_argument("action", choices=["install", "uninstall"])
    with file_errors_explained():
        if parser.parse_args(argv).action == "install":
            _move_variables()
            install_service()
        elif not remove_service():
            tell("No service is installed.")
    return Exit.OK


def _move_variables() -> None:
    """A secret is stored only if somebody is there to agree."""
    variables = ServiceVariables()
    variables.describe_settings()
    if obstacle := variables.obstacle():
        tell(f"The service will not inherit everything. {obstacle}", "yellow")
    elif variables.credential_variable and sys.stdin.isatty():
        variables.describe_credential()
        if agrees("Store it?"):
            variables.store_credential()
    elif name := variables.credential_variable:
        tell(f"The service will not inherit {name}. Unset it and run `cursord login`, which stores one.", "yellow")
    variables.store_settings()


def remove_service() -> bool:
    supervisor = local_supervisor()
    Path(paths.service_link()).unlink(missing_ok=True)
    if not (files := [file for file in supervisor.files if file.exists()]):
        return False
    try:
        supervisor.disable()
    except CursordError:
        tell(f"{supervisor.name} did not confirm that the service has stopped. `cursord stop` makes sure.")
    for file in files:
        file.unlink()
        tell(f"Removed {file}")
    with contextlib.suppress(CursordError):  # As above, and the files are gone.
        supervisor.reload()
    return True


def service_is_for_this_home() -> bool:
    """Without the link, an installation that the supervisor never took up is known by its files."""
    if installed_supervisor():
        return True
    supervisor = local_supervisor()
    if not all(file.exists() for file in supervisor.files):
        return False
    return all(file.read_bytes() == text for file, text in render(supervisor).items())


@contextlib.contextmanager
def file_errors_explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"Cannot change {error.filename}: {error.strerror}. Check its permissions, then try again."
        raise CursordError(Code.STORAGE, message) from None


def install_service() -> None:
    """A service that does not come up is taken out again, so that commands go back to starting the daemon."""
    supervisor = local_supervisor()
    link = Path(paths.service_link())
    load_config()  # A typo must not cost the daemon that is running.
    for file, text in render(supervisor).items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text)
        tell(f"Wrote {file}")
    try:
        supervisor.reload()
        link.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(supervisor.files[0])  # From here on, clients leave starting the daemon to the supervisor.
        stop_daemon()
        supervisor.enable()
    except CursordError:
        remove_service()
        raise
    tell(f"{supervisor.name} now runs the daemon.")
