"""Carrying a shell's folder and exported variables from one command to the next.

Each command has a shell of its own, so that commands can run side by side and none can wedge the next. The shell reads
the carried variables and the command from one named pipe, and reports its pid, folder and variables on another. Named
pipes also reach a shell in an editor's terminal. They keep the values, which may be secrets, off the disk, and the
command out of `ps`, where `pkill -f` would find its own shell.
"""

import os
import re
import shlex
import shutil
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cursord.toolbox.process_groups import PYTHON

# How a shell's variables differ from those that it starts with. None stands for one that was unset.
Variables = dict[str, str | None]

PREVIOUS_FOLDER = "OLDPWD"  # Carried so that `cd -` works, but no variable of the model's.
REPORT_SECONDS = 2  # The shell has exited by then, so its report is already in the pipe.
_CARRIED_NAME = re.compile(r"(?!(?:_|PWD|PS1|SHLVL|SHELLOPTS|BASHOPTS|__cursord_\w+)\Z)[A-Za-z_]\w*", re.ASCII)
# Variables that only change how a program writes, and families in which any value may choose the code that runs.
_HARMLESS_NAME = re.compile(r"LANG|LC_[A-Z]+|TZ|COLUMNS|LINES|NODE_ENV|PYTHON(?:UNBUFFERED|DONTWRITEBYTECODE)")
_UNSAFE_NAME = re.compile(
    r"^(?:BASH|ENV$|IFS$|LD_|DYLD_|GIT|PY|PERL|RUBY|NODE|NPM|JAVA|GO|CARGO|RUST|MAKE|LESS|SSH|POSIXLY|GLOB|EXEC)"
    r"|PATH|HOME|DIR|FILE|CONF|OPT|FLAG|SHELL|PAGER|EDITOR|PROXY|HOST|MODULE|PLUGIN|PROFILE|CONTEXT|RC$",
    re.IGNORECASE,
)

# This must suit the bash 3.2 of macOS, and a plain sh, whatever options, traps and functions the command sets.
# A report is a list of NUL-terminated fields, closed by an empty one.
_PRELUDE = """\
if type compgen >/dev/null 2>&1; then
  __cursord_variables() {
    local IFS=$'\\n' __cursord_name
    for __cursord_name in $(compgen -e); do builtin printf '%%s=%%s\\0' "$__cursord_name" "${!__cursord_name-}"; done
  }
else
  __cursord_variables() { command -p env -0; }
fi
__cursord_report() {
  [ -z "${__cursord_reported-}" ] && [ -p %(reports)s ] || return 0
  { command "$@"; command printf '\\0'; __cursord_variables; command printf '\\0'; } 1<>%(reports)s || :
}
__cursord_finish() { set +x; __cursord_report pwd; __cursord_reported=1; }
{ __cursord_report echo $$
%(restore)s
} 2>/dev/null
case ${BASH_VERSION-} in
  3.* | 4.0.*) ;; # With a trap, these exit with 0 when `set -eu` meets an unset variable.
  *) trap '{ __cursord_finish; } 2>/dev/null' EXIT ;;
esac
__cursord_line=%(line)s
__cursord_run='eval "$__cursord_line"; { __cursord_status=$?; __cursord_finish; } 2>/dev/null; exit $__cursord_status'
"""
# Functions do not carry over, so a venv's own `deactivate` is gone by the next command.
_DEACTIVATE = """\
deactivate() {
  PATH=${PATH%%"$VIRTUAL_ENV/bin:"*}${PATH#*"$VIRTUAL_ENV/bin:"}
  unset VIRTUAL_ENV VIRTUAL_ENV_PROMPT
}"""
# A shell that waits for a program sits out a SIGINT sent to it alone. So, like Ctrl-C, that one goes to its group.
_KILL = """\
kill() {
  case "${1-} ${2-}" in
    "-2 "* | "-INT "* | "-SIGINT "*) shift ;;
    "-s INT" | "-s SIGINT" | "-n 2") shift 2 ;;
    *) command kill "$@"; return ;;
  esac
  for __cursord_pid do
    shift
    case $__cursord_pid in --) ;; %s) set -- "$@" "-$__cursord_pid" ;; *) set -- "$@" "$__cursord_pid" ;; esac
  done
  command kill -s INT -- "$@"
}"""
# Leads a group, undoes Python's own setting for SIGPIPE, and runs the bare command if the pipes are out of reach.
# With variables to restore it is given no pipe to look for, since the command must fail rather than run without them.
_EDITOR_LAUNCHER = (
    "import os, signal, sys; _, pipe, shell, script, line = sys.argv; "
    "os.getpgrp() == os.getpid() or os.setsid(); signal.signal(signal.SIGPIPE, signal.SIG_DFL); "
    "os.execv(shell, [shell, '-c', line if pipe != '-' and not os.path.exists(pipe) else script])"
)


