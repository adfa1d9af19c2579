"""The `cursord` command. It imports only the module of the subcommand that was asked for."""

import _signal  # type: ignore[import-not-found]  # `signal` would add `enum` to every start-up.
import fcntl
import gc
import io
import os
import sys

from cursord import __version__
from cursord.api.errors import Code, CursordError

# Each module has a function of the command's name, which takes the arguments and returns the exit code.
COMMANDS = {
    "run": ("cli.run", "Ask for something, and let the model work in this folder"),
    "chat": ("cli.chat.command", "Hold a conversation in the terminal"),
    "retry": ("cli.run", "Carry on a turn that failed or was cancelled"),
    "attach": ("cli.attach", "Watch a session, or take over its tools"),
    "cancel": ("cli.sessions", "End a session's running turn"),
    "diff": ("cli.undo", "Show what a session has changed in files"),
    "undo": ("cli.undo", "Take back a turn's file changes, and keep later ones"),
    "redo": ("cli.undo", "Take back an undo"),
    "inbox": ("cli.inbox", "Show what waits for you in every session, and answer it"),
    "approve": ("cli.inbox", "Allow something that waits in the inbox"),
    "deny": ("cli.inbox", "Refuse something that waits in the inbox"),
    "answer": ("cli.inbox", "Answer a question that waits in the inbox"),
    "sessions": ("cli.sessions", "List, search, show, fork, rename, export or delete sessions"),
    "journal": ("cli.sessions", "Explain each turn of a session"),
    "login": ("cli.account", "Sign in to Cursor"),
    "logout": ("cli.account", "Forget the stored credential"),
    "models": ("cli.account", "List your account's models"),
    "usage": ("cli.account", "Show your plan's allowance and the tokens spent"),
    "mcp": ("cli.mcp", "List the MCP servers, trust a project's, or sign in to one"),
    "doctor": ("cli.doctor", "Check the set-up and say what to fix"),
    "launch": ("cli.launch.command", "Run Claude Code, Codex, OpenCode or another coding agent on Cursor's models"),
    "setup": ("cli.setup.command", "Connect Codex, OpenCode, Kilo, MiMo, pi, an editor or any other client"),
    "key": ("cli.key", "Print the HTTP endpoint's key, once the daemon holds its port"),
    "acp": ("acp.command", "Serve an editor over the Agent Client Protocol"),
    "status": ("cli.lifecycle", "Show the daemon's state"),
    "stop": ("cli.lifecycle", "Stop the daemon"),
    "restart": ("cli.lifecycle", "Restart the daemon without losing a turn"),
    "serve": ("daemon.command", "Run the daemon in the foreground"),
    "service": ("cli.service", "Install or uninstall the systemd or launchd service"),
    "completion": ("cli.completion", "Print the Tab completion for bash, zsh or fish"),
    "uninstall": ("cli.uninstall", "Remove the service, host entries and credentials"),
    "demo": ("cli.demo", "See a whole turn against a simulated Cursor, with no account"),
    "sim": ("sim.command", "Run the simulated Cursor service"),
}
FAILED = 1
# As a shell reports SIGINT and SIGPIPE.
INTERRUPTED = 130
BROKEN_PIPE = 141


