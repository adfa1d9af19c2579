"""`cursord mcp`: the MCP servers of this folder, their state, trusting a project's, and signing in."""

import argparse
import contextlib
import json
import sys
import threading
import webbrowser
from typing import TYPE_CHECKING, NamedTuple

from cursord.api.arguments import Parser
from cursord.api.errors import Code, CursordError
from cursord.api.exits import Exit
from cursord.api.paths import config_file
from cursord.cli import options
from cursord.cli.confirming import confirm
from cursord.cli.login import has_desktop
from cursord.cli.printing import Printer
from cursord.cli.terminal import one_line, print_json, tell
from cursord.client.inbox import refuse_in_tool
from cursord.config import load_config
from cursord.toolbox.failures import ToolError
from cursord.toolbox.mcp import records
from cursord.toolbox.mcp.definitions import Definition, Definitions, ServerFile

if TYPE_CHECKING:
    from cursord.toolbox.mcp.pool import ToolListing

FAILED_STATES = ("failed", "needs sign-in")


class Row(NamedTuple):
    name: str
    state: str
    source: str
    detail: str = ""
    tools: tuple[str, ...] = ()


def mcp(argv: list[str]) -> int:
    parser = Parser("cursord mcp", description="The MCP servers that the model has in this folder.")
    parser.add_argument("--json", action="store_true", help="print the list as JSON")
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    listing = actions.add_parser("list", help="start each server, and show its state (the default)")
    listing.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="print the list as JSON")
    actions.add_parser("trust", help="show the project's mcp.json, and let its servers start; needs a terminal")
    actions.add_parser("distrust", help="take that back, and stop asking for it")
    actions.add_parser("login", help="sign in to a server in the browser").add_argument("server", metavar="SERVER")
    actions.add_parser("logout", help="forget a server's sign-in").add_argument("server", metavar="SERVER")
    args = parser.parse_args(argv)
    cwd = options.workspace()
    definitions = Definitions(cwd, {})
    match args.action:
        case "trust":
            return _trust(_project_files(definitions), cwd)
        case "distrust":
            for file in _project_files(definitions):
                records.set_trusted(file.path, file.text, trusted=False)
                tell(one_line(f"The servers in {file.path} will not start."))
            return Exit.OK
        case "login" | "logout":
            return _change_sign_in(_remote(definitions, args.server), signs_in=args.action == "login")
    return _list(definitions, as_json=args.json)


def _list(definitions: Definitions, *, as_json: bool) -> int:
    listings = _listings(definitions.usable())
    rows = [_row(definition, listings.get(name)) for name, definition in definitions.servers.items()]
    for file in definitions.files:
        if file.fault:
            rows.append(Row("", "failed", file.path, file.fault))
        elif not file.is_trusted:
            rows += [Row(name, "not trusted", file.path, "Run `cursord mcp trust`.") for name in file.entries]
    if as_json:
        print_json([row._asdict() for row in rows])
    elif not rows:
        print(f"There are no MCP servers. Add them to ~/.cursor/mcp.json, or to {config_file()}.")
    else:
        width = max(len(one_line(row.name)) for row in rows)
        for row in rows:
            state = f"{len(row.tools)} tool{'s' * (len(row.tools) != 1)}" if row.state == "ready" else row.state
            print(f"{one_line(row.name):{width}}  {state:13}  {one_line(row.source)}")
            if row.detail:
                print(f"{'':{width}}  {one_line(row.detail)}")
    return Exit.FAILED if any(row.state in FAILED_STATES for row in rows) else Exit.OK


def _row(definition: Definition, listing: "ToolListing | None") -> Row:
    if listing is None:
        state = "failed" if definition.fault else "disabled"
        return Row(definition.name, state, definition.source, definition.fault and f"Left out: {definition.fault}.")
    state = "needs sign-in" if listing.needs_sign_in else "failed" if listing.has_failed else "ready"
    tools = tuple(tool["name"] for tool in listing.tools)
    return Row(definition.name, state, definition.source, " ".join(listing.warnings), tools)


