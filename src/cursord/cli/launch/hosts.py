"""How a host with an entry from `cursord setup` is told, for one run, which model to use and which session to carry."""

import contextlib
import itertools
import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from cursord.api.arguments import options_end
from cursord.api.errors import Code, CursordError
from cursord.api.headers import FROM_SESSION_HEADER
from cursord.api.models import EFFORTS
from cursord.api.picker import openai_effort
from cursord.cli.launch import claude
from cursord.cli.launch.invocation import Invocation, LaunchRequest, has_option
from cursord.cli.settings_files import read_settings
from cursord.cli.setup.hosts import HOSTS, PROVIDER, SESSION_VARIABLE, opencode_model
from cursord.cli.setup.jsonc import JsonDocument

VERSION_SECONDS = 30
CODEX_RESUME = "To resume a chat on Cursor: cursord launch codex -- resume"  # Its own hint leaves out the profile.


@contextlib.contextmanager
def _codex(request: LaunchRequest) -> Iterator[Invocation]:
    if has_option(request.arguments, "-p", "--profile", "--ignore-user-config"):
        message = (
            f"Codex reaches cursord through the profile {PROVIDER}, which -p and --ignore-user-config would drop. "
            f"Put your settings in its file, {PROVIDER}.config.toml."
        )
        raise CursordError(Code.INVALID_ARGUMENT, message)
    options = ["--profile", PROVIDER]
    if not request.is_default_model and not has_option(request.arguments, "-m", "--model"):  # Else the profile has one.
        model_id, effort = _without_effort(request.model.id)
        options += ["--model", model_id]
        if effort:  # As a suffix, it would lose to an effort in Codex's settings.
            options += ["--config", f'model_reasoning_effort="{openai_effort(effort)}"']
    if request.session_header and not has_option(request.arguments, "--no-daemon"):
        options.append("--no-daemon")  # Its shared server would not see the variable.
    farewell = "" if "exec" in request.arguments else CODEX_RESUME
    yield Invocation([*options, *request.arguments], _session_variable(request), farewell=farewell)


@contextlib.contextmanager
def _opencode(request: LaunchRequest) -> Iterator[Invocation]:
    options = ["--standalone"] if _uses_shared_server(request) else []
    yield Invocation([*options, *request.arguments], _inline_config("opencode", request, {}))


@contextlib.contextmanager
def _kilo(request: LaunchRequest) -> Iterator[Invocation]:
    yield Invocation(request.arguments, _inline_config("kilo", request, {}))


@contextlib.contextmanager
def _mimo(request: LaunchRequest) -> Iterator[Invocation]:
    """Its requests do not name the workspace. A header does, where that is certain and a header can hold it."""
    folder = os.getcwd()
    may_move = has_option(request.arguments, "--dir") or any(map(os.path.isdir, request.arguments))
    headers = {"x-cwd": folder} if folder.isascii() and folder.isprintable() and not may_move else {}
    yield Invocation(request.arguments, _inline_config("mimo", request, headers))


def _inline_config(host: str, request: LaunchRequest, headers: dict[str, str]) -> dict[str, str]:
    """OpenCode and the hosts built on it lay this variable over all their files."""
    folder = HOSTS[host].folder()
    files = _opencode_files(folder)
    _check_enabled(files)
    variable = f"{folder.name.upper()}_CONFIG_CONTENT"
    model = f"{PROVIDER}/{request.model.id}"
    provider = ("provider", PROVIDER)
    if request.session_header:
        headers = headers | {FROM_SESSION_HEADER: request.session_header}
    try:
        config = JsonDocument(os.environ.get(variable, ""))
        config.remove((*provider, "options", "headers", FROM_SESSION_HEADER))  # An outer launch's.
        config.set(("model",), model)
        for agent in _agents_pinned_elsewhere([*files.values(), config]):
            config.set(("agent", agent, "model"), model)
        config.set((*provider, "models", request.model.id), opencode_model(request.model))
        if has_option(request.arguments, "--prompt"):  # OpenCode 2 can send it before it has found the model.
            config.set(("enabled_providers",), [PROVIDER])
        for name, value in headers.items():
            config.set((*provider, "options", "headers", name), value)
    except ValueError as error:
        raise CursordError(Code.BAD_CONFIG, f"{variable} cannot be used: {error}. Correct it, or unset it.") from None
    return {variable: config.text}