def main() -> int:
    _prepare_streams()
    _signal.signal(_signal.SIGCHLD, _signal.SIG_DFL)  # If the caller ignores it, every child seems to exit with 0.
    try:
        if "_ARGCOMPLETE" in os.environ:  # The shell asks, at Tab.
            from cursord.cli.completion import answer_shell

            answer_shell({name: summary for name, (_, summary) in COMMANDS.items()}, _dispatch)
        if _wants_json():
            from cursord.cli.interrupts import exit_on_signals

            exit_on_signals()  # A signal would otherwise end the process before it could report.
        code = _dispatch(sys.argv[1:])
        sys.stdout.flush()
        return code
    except CursordError as error:
        from cursord.api.exits import exit_code
        from cursord.cli.lifecycle import with_version_advice

        _complain(with_version_advice(error))
        return exit_code(error.code)
    except SystemExit as leaving:
        _report_exit(leaving)
        raise
    except KeyboardInterrupt:
        import signal

        _report_exit(SystemExit(INTERRUPTED))
        # A shell leaves its loop or script only if the command died of the signal. Exiting with 130 is not enough.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.raise_signal(signal.SIGINT)
        return INTERRUPTED
    except OSError as error:
        if isinstance(error, BrokenPipeError):
            return BROKEN_PIPE
        _complain(CursordError(Code.STORAGE, f"Cannot go on: {error}. Put that right, then try again."))
        return FAILED
    except Exception:
        _complain(CursordError(Code.INTERNAL, f"This command failed through a fault in cursord. {_keep_traceback()}"))
        return FAILED
    finally:
        try:
            sys.stdout.flush()
        except OSError:  # Python flushes once more as it exits, and would fail again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def _prepare_streams() -> None:
    """Make the standard streams usable, however the caller left them."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # The caller closed it.
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    if fcntl.fcntl(0, fcntl.F_GETFL) & os.O_ACCMODE == os.O_WRONLY:  # As under nohup.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for descriptor in (0, 1, 2):
        os.set_blocking(descriptor, True)  # Node leaves pipes non-blocking, and a full one would then be an error.
    for stream, errors in ((sys.stdin, "replace"), (sys.stdout, "backslashreplace")):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=errors)  # A character that the locale lacks must not end a turn.


def _wants_json() -> bool:
    options = sys.argv[: sys.argv.index("--")] if "--" in sys.argv else sys.argv
    return any(len(option) > len("--") and "--json".startswith(option) for option in options)


def _report_exit(leaving: SystemExit) -> None:
    if _wants_json():
        from cursord.cli import json_failures

        json_failures.report_exit(leaving)


def _complain(error: CursordError) -> None:
    from contextlib import suppress

    from cursord.cli.terminal import one_line

    with suppress(OSError):  # With stderr gone, the exit status still says what happened.
        os.write(2, f"cursord: {one_line(error.message)}\n".encode(sys.stderr.encoding, "backslashreplace"))
    if _wants_json():
        from cursord.cli import json_failures

        json_failures.report(error)


def _keep_traceback() -> str:
    """Save the current exception for a bug report, and say where."""
    import tempfile
    import traceback

    try:
        with tempfile.NamedTemporaryFile("wb", prefix="cursord-fault-", suffix=".txt", delete=False) as file:
            file.write(f"cursord {__version__}\n{traceback.format_exc()}".encode(errors="replace"))
    except OSError:
        return "Please report it."
    return f"Please report it, with {file.name}."


def _dispatch(argv: list[str]) -> int:
    match argv:
        case [name, *arguments] if name in COMMANDS:
            gc.disable()  # What the imports make stays for good, so scanning it would only delay the command.
            module = __import__(f"cursord.{COMMANDS[name][0]}", fromlist=[name])
            gc.freeze()
            gc.enable()
            code: int = getattr(module, name)(arguments)
            return code
        case ["help", name] if name in COMMANDS:
            return _dispatch([name, "--help"])
        case ["--version" | "-V"]:
            print("cursord", __version__)
            return 0
        case [] | ["help" | "--help" | "-h", *_]:
            print(_overview())
            return 0
    from difflib import get_close_matches

    guess = "".join(f"Did you mean `cursord {name}`? " for name in get_close_matches(argv[0], COMMANDS, n=1))
    raise CursordError(Code.INVALID_ARGUMENT, f"{argv[0]!r} is not a command. {guess}`cursord --help` lists them.")


def _overview() -> str:
    commands = "".join(f"  {name:<12}{summary}\n" for name, (_, summary) in COMMANDS.items())
    return (
        "usage: cursord COMMAND [ARGUMENTS]\n\n"
        "Use your own Cursor subscription from any editor, coding agent or script.\n\n"
        f"{commands}\n`cursord COMMAND --help` describes a command. `cursord --version` prints the version."
    )


if __name__ == "__main__":
    sys.exit(main())
