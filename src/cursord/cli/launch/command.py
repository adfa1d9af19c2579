"""`cursord launch`."""

import argparse
import contextlib
import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, urlsplit

from cursord.api import paths, picker
from cursord.api.arguments import Parser, options_end
from cursord.api.errors import Code, CursordError
from cursord.cli.key import key_for
from cursord.cli.launch import process, saved_model
from cursord.cli.launch.hosts import INVOCATIONS
from cursord.cli.launch.invocation import LaunchRequest
from cursord.cli.launch.watchdog import DaemonWatchdog
from cursord.cli.options import find_session
from cursord.cli.run import sign_in_if_needed
from cursord.cli.setup import endpoint, installing
from cursord.cli.setup.command import OWN_PERMISSIONS
from cursord.cli.setup.hosts import HOSTS, SESSION_VARIABLE, SPELLINGS, EndpointInfo, HostSetup
from cursord.cli.terminal import agrees, tell
from cursord.client import Client
from cursord.toolbox.locks import locked

NOT_FOUND = 127  # As a shell reports a missing command.
PORT_VARIABLE = "CURSORD_HTTP_PORT"


def launch(argv: list[str]) -> int:
    end = options_end(argv)
    args = _parse(argv[:end])
    program = shutil.which(args.host)
    if not program:
        tell(f"cursord: `{args.host}` is not on your PATH. Install it, or add its folder to PATH.")
        return NOT_FOUND
    saved_model.take_back_all()
    request = _connect(args, program, argv[end + 1 :])
    with INVOCATIONS[args.host](request) as invocation, contextlib.closing(DaemonWatchdog()) as watchdog:

        def tick() -> None:
            invocation.tick()
            watchdog.check()

        status = process.run([program, *invocation.arguments], _environment() | invocation.variables, tick)
    if invocation.farewell and not status and sys.stdout.isatty():
        tell(invocation.farewell, "dim")
    return process.exit_as(status)


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = Parser(
        "cursord launch",
        usage="%(prog)s HOST [--model M] [--session NAME] [--yes] [-- ARGUMENTS]",
        description="Run a coding agent from PATH on Cursor's models, with ARGUMENTS, and exit as it does.",
        allow_abbrev=False,
    )
    parser.add_argument(
        "host",
        metavar="HOST",
        type=lambda name: SPELLINGS.get(name.lower(), name.lower()),
        choices=INVOCATIONS,
        help=", ".join(INVOCATIONS),
    )
    parser.add_argument("-m", "--model", metavar="M", help="a name from `cursord models`, with suffixes such as @high")
    parser.add_argument("-s", "--session", metavar="NAME", help="start the first chat from this session's history")
    parser.add_argument("-y", "--yes", action="store_true", help="make or refresh the host's entry without asking")
    args, others = parser.parse_known_args(argv)
    if others:  # They are not repeated, for one may be a key.
        parser.error(f"the host's own arguments go after --, as in `cursord launch {args.host} -- --help`")
    return args


def _connect(args: argparse.Namespace, program: str, arguments: list[str]) -> LaunchRequest:
    """Check all that was asked for, and only then switch the endpoint on and see to the host's entry."""
    host = HOSTS.get(args.host)
    at_terminal = sys.stdin.isatty() and sys.stderr.isatty()
    with _one_at_a_time():
        client = Client()
        if at_terminal:
            sign_in_if_needed(client, None)
        session = find_session(client, args.session) if args.session else {}
        if args.session is not None and not session:
            raise CursordError(Code.NOT_FOUND, f"There is no session {args.session!r}. `cursord sessions` lists them.")
        _keep_chosen_port(client)
        url, own_config = endpoint.planned()
        offer = endpoint.offer(url, refresh=False)
        chosen = args.model or session.get("model")
        model_id = chosen or offer.default_model
        model = picker.entry_for(model_id, client.list_models({"model": model_id}))
        plan = _agreed_entry(host, offer, asks=at_terminal and not args.yes) if host else None
        endpoint.switch_on(url, own_config)
        key_for(url)  # It fails unless the daemon itself holds the port.
        if plan:
            plan.apply()
    header = f"{quote(session['session'], safe='')}; launch={secrets.token_hex(8)}" if session else ""
    return LaunchRequest(program, arguments, offer, model, is_default_model=not chosen, session_header=header)


@contextlib.contextmanager
def _one_at_a_time() -> Iterator[None]:
    """Two first launches would both edit the same files, and each restart the daemon under the other."""
    path = Path(paths.state_dir(), "launch.lock")
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)
    with locked(path, wait=False) as is_free:
        if not is_free:
            tell("Waiting for another `cursord launch` to start its host.", "dim")
    with locked(path):
        yield


def _keep_chosen_port(client: Client) -> None:
    """Port 0 lets the daemon take any. The host must find the same one after a restart."""
    if os.environ.get(PORT_VARIABLE) == "0" and (served := client.get_status().get("httpUrl")):
        os.environ[PORT_VARIABLE] = str(urlsplit(served).port)


def _agreed_entry(host: HostSetup, offer: EndpointInfo, *, asks: bool) -> installing.Plan | None:
    """None if the entry is to stay as it is. Standard output is the host's alone."""
    plan = installing.installation(host, offer)
    if not any(plan.changes):
        return None
    is_usable = any(offer.url in change.before for change in plan.changes)
    if asks and not host.has_own_file:
        for change in plan.changes:
            change.show(sys.stderr)
        if not agrees(f"{'Refresh' if is_usable else 'Add'} cursord's entry in the settings of {host.title}?"):
            if is_usable:
                return None
            raise CursordError(Code.ABORTED, f"Nothing was changed. {host.title} cannot reach cursord without it.")
    if not is_usable:
        tell(OWN_PERMISSIONS.format(host=host.title))
    for warning in plan.warnings:
        tell(warning, "yellow")
    return plan


def _environment() -> dict[str, str]:
    """Unless NO_PROXY forbids it, hosts send even a loopback request to a proxy, with the key and the prompt."""
    environ = dict(os.environ)
    environ.pop(SESSION_VARIABLE, None)  # An outer launch's.
    for name, other in (("NO_PROXY", "no_proxy"), ("no_proxy", "NO_PROXY")):
        exempt = os.environ.get(name) or os.environ.get(other, "")
        environ[name] = exempt if exempt == "*" else f"{exempt},127.0.0.1".removeprefix(",")
    return environ
