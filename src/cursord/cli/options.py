"""The options that the turn commands share, and the request that they make."""

from __future__ import annotations

import argparse
import os
from functools import partial

from cursord.api.arguments import Parser, options_end
from cursord.api.errors import Code, CursordError
from cursord.api.models import EFFORTS
from cursord.api.text import well_formed
from cursord.client.following import random_id

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from cursord.api.messages import ModelOptions, Session, StartTurnRequest
    from cursord.client import Client

HOST = "cli"  # For `run` and `chat` alike, so that either continues the other's session.
MODES = ("agent", "ask", "plan")
PIPED_WIDTH = 80
NARROWEST = 40  # With less, help is a column of fragments.
CHANNELS = ("sdk", "agent", "inference")
NAMES_LISTED = 5
LARGEST_LIMIT = 10**8  # Fits the API's counters and the system's timers.


def parser_for(command: str, description: str, *, session: bool = True) -> Parser:
    # Left to find the width itself, argparse imports shutil, and with it three compression libraries.
    width = (os.isatty(1) and os.get_terminal_size(1).columns) or PIPED_WIDTH
    parser = Parser(
        prog=f"cursord {command}",
        description=description,
        formatter_class=partial(argparse.HelpFormatter, width=max(width, NARROWEST) - 2),
    )
    if session:
        parser.add_argument("session", metavar="SESSION")
    if command != "chat":
        parser.add_argument("--json", action="store_true", help="print JSON, one value a line")
    return parser


def parse_with_prompt(parser: Parser, argv: list[str]) -> argparse.Namespace:
    """For a parser with a `prompt`, whose words may stand before, between and after the options."""
    parser.usage = "%(prog)s [OPTIONS] [PROMPT ...]"
    literal = options_end(argv)  # Intermixed parsing does not honour it.
    args = parser.parse_intermixed_args(argv[:literal])
    args.prompt = [*args.prompt, *argv[literal + 1 :]]
    return args


def add_permission_options(parser: Parser) -> None:
    parser.add_argument("-y", "--yes", action="store_true", help="allow changes and commands without asking")
    parser.add_argument("--any-folder", action="store_true", help="go on although the session has another folder")


def add_capture_option(parser: Parser) -> None:
    summary = "record this turn's traffic, without text or tokens, for a bug report"
    parser.add_argument("--capture", action="store_true", help=summary)


def add_model_options(parser: Parser) -> None:
    group = parser.add_argument_group("model (a session remembers these)")
    group.add_argument("-m", "--model", default="", help="a name from `cursord models`, or NAME@high@fast@1m")
    group.add_argument("--effort", choices=EFFORTS, help="how hard the model thinks")
    group.add_argument("--fast", action=argparse.BooleanOptionalAction, help="the faster, dearer tier")
    group.add_argument("--context", metavar="SIZE", help="a context size that the model offers, such as 1m")
    group.add_argument("--max", action=argparse.BooleanOptionalAction, help="Max Mode, which costs more")


def add_turn_options(parser: Parser) -> None:
    which = parser.add_mutually_exclusive_group()
    which.add_argument("-s", "--session", metavar="NAME", help="start or continue this session (default: a new one)")
    which.add_argument("-c", "--continue", dest="resume", action="store_true", help="continue this folder's last one")
    parser.add_argument("--worktree", action="store_true", help="give the session a git worktree and branch of its own")
    add_permission_options(parser)
    parser.add_argument("--system", metavar="TEXT", help="a system prompt, which the session keeps")
    parser.add_argument("--mode", choices=MODES, help="ask and plan change nothing")
    parser.add_argument("--no-tools", action="store_true", help="offer no tools, and send nothing of the project")
    parser.add_argument("--timeout", type=_seconds, metavar="SECONDS", help="end a turn that takes longer")
    parser.add_argument("--max-steps", type=count, metavar="N", help="end a turn after this many tool-using steps")
    add_model_options(parser)
    parser.add_argument("--channel", choices=CHANNELS, help="inference is experimental")


def _seconds(text: str) -> float:
    if not (text.replace(".", "", 1).isdecimal() and 0 < float(text) <= LARGEST_LIMIT):
        raise argparse.ArgumentTypeError(f"give a number of seconds above 0, up to {LARGEST_LIMIT:,}")
    return float(text)


def count(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) <= LARGEST_LIMIT):
        raise argparse.ArgumentTypeError(f"give a whole number from 1 to {LARGEST_LIMIT:,}")
    return int(text)


def model_options(args: argparse.Namespace) -> ModelOptions:
    options: ModelOptions = {"effort": args.effort, "fast": args.fast, "context": args.context, "max": args.max}
    return {key: value for key, value in options.items() if value is not None}  # type: ignore[return-value]


def workspace(*, tools: bool = False) -> str:
    """The current folder. For `tools` to work, the model must be able to spell its path."""
    try:
        path = os.getcwd()
    except FileNotFoundError:
        raise CursordError(Code.INVALID_ARGUMENT, "This folder no longer exists. Go to one that does.") from None
    name = well_formed(path)
    if tools and name != path:
        advice = "Rename the folder, or use --no-tools."
        raise CursordError(Code.INVALID_ARGUMENT, f"The path {name} is not UTF-8, so the model cannot use it. {advice}")
    return name


def find_session(client: Client, name: str) -> Session:
    """Empty if the session has yet to begin."""
    try:
        return client.get_session({"session": name})
    except CursordError as error:
        if error.code is not Code.NOT_FOUND:
            raise
        return {}


def session_to_show(client: Client, name: str) -> Session:
    """The session of this name, or the only one whose name starts with it. What changes a session needs it whole."""
    if session := find_session(client, name):
        return session
    names = [each["session"] for each in client.list_sessions({"prefix": name}).get("sessions", [])]
    if len(names) > 1:
        listed = ", ".join(names[:NAMES_LISTED]) + (", …" if len(names) > NAMES_LISTED else "")
        raise CursordError(Code.INVALID_ARGUMENT, f"{len(names)} sessions start with {name!r}: {listed}. Say which.")
    return client.get_session({"session": names[0] if names else name})


def turn_request(client: Client, args: argparse.Namespace) -> StartTurnRequest:
    """All of a request but its message and what the tools add."""
    request: StartTurnRequest = {
        "session": session_name(client, args),
        "host": HOST,
        "cwd": workspace(),
        "model": args.model,
        "modelOptions": model_options(args),
        "mode": args.mode or "",
        "channel": args.channel or "",
        "timeoutSeconds": args.timeout or 0,
        "maxSteps": args.max_steps or 0,
        "hideNativeTools": args.no_tools,
    }
    if args.system is not None:
        request["system"] = args.system
    return request


def session_name(client: Client, args: argparse.Namespace) -> str:
    if args.session == "":
        raise CursordError(Code.INVALID_ARGUMENT, "--session is empty. Give a name, or leave it out.")
    if not args.resume:
        return str(args.session or new_session_name())
    return last_session(client, "Leave out --continue.")


def new_session_name() -> str:
    return f"{HOST}-{random_id()[:8]}"


def last_session(client: Client, advice: str) -> str:
    for session in client.list_sessions({"cwd": workspace(), "host": HOST, "limit": 1}).get("sessions", []):
        return session["session"]
    raise CursordError(Code.NOT_FOUND, f"This folder has no terminal session to continue. {advice}")
