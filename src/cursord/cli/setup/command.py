"""`cursord setup`."""

import difflib
import sys
from typing import NamedTuple

from cursord.api import sdk
from cursord.api.arguments import Parser
from cursord.api.errors import Code, CursordError
from cursord.api.exits import Exit
from cursord.api.supervisors import installed_supervisor, local_supervisor
from cursord.api.text import safe
from cursord.cli.key import key_for
from cursord.cli.login import parse_without_echo
from cursord.cli.service import file_errors_explained, install_service, service_is_for_this_home
from cursord.cli.service_variables import ServiceVariables
from cursord.cli.settings_files import SettingsChange
from cursord.cli.setup import editors, endpoint, installing
from cursord.cli.setup.channel import offer_sign_in, remove_sdk, setup_sdk
from cursord.cli.setup.hosts import HOSTS, PROVIDER, SPELLINGS, HostSetup
from cursord.cli.terminal import agrees, tell
from cursord.client import Client

OTHER = "other"
EDITOR_SPELLINGS = {"nvim": "neovim"}
OWN_PERMISSIONS = (
    "Tools run in {host}, and its own permissions apply: .cursorignore and the deny lists of cursord, Cursor and "
    "Claude Code do not."
)


class Consent(NamedTuple):
    """Whether setup asks before each change, and whether it may install the service."""

    asks: bool
    to_service: bool


def setup(argv: list[str]) -> int:
    known = [*HOSTS, *editors.EDITORS]
    parser = Parser(
        "cursord setup", description="Add Cursor's models to a coding agent or editor. Repeat it to refresh the models."
    )
    parser.add_argument(
        "host",
        help=f"{', '.join(known)}; `{OTHER}` prints the endpoint's URL and key. "
        "`sdk` instead installs Cursor's SDK, signs in, and makes it the default channel",
    )
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--print", action="store_true", help="print the settings, and change nothing")
    action.add_argument("--remove", action="store_true", help="take cursord's settings out again")
    action.add_argument("--api-key", action="store_true", help="for sdk: read an API key from standard input")
    parser.add_argument("-y", "--yes", action="store_true", help="make the change, and ask nothing")
    parser.add_argument("--no-service", action="store_true", help="at a terminal, do not install the service")
    arguments = parse_without_echo(parser, argv)
    name = (SPELLINGS | EDITOR_SPELLINGS).get(arguments.host.lower(), arguments.host.lower())
    at_terminal = sys.stdin.isatty()
    consent = Consent(asks=at_terminal and not arguments.yes, to_service=at_terminal and not arguments.no_service)
    if arguments.api_key and name != sdk.CHANNEL:
        parser.error("--api-key is for `cursord setup sdk`")
    if name == sdk.CHANNEL:
        if arguments.print:
            parser.error("--print is for hosts")
        if arguments.remove:
            remove_sdk(asks=consent.asks)
        else:
            setup_sdk(asks=consent.asks, with_api_key=arguments.api_key)
        return Exit.OK
    if name in editors.EDITORS:
        return editors.setup_editor(name, print_only=arguments.print, remove=arguments.remove)
    if name == "claude":
        parser.error("Claude Code has room for one provider, which would take every chat. Use `cursord launch claude`")
    if name not in (*HOSTS, OTHER):
        guess = "".join(f"did you mean {each}? " for each in difflib.get_close_matches(name, known, n=1, cutoff=0.85))
        advice = f"For any other client, `cursord setup {OTHER}` prints a URL and a key"
        parser.error(f"that host is not supported; {guess}setup knows {', '.join(known)}. {advice}")
    if name == OTHER:
        if arguments.remove:
            parser.error(f"--remove is for {', '.join(known)}")
        _show_endpoint(consent, print_only=arguments.print)
    elif arguments.print:
        _print(HOSTS[name])
    elif arguments.remove:
        _remove(HOSTS[name], consent.asks)
    else:
        _add(HOSTS[name], consent)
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