def _opencode_files(folder: Path) -> dict[Path, JsonDocument]:
    """The user's settings and the project's. The host itself reports a file that cannot be read."""
    files = {}
    for place, suffix in itertools.product((folder, *Path.cwd().parents, Path.cwd()), ("json", "jsonc")):
        path = place / f"{folder.name}.{suffix}"
        with contextlib.suppress(OSError, ValueError):
            files[path] = JsonDocument(read_settings(path))
    return files


def _check_enabled(files: dict[Path, JsonDocument]) -> None:
    """The list is the user's rule on where their code may go, and the host's own error does not name it."""
    lists = {path: names for path, file in files.items() if isinstance(names := file.get("enabled_providers"), list)}
    if lists and not any(PROVIDER in names for names in lists.values()):
        message = f'enabled_providers in {next(iter(lists))} shuts cursord out. Add "{PROVIDER}" to it.'
        raise CursordError(Code.BAD_CONFIG, message)


def _agents_pinned_elsewhere(documents: list[JsonDocument]) -> set[str]:
    """An agent's own model wins over `model`, and would send the main chat to another provider."""
    defaults = [name for document in documents if isinstance(name := document.get("default_agent"), str)]
    return {
        agent
        for document, agent in itertools.product(documents, ("build", "plan", *defaults))
        if not str(document.get("agent", agent, "model") or f"{PROVIDER}/").startswith(f"{PROVIDER}/")
    }


def _uses_shared_server(request: LaunchRequest) -> bool:
    """OpenCode 2 does, and that server would not see this run's settings. OpenCode 1 has no `--standalone`."""
    if has_option(request.arguments, "--standalone", "--server"):
        return False
    with contextlib.suppress(OSError, subprocess.TimeoutExpired):  # The run itself then shows what is wrong.
        command = [request.program, "--version"]
        version = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=VERSION_SECONDS).stdout
        return version.startswith(b"opencode v")  # Version 1 prints the number alone.
    return False


@contextlib.contextmanager
def _pi(request: LaunchRequest) -> Iterator[Invocation]:
    if not request.session_header:
        yield Invocation(_with_pi_model(request))
        return
    # In models.json, a header whose variable is unset would fail every other run. An extension is for this one alone.
    provider = json.dumps({"headers": {FROM_SESSION_HEADER: request.session_header}})
    with tempfile.TemporaryDirectory(prefix="cursord-") as folder:
        extension = Path(folder, "cursord-session.mjs")
        extension.write_text(f'export default (pi) => pi.registerProvider("{PROVIDER}", {provider});\n')
        yield Invocation(["--extension", str(extension), *_with_pi_model(request)])


@contextlib.contextmanager
def _omp(request: LaunchRequest) -> Iterator[Invocation]:
    yield Invocation(_with_pi_model(request), _session_variable(request))


def _with_pi_model(request: LaunchRequest) -> list[str]:
    """pi and omp take only the ids in their files, and an effort apart from the id."""
    if has_option(request.arguments, "--model"):
        return request.arguments
    model_id, effort = _without_effort(request.model.id)
    name = model_id.partition("@")[0]
    listed = [model.id for model in request.endpoint.models]
    if model_id not in listed:
        choices = ", ".join([each for each in listed if each.partition("@")[0] == name] or listed)
        message = f"This host takes only the models of its list, each with an effort such as @high: {choices}."
        raise CursordError(Code.UNKNOWN_MODEL, message)
    options = ["--model", f"{PROVIDER}/{model_id}"]
    if effort and not has_option(request.arguments, "--thinking"):
        options += ["--thinking", effort]
    end = options_end(request.arguments)  # In front, they would turn a subcommand into a prompt.
    return [*request.arguments[:end], *options, *request.arguments[end:]]


def _without_effort(model_id: str) -> tuple[str, str]:
    """The id without its effort, and that effort, if it names one."""
    name, *suffixes = model_id.split("@")
    efforts = {each: each.removeprefix("effort=") for each in suffixes if each != "max"}  # @max is Max Mode.
    others = [each for each in suffixes if efforts.get(each) not in EFFORTS]
    return "@".join([name, *others]), next((each for each in efforts.values() if each in EFFORTS), "")


def _session_variable(request: LaunchRequest) -> dict[str, str]:
    return {SESSION_VARIABLE: request.session_header} if request.session_header else {}


INVOCATIONS: dict[str, Callable[[LaunchRequest], contextlib.AbstractContextManager[Invocation]]] = {
    "claude": claude.invocation,
    "codex": _codex,
    "opencode": _opencode,
    "kilo": _kilo,
    "mimo": _mimo,
    "pi": _pi,
    "omp": _omp,
}