class Ending(NamedTuple):
    """The folder and the changed variables with which a command's shell ended."""

    cwd: str
    variables: Variables


class StatePipes:
    """The two named pipes of one command.

    `background` has the pids of the commands that it may signal. `on_pid` hears its own shell's, on another thread.
    """

    def __init__(
        self, path: str, line: str, variables: Variables, background: list[int], on_pid: Callable[[int], None]
    ) -> None:
        self._prelude_path = f"{path}.in"
        self._reports_path = f"{path}.out"
        os.mkfifo(self._prelude_path, 0o600)
        os.mkfifo(self._reports_path, 0o600)
        self._writer = os.open(self._reports_path, os.O_RDWR)  # It keeps the pipe from ending between two reports.
        self._reader = open(self._reports_path, "rb")  # noqa: SIM115
        self._reports = b""
        # Not the user's own shell: models write for bash, and the permission rules read its quoting.
        shell = shutil.which("bash") or "/bin/sh"
        read = shlex.join([shutil.which("cat") or "/bin/cat", self._prelude_path])
        script = f'eval "$({read})"; eval "${{__cursord_run:?}}"'
        self.argv = [shell, "-c", script]
        optional_pipe = "-" if names(variables) else self._prelude_path
        self.editor_argv = [*PYTHON, "-c", _EDITOR_LAUNCHER, optional_pipe, shell, script, line]
        prelude = _prelude(line, variables, background, self._reports_path)
        self._thread = threading.Thread(target=self._exchange, args=[prelude, on_pid], daemon=True)
        self._thread.start()

    def close(self) -> Ending | None:
        """How the shell ended. None if it did not say: it was killed, or left by `exec` or past a trap of its own."""
        # Opening the prelude's pipe frees the thread if the shell never did.
        with suppress(OSError), open(os.open(self._prelude_path, os.O_RDONLY | os.O_NONBLOCK), "rb"):
            os.unlink(self._prelude_path)
        Path(self._reports_path).unlink(missing_ok=True)
        os.close(self._writer)
        self._thread.join(REPORT_SECONDS)
        match os.fsdecode(self._reports).split("\0\0"):
            case [first, last, ""]:
                cwd, _, variables = last.partition("\n\0")
                return Ending(cwd, changes(_parse(first), _parse(variables))) if os.path.isabs(cwd) else None
        return None

    def _exchange(self, prelude: bytes, on_pid: Callable[[int], None]) -> None:
        with suppress(OSError), open(os.open(self._prelude_path, os.O_WRONLY), "wb") as pipe:
            pipe.write(prelude)
        with self._reader:
            if (pid := self._reader.readline().strip()).isdigit():
                on_pid(int(pid))
                self._reports = self._reader.read()


def changes(before: Mapping[str, str | None], after: Mapping[str, str | None]) -> Variables:
    return {name: after.get(name) for name in {*before, *after} if before.get(name) != after.get(name)}


def merged(current: Variables, at_start: Variables, at_end: Variables) -> Variables:
    """Apply only what one command changed, so that it does not undo another that ran beside it."""
    kept = {name: value for name, value in current.items() if name in at_end or name not in at_start}
    return kept | dict(at_end.items() - at_start.items())


def names(variables: Variables) -> list[str]:
    return sorted(variables.keys() - {PREVIOUS_FOLDER})


def unsafe_variables(variables: Variables, cwd: str) -> Variables:
    """The variables that could make a command run other code than its words say.

    Any program may have one of its own, so only a plain word that names no program and no file is trusted.
    """

    def is_harmless(name: str, value: str | None) -> bool:
        if _HARMLESS_NAME.fullmatch(name):
            return not (value or "").startswith(("/", ".", ":"))
        if _UNSAFE_NAME.search(name) or value is None or not re.fullmatch(r"(?:\w[\w-]*)?", value):
            return False
        return value in ("", "true", "false") or not (shutil.which(value) or any(Path(cwd).glob(f"{value}*")))

    return {name: variables[name] for name in names(variables) if not is_harmless(name, variables[name])}


def _prelude(line: str, variables: Variables, background: list[int], reports_path: str) -> bytes:
    restore = [
        f"unset {name}" if value is None else f"export {name}={shlex.quote(value)}" for name, value in variables.items()
    ]
    if variables.get("VIRTUAL_ENV"):
        restore.append(_DEACTIVATE)
    if background:
        restore.append(_KILL % " | ".join(map(str, background)))
    as_utf8 = os.fsdecode(line.encode())  # As the model's files are, whatever the locale.
    parts = {"reports": shlex.quote(reports_path), "restore": "\n".join(restore), "line": shlex.quote(as_utf8)}
    return os.fsencode(_PRELUDE % parts)


def _parse(report: str) -> dict[str, str]:
    fields = (field.partition("=") for field in report.split("\0"))
    return {name: value for name, _, value in fields if _CARRIED_NAME.fullmatch(name)}