def _add(host: HostSetup, consent: Consent) -> None:
    installing.check_readable(host)  # Before the user is put through a sign-in.
    _sign_in(consent.asks)  # It can change config.toml, so it comes before the plan for that file.
    url, own_config = endpoint.planned()
    offer = endpoint.offer(url, refresh=True)
    plan = installing.installation(host, offer)
    _confirm([own_config, *plan.changes], consent.asks)
    endpoint.switch_on(url, own_config)
    plan.apply()
    for warning in plan.warnings:
        tell(warning, "yellow")
    _offer_service(consent, needed=not host.starts_daemon)
    endpoint.check(url)
    tell(OWN_PERMISSIONS.format(host=host.title))
    how_to_use = host.how_to_use.format(title=host.title, count=len(offer.models), provider=PROVIDER)
    tell(f"{url} answers. {how_to_use}", "green")


def _remove(host: HostSetup, asks: bool) -> None:
    plan = installing.removal(host)
    if not any(plan.changes):
        tell(f"{host.title} has no settings from cursord.")
    _confirm(plan.changes, asks)
    plan.apply()


def _print(host: HostSetup) -> None:
    url, own_config = endpoint.planned()
    tell(OWN_PERMISSIONS.format(host=host.title))
    for path, text in installing.printed(host, endpoint.offer(url, refresh=True)).items():
        tell(f"For {path}:", "bold")
        print(safe(text), end="", flush=True)
    if own_config:
        tell("The endpoint is not switched on yet. `cursord setup other` does that, and touches no host's files.")


def _show_endpoint(consent: Consent, *, print_only: bool) -> None:
    _sign_in(consent.asks and not print_only)
    url, own_config = endpoint.planned()
    if print_only and Client().get_status().get("httpUrl") != url:
        raise CursordError(Code.BAD_CONFIG, "The endpoint is off, so it has no key yet. Leave out --print.")
    if not print_only:
        endpoint.switch_on(url, own_config)
        _offer_service(consent, needed=True)
        endpoint.check(url)
    tell(OWN_PERMISSIONS.format(host="the client"))
    tell(f"An Anthropic client takes the same key, and the base URL {url.removesuffix('/v1')}")
    print(f"OPENAI_BASE_URL={url}\nOPENAI_API_KEY={key_for(url)}")


def _sign_in(asks: bool) -> None:
    if asks and not Client().get_status().get("account", {}).get("source"):
        offer_sign_in()


def _offer_service(consent: Consent, *, needed: bool) -> None:
    """Without the service, another program can take the port after a reboot, and be sent a host's key and prompts."""
    if installed_supervisor():
        return
    try:
        if consent.to_service and _install_service(consent.asks):
            return
    except CursordError as error:
        tell(f"The service was not installed. {error.message}", "yellow")
    if needed:
        tell("After a reboot, run `cursord restart` before the host; or run `cursord service install` once.", "yellow")


def _install_service(asks: bool) -> bool:
    if local_supervisor().files[0].exists() and not service_is_for_this_home():
        raise CursordError(Code.ALREADY_EXISTS, "The one that is there runs another CURSORD_HOME or installation.")
    local_supervisor().reload()  # Nothing is stored for a service that cannot be had.
    variables = ServiceVariables()
    if obstacle := variables.obstacle():
        raise CursordError(Code.BAD_CONFIG, obstacle)
    variables.describe_credential()
    variables.describe_settings()
    if asks and not agrees("Install the service, which runs the daemon from login on and keeps its port?"):
        return False
    with file_errors_explained():
        variables.store_credential()
        variables.store_settings()
        install_service()
    return True


def _confirm(changes: list[SettingsChange], asks: bool) -> None:
    for change in changes:
        change.show(sys.stdout)
    if asks and any(changes) and not agrees("Make this change?"):
        raise CursordError(Code.ABORTED, "Nothing was changed.")
