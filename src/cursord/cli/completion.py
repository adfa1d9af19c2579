"""`cursord completion`, and the answers that a shell gets at Tab. argcomplete does both, from our own parsers."""

import argparse
import io
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import redirect_stdout, suppress

import argcomplete

from cursord.api.arguments import Parser, ParserExit
from cursord.api.credentials import credential_digest
from cursord.api.errors import CursordError
from cursord.api.exits import Exit
from cursord.cli.terminal import one_line
from cursord.client import Client

SHELLS = ("bash", "zsh", "fish")
ANSWER_SECONDS = 10  # The user's shell waits meanwhile.
TITLE_WIDTH = 60


def completion(argv: list[str]) -> int:
    parser = Parser(
        "cursord completion",
        description="Print the script that makes Tab complete commands, options, sessions and models.",
        epilog='Put `eval "$(cursord completion bash)"` in ~/.bashrc, the like in ~/.zshrc after compinit, '
        "or `cursord completion fish | source` in config.fish.",
    )
    parser.add_argument("shell", choices=SHELLS)
    print(argcomplete.shellcode(["cursord"], shell=parser.parse_args(argv).shell))
    return Exit.OK


def answer_shell(summaries: Mapping[str, str], dispatch: Callable[[list[str]], int]) -> None:
    """Complete the line that the shell has put in the environment, and exit."""
    words = os.environ.get("COMP_LINE", "").split()
    typed = next((word for word in words[1:] if word in summaries), None)
    root = Parser("cursord")
    commands = root.add_subparsers()
    for name, summary in summaries.items():
        parents = [_with_completers(name, _parser_of(name, dispatch))] if name == typed else []
        commands.add_parser(name, help=summary, parents=parents, add_help=False)
    argcomplete.autocomplete(root, always_complete_options=False)


def _parser_of(command: str, dispatch: Callable[[list[str]], int]) -> Parser:
    """A command builds its parser only when it runs. So run it with --help, and take the parser that exits."""
    try:
        with redirect_stdout(io.StringIO()):
            dispatch([command, "--help"])
    except ParserExit as leaving:
        return leaving.parser
    raise AssertionError(f"`{command}` has no --help")


def _with_completers(command: str, parser: Parser) -> Parser:
    for action in _actions(parser):
        if action.dest == "session":
            action.completer = _sessions  # type: ignore[attr-defined]
        elif action.dest == "model" or (command, action.dest) == ("models", "name"):
            action.completer = _models  # type: ignore[attr-defined]
    return parser


def _actions(parser: argparse.ArgumentParser) -> Iterator[argparse.Action]:
    for action in parser._actions:
        yield action
        if isinstance(action, argparse._SubParsersAction):
            for inner in action.choices.values():
                yield from _actions(inner)


def _client() -> Client:
    os.environ.pop("_ARGCOMPLETE", None)  # A daemon that is started now must not pass it on.
    return Client()


def _sessions(**_: object) -> dict[str, str]:
    with suppress(CursordError):
        sessions = _client().list_sessions({}, timeout=ANSWER_SECONDS).get("sessions", [])
        return {each["session"]: one_line(each.get("title", ""), TITLE_WIDTH) for each in sessions}
    return {}


def _models(**_: object) -> list[str]:
    with suppress(CursordError):
        found = _client().list_models({"credentialDigest": credential_digest()}, timeout=ANSWER_SECONDS)
        return [model["name"] for model in found.get("models", [])]
    return []