def _listings(wanted: dict[str, Definition]) -> dict[str, "ToolListing"]:
    """This also renews the tools that are kept for the next turn."""
    listings: dict[str, ToolListing] = {}
    if wanted:
        from cursord.toolbox.mcp.pool import Pool

        with contextlib.closing(Pool(lambda definition, listing: listings.update({definition.name: listing}))) as pool:
            pool.refresh(wanted, wait_for=wanted)
    return listings


def _project_files(definitions: Definitions) -> list[ServerFile]:
    if not (files := [file for file in definitions.files if file.project]):
        raise CursordError(
            Code.NOT_FOUND, "This project has no .cursor/mcp.json or .mcp.json. Your own needs no trust."
        )
    return files


def _trust(files: list[ServerFile], cwd: str) -> int:
    refuse_in_tool()
    screen = Printer(cwd, as_json=False)
    if not (screen.interactive and sys.stdin.isatty()):
        advice = f"For unattended runs, copy its servers to {config_file()}."
        raise CursordError(Code.INVALID_ARGUMENT, f"Trusting a file needs a terminal. {advice}")
    for file in files:
        if file.fault:
            raise CursordError(Code.BAD_CONFIG, file.fault)
        if file.is_trusted:
            tell(one_line(f"{file.path} is trusted already."))
            continue
        lines = [(one_line(f"{file.path} has these servers:"), "yellow")]
        # Written anew, in ASCII, so that no comment, padding or odd character can hide what would be started.
        lines += [(f"  {line}", "") for line in json.dumps(file.entries, indent=2).split("\n")]
        lines.append(("They would start with each turn here, and can do all that you can.", "yellow"))
        if not confirm(screen, lines, "Trust this file as it is now? [y/N] ").allowed:
            return Exit.FAILED
        records.set_trusted(file.path, file.text, trusted=True)
        tell("Trusted, until the file changes.", "green")
    return Exit.OK


def _remote(definitions: Definitions, name: str) -> Definition:
    definition = definitions.usable().get(name)
    if definition is None:
        raise CursordError(Code.NOT_FOUND, f"No server named {name!r} can start here. `cursord mcp` says why.")
    if not definition.fields.get("url"):
        raise CursordError(Code.INVALID_ARGUMENT, f"{name} is a program on this machine, so it has no sign-in.")
    return definition


def _change_sign_in(definition: Definition, *, signs_in: bool) -> int:
    import anyio
    import httpx2
    from mcp.client.oauth import OAuthError

    from cursord.toolbox.mcp import oauth
    from cursord.toolbox.mcp.pool import server_of
    from cursord.toolbox.web import HttpRoute

    name = definition.name
    network = load_config().network
    server = server_of(definition)
    try:
        route = HttpRoute(httpx2.URL(server.url.strip()), network)
    except (ToolError, httpx2.InvalidURL):
        raise CursordError(Code.BAD_CONFIG, f"The `url` of {name} is not a valid http or https address.") from None
    if (auth := oauth.authentication(server, network)) is None:
        raise CursordError(Code.INVALID_ARGUMENT, f"{name} has an Authorization header. Remove that to sign in.")
    try:
        anyio.run(lambda: oauth.sign_in(auth, _show_url) if signs_in else auth.delete_tokens())
    except OAuthError as error:
        verb = "sign in to" if signs_in else "sign out of"
        raise CursordError(Code.LOGIN_FAILED, f"Cannot {verb} {name}. {oauth.explain(error, route)}") from None
    records.forget_tools(definition.key)
    if not signs_in:
        tell(one_line(f"Signed out of {name}."))
        return Exit.OK
    listing = _listings({name: definition})[name]
    if listing.has_failed:
        raise CursordError(Code.LOGIN_FAILED, f"You are signed in, but: {listing.warnings[0]}")
    tell(one_line(f"Signed in to {name}."), "green")
    return Exit.OK


async def _show_url(url: str) -> None:
    tell(f"Sign in at {url}")
    if has_desktop():
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()  # Some browsers stay in the way.
    else:
        tell("Open it in a browser on this machine, or forward its port with `ssh -L`.", "dim")
