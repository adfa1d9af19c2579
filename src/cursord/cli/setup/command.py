"""`cursord setup`."""

import argparse
import difflib
import sys

from cursord.api.credentials import credential_digest
from cursord.api.errors import Code, CursordError
from cursord.api.exits import Exit
from cursord.api.supervisors import installed_supervisor
from cursord.cli import setup_editors
from cursord.cli.login import offer_sign_in
from cursord.cli.service import service
from cursord.cli.setup import endpoint, installing, models
from cursord.cli.setup.changes import Change
from cursord.cli.setup.hosts import HOSTS, PROVIDER, Host, Offer
from cursord.cli.setup.key import read_key
from cursord.cli.terminal import safe, tell
from cursord.client import Client

SPELLINGS = {"oh-my-pi": "omp", "kilocode": "kilo", "nvim": "neovim"}


def setup(argv: list[str]) -> int:
    known = [*HOSTS, *setup_editors.EDITORS]
    parser = argparse.ArgumentParser(
        "cursord setup", description="Add Cursor's models to a coding agent or editor. Repeat it to refresh the models."
    )
    parser.add_argument("host", help=f"{', '.join(known)}; any other name gets the endpoint's URL and key")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--print", action="store_true", help="print the settings, and change nothing")
    action.add_argument("--remove", action="store_true", help="take cursord's settings out again")
    parser.add_argument("-y", "--yes", action="store_true", help="make the change, and ask nothing")
    arguments = parser.parse_args(argv)
    name = SPELLINGS.get(arguments.host.lower(), arguments.host.lower())
    asks = sys.stdin.isatty() and not arguments.yes
    if name in setup_editors.EDITORS:
        return setup_editors.setup_editor(name, print_only=arguments.print, remove=arguments.remove)
    if name not in HOSTS:
        if close := difflib.get_close_matches(name, known, n=1, cutoff=0.85):
            parser.error(f"did you mean {close[0]}? For any other client, use `cursord setup other`")
        if arguments.remove:
            parser.error(f"--remove is for {', '.join(known)}")
        _show_endpoint(print_only=arguments.print, asks=asks)
    elif arguments.print:
        _print(HOSTS[name])
    elif arguments.remove:
        _remove(HOSTS[name], asks)
    else:
        _add(HOSTS[name], asks)
    return Exit.OK


def remove_everywhere() -> list[str]:
    """Returns the files that were changed. One that cannot be is reported, and does not hold up the rest."""
    changed = []
    for host in HOSTS.values():
        try:
            plan = installing.removal(host)
            plan.apply()
            changed += [str(change.path) for change in plan.changes if change]
        except CursordError as error:
            tell(error.message, "yellow")
    return changed


def _add(host: Host, asks: bool) -> None:
    installing.check_readable(host)  # Before the user is put through a sign-in.
    url, own_config = endpoint.planned()
    offer = _offer(url, asks)
    plan = installing.installation(host, offer)
    _confirm([own_config, *plan.changes], asks)
    endpoint.switch_on(url, own_config)
    plan.apply()
    for warning in plan.warnings:
        tell(warning, "yellow")
    _offer_service(asks, needed=not host.starts_daemon)
    endpoint.check(url)
    count = len(offer.models)
    tell(f"{url} answers. Restart {host.title}, and choose one of the {count} models under {PROVIDER}.", "green")


def _remove(host: Host, asks: bool) -> None:
    plan = installing.removal(host)
    if not any(plan.changes):
        tell(f"{host.title} has no settings from cursord.")
    _confirm(plan.changes, asks)
    plan.apply()


def _print(host: Host) -> None:
    url, own_config = endpoint.planned()
    for path, text in installing.printed(host, _offer(url, asks=False)).items():
        tell(f"For {path}:", "bold")
        print(safe(text), end="", flush=True)
    if own_config:
        tell("The endpoint is not switched on yet. `cursord setup other` does that, and touches no host's files.")


def _show_endpoint(*, print_only: bool, asks: bool) -> None:
    url, own_config = endpoint.planned()
    if print_only and Client().get_status().get("httpUrl") != url:
        raise CursordError(Code.BAD_CONFIG, "The endpoint is off, so it has no key yet. Leave out --print.")
    if not print_only:
        _sign_in(asks)
        endpoint.switch_on(url, own_config)
        _offer_service(asks, needed=True)
        endpoint.check(url)
    print(f"OPENAI_BASE_URL={url}\nOPENAI_API_KEY={read_key()}")


def _offer(url: str, asks: bool) -> Offer:
    _sign_in(asks)
    listing = Client().list_models({"refresh": True, "credentialDigest": credential_digest()})
    if not listing.get("models"):
        raise CursordError(Code.BAD_CONFIG, "There are no models to add. Check `hidden_models` in config.toml.")
    return Offer(url, models.entries(listing))


def _sign_in(asks: bool) -> None:
    if asks and not Client().get_status().get("account", {}).get("source"):
        offer_sign_in()


def _offer_service(asks: bool, *, needed: bool) -> None:
    if installed_supervisor():
        return
    if asks and _agrees("Install the service, which runs the daemon from login on and keeps its port?"):
        try:
            service(["install"])
            return
        except CursordError as error:
            tell(error.message, "yellow")
    if needed:
        tell("After a reboot, start the daemon with `cursord restart`; or run `cursord service install` once.")


def _confirm(changes: list[Change], asks: bool) -> None:
    for change in changes:
        change.show()
    if asks and any(changes) and not _agrees("Make this change?"):
        raise CursordError(Code.ABORTED, "Nothing was changed.")


def _agrees(question: str) -> bool:
    print(f"{question} [Y/n] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    return bool(answer) and answer.strip().lower() in ("", "y", "yes")
