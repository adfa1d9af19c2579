"""`cursord doctor`: what state things are in. It prints no secret, and only --live sends anything to Cursor."""

import contextlib
import json
import os
import platform
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cursord import __version__
from cursord.api import paths, sdk
from cursord.api.arguments import Parser
from cursord.api.credentials import (
    CREDENTIAL_VARIABLES,
    LOGIN_FILE,
    PROXY_VARIABLES,
    claims,
    environment_api_key,
    environment_credential,
    environment_digests,
)
from cursord.api.errors import CursordError
from cursord.api.exits import Exit
from cursord.api.messages import AccountStatus, NetworkStatus, SessionsStatus, Status
from cursord.api.supervisors import installed_supervisor
from cursord.cli.figures import moment
from cursord.cli.lifecycle import running_status, sdk_process
from cursord.cli.login import stored_credentials
from cursord.cli.service_variables import ServiceVariables
from cursord.cli.setup import npm
from cursord.cli.terminal import one_line, print_json, styled
from cursord.config import Config, load_config
from cursord.toolbox.custom_commands import commands_in
from cursord.toolbox.guidance import Guidance
from cursord.toolbox.mcp.definitions import Definitions
from cursord.toolbox.protections import Protections, unclear_warning

MIB = 1024 * 1024
# Cursor's own terminal sets other CURSOR_* variables, which may differ without harm.
SIGNIFICANT_VARIABLES = (
    *CREDENTIAL_VARIABLES,
    *PROXY_VARIABLES,
    "CURSOR_API_BASE_URL",
    "CURSOR_CLIENT_VERSION",
    "CURSOR_CONFIG_DIR",
)
UNUSED_FILES = {
    ".cursor/sandbox.json": "cursord has no sandbox.",
    ".cursorindexingignore": "cursord keeps no index. Use .cursorignore to keep files from the model.",
    ".claudeignore": "Use .cursorignore to keep files from the model.",
    ".claude/rules": "Rules are the .mdc files in .cursor/rules.",
    ".claude.json": "Any MCP servers in it do not start. Copy them to ~/.cursor/mcp.json.",
    ".vscode/mcp.json": "Its MCP servers do not start. Copy them to .cursor/mcp.json.",
}
FIXED_TOKENS = ("CURSOR_ACCESS_TOKEN", "stored access token")
NO_CREDENTIAL = "none. Run `cursord login`."


class Finding(NamedTuple):
    subject: str
    text: str
    is_problem: bool = False


def doctor(argv: list[str]) -> int:
    parser = Parser("cursord doctor", description="Check the installation. Without --live, nothing is sent to Cursor.")
    parser.add_argument("--json", action="store_true", help="print the findings, and the daemon's status, as JSON")
    parser.add_argument("--live", action="store_true", help="instead, test small real turns; spends a little allowance")
    parser.add_argument("--model", default="", help="the model for --live (default: the config's)")
    parser.add_argument("--yes", action="store_true", help="start --live without asking")
    arguments = parser.parse_args(argv)
    if arguments.live:
        from cursord.cli.live.command import check_live

        return check_live(arguments.model, yes=arguments.yes, as_json=arguments.json)
    if arguments.model or arguments.yes:
        parser.error("--model and --yes need --live")
    status = _ask_daemon()
    findings = [*_installation(), *(_stopped(status) if isinstance(status, Finding) else _running(status))]
    findings += _project()
    if arguments.json:
        entries = [{"subject": subject, "text": text, "problem": is_problem} for subject, text, is_problem in findings]
        print_json({"findings": entries, "status": None if isinstance(status, Finding) else status})
    else:
        width = max(len(finding.subject) for finding in findings)
        for subject, text, is_problem in findings:
            line = f"{'!' if is_problem else ' '} {subject:{width}}  {one_line(text)}"
            print(styled(line, "red" if is_problem else "", sys.stdout))
    return Exit.FAILED if any(finding.is_problem for finding in findings) else Exit.OK


def _ask_daemon() -> Status | Finding:
    """Its status, or why there is none."""
    try:
        absent = f"not running. Any command that needs it starts it, on {paths.socket_path()}"
        return running_status() or Finding("Daemon", absent)
    except CursordError as error:
        return Finding("Daemon", error.message.replace(", or run `cursord doctor`", ", or run `cursord restart`"), True)


def _installation() -> Iterator[Finding]:
    yield Finding(
        "Version", f"cursord {__version__}, Python {platform.python_version()}, {platform.platform(terse=True)}"
    )
    path = Path(paths.config_file())
    try:
        config = load_config(path)
        yield Finding("Config", f"{path}" if path.exists() else f"the defaults; there is no {path}")
        yield from _channel(config)
    except CursordError as error:
        yield Finding("Config", error.message, True)
    yield Finding("Log", paths.log_file())
    for aside in sorted(Path(paths.state_dir()).glob("*.damaged-????????-??????")):
        loss = "The sessions in it are gone" if aside.stem == "journal" else "Sessions are rebuilt without it"
        yield Finding("Damaged file", f"{aside} was set aside. {loss}. Move or delete it to clear this.", True)


def _channel(config: Config) -> Iterator[Finding]:
    if config.turns.channel != sdk.CHANNEL:
        text = f"{config.turns.channel}, on Cursor's private protocol. `cursord setup sdk` changes to its published SDK"
        yield Finding("Channel", text)
        return
    yield Finding("Channel", "sdk: only Cursor's published SDK reaches Cursor, and it sends its own telemetry")
    yield Finding("Privacy mode", sdk.PRIVACY)
    if config.account.on_demand == "refuse":
        yield Finding("On-demand", sdk.NO_ON_DEMAND_GUARD, True)
    try:
        program, folder = config.sdk.locate(os.environ)
    except CursordError as error:
        yield Finding("SDK", error.message, True)
        return
    yield Finding("SDK", f"{sdk.PACKAGE} {sdk.VERSION} in {folder}")
    node = npm.probe(program)
    if node and node.is_suitable:
        yield Finding("Node", f"{node.version}, {program}")
    else:
        state = f"is {node.version}" if node else "does not run"
        yield Finding("Node", f"{npm.NEEDED}, and {program} {state}. Run `cursord setup sdk`.", True)


def _project() -> Iterator[Finding]:
    """What binds `run`, `chat` and `acp` in the current folder."""
    try:
        protections = Protections(os.getcwd())
    except FileNotFoundError:
        return
    except CursordError as error:
        yield Finding("Protection", f"none can be applied, so no tool runs. {error.message}", True)
        return
    yield Finding("Protection", "files that by convention hold secrets, and your home's dotfiles, ask first")
    sources: dict[str, list[str]] = {}
    for restriction in protections.restrictions:
        if restriction not in protections.unclear_rules:
            verb = "asks for" if restriction.asks else "denies"
            sources.setdefault(f"{restriction.source} {verb}", []).append(restriction.rule)
    yield from (Finding("Protection", f"{source} {', '.join(rules)}") for source, rules in sources.items())
    yield from (Finding("Unclear setting", unclear_warning(rule), True) for rule in protections.unclear_rules)
    yield from (Finding("Not honoured", text) for text in protections.settings.hooks + protections.settings.unused)
    for folder in dict.fromkeys([str(Path.home()), *protections.folders]):
        for name, why in UNUSED_FILES.items():
            path = os.path.join(folder, name)
            if os.path.exists(path):
                yield Finding("Not honoured", f"{path}. {why}")
    yield from _guidance(Guidance(protections))
    with contextlib.suppress(CursordError):  # The config's fault has been told.
        yield from _servers(Definitions(protections.folders[-1], {}))


def _guidance(guidance: Guidance) -> Iterator[Finding]:
    in_use = {
        "Rules": [rule["path"] for rule in guidance.rules_in_force()],
        "Skills": [
            os.path.basename(os.path.dirname(skill["path"])) for skill in guidance.skill_rules(guidance.homes())
        ],
        "Subagents": [subagent["name"] for subagent in guidance.subagents()],
        "Commands": [f"/{name}" for name in commands_in(guidance)],
    }
    yield from (Finding(subject, ", ".join(names)) for subject, names in in_use.items() if names)
    yield from (Finding("Guidance", problem) for problem in dict.fromkeys(guidance.problems))
    for home, bounds in guidance.homes().items():
        for path in guidance.below(home, "rules", ".md", bounds) if home.endswith("/.cursor") else ():
            yield Finding("Not honoured", f"{path}. A rule's name must end in .mdc.")


def _servers(definitions: Definitions) -> Iterator[Finding]:
    if usable := [f"{name} ({server.source})" for name, server in definitions.usable().items()]:
        yield Finding("MCP servers", f"{', '.join(usable)}. `cursord mcp` tries them")
    yield from (Finding("Not honoured", warning) for warning in definitions.warnings())
    for file in definitions.files:
        if file.is_trusted is False:
            yield Finding("Not honoured", f"{file.path}. You chose not to trust it.")


def _running(status: Status) -> Iterator[Finding]:
    version = status.get("version")
    pid = status.get("pid", 0)
    started_at = status.get("startedAt", 0)
    supervisor = f", under {status['supervisor']}" if "supervisor" in status else ""
    yield Finding("Daemon", f"pid {pid}{supervisor}, since {moment(started_at)}, on {status.get('socket')}")
    if version != __version__:
        yield Finding("Daemon version", f"{version}, unlike this command. Run `cursord restart`.", True)
    with contextlib.suppress(CursordError):  # A faulty config is a finding of its own.
        if load_config().daemon_digest() != status.get("configDigest"):
            yield Finding("Config", "changed since the daemon started. Run `cursord restart` to apply it.", True)
    if "httpUrl" in status:
        yield Finding("HTTP endpoint", status["httpUrl"])
    if "supervisor" in status and installed_supervisor():
        yield from _service_environment()
    else:
        yield _environment(environment_digests(pid, started_at), status.get("environment", {}))
    yield from _account(status.get("account", {}))
    network = status.get("network", {})
    yield from _sdk_network(network) if status.get("channel") == sdk.CHANNEL else _network(network)
    yield from _sessions(status.get("sessions", {}))


def _service_environment() -> Iterator[Finding]:
    with contextlib.suppress(CursordError):  # A faulty config has its own finding.
        if names := ServiceVariables().unmoved:
            text = f"the service lacks this shell's {', '.join(names)}. `cursord service install` moves them."
            yield Finding("Environment", text, True)
        else:
            yield Finding("Environment", "the service has what this shell's variables say")


def _environment(ours: dict[str, str], theirs: dict[str, str]) -> Finding:
    names = sorted(name for name in ours.keys() | theirs.keys() if ours.get(name) != theirs.get(name))
    differences = [
        f"{name} {'is set only here' if name not in theirs else 'differs' if name in ours else 'is set only there'}"
        for name in names
    ]
    if not differences:
        return Finding("Environment", "this shell's CURSOR_* and proxy variables are the daemon's")
    text = f"unlike the daemon's: {', '.join(differences)}. `cursord restart` gives it this shell's."
    return Finding("Environment", text, any(name.upper() in SIGNIFICANT_VARIABLES for name in names))


def _account(account: AccountStatus) -> Iterator[Finding]:
    source = ", ".join(filter(None, (account.get("source"), account.get("email"))))
    if "problem" in account:
        yield Finding("Credential", f"{source or 'none'}. {account['problem'].get('message')}", True)
    else:
        yield _credential(source, account.get("expiresAt"), renews=not source.startswith(FIXED_TOKENS))
    fetched_at = account.get("catalogueFetchedAt")
    yield Finding("Model list", f"fetched {moment(fetched_at)}" if fetched_at else "not fetched yet")
    yield Finding("Hidden models", ", ".join(account.get("hiddenModels", ())) or "none")


def _credential(source: str, expires_at: object, *, renews: bool) -> Finding:
    if not isinstance(expires_at, int | float):
        return Finding("Credential", source)
    if expires_at > time.time():
        return Finding("Credential", f"{source}; its token expires {moment(expires_at)}")
    step = "It is renewed on its next use." if renews else "Replace or unset it, then run `cursord restart`."
    return Finding("Credential", f"{source}; its token expired {moment(expires_at)}. {step}", not renews)


def _network(network: NetworkStatus) -> Iterator[Finding]:
    yield Finding("Client version", f"{network.get('clientVersion')} ({network.get('clientVersionSource')})")
    yield Finding("Transport", f"{network.get('transport')} ({network.get('transportReason')})")
    yield Finding("API host", network.get("apiHost", ""))
    yield Finding("Agent host", network.get("agentHost", "not looked up yet"))
    yield Finding("Proxy", network.get("proxy", "none"))
    yield Finding("Pool", f"connections: {network.get('connections', 0)}, streams: {network.get('streams', 0)}")


def _sdk_network(network: NetworkStatus) -> Iterator[Finding]:
    yield Finding("API host", network.get("apiHost", ""))
    if "problem" in network:
        yield Finding("Transport", network["problem"].get("message", ""), True)
    else:
        yield Finding("Transport", f"Cursor's SDK, {sdk_process(network)}")


def _sessions(sessions: SessionsStatus) -> Iterator[Finding]:
    yield Finding("Turns", f"active: {sessions.get('activeTurns', 0)}, parked Runs: {sessions.get('parkedRuns', 0)}")
    yield Finding("Journal", f"{sessions.get('journalBytes', 0) / MIB:.1f} MiB")
    yield Finding("Ledger", f"Runs whose tokens are still to be read: {sessions.get('unsettledRuns', 0)}")
    fields = ", ".join(f"{name} ({times}x)" for name, times in sorted(sessions.get("unknownFields", {}).items()))
    yield Finding("Unknown fields", fields or "none seen")
    for decision in sessions.get("recentDecisions", ()):
        at = time.strftime("%m-%d %H:%M:%S", time.localtime(decision.get("at", 0)))
        turn = f"{decision.get('session')} {decision.get('turnId')}"
        yield Finding("Decision", f"{at} {turn}: {decision.get('path')} ({decision.get('reason')})")


def _stopped(absence: Finding) -> Iterator[Finding]:
    """What the files say, and what a daemon started from this shell would use."""
    state = Path(paths.state_dir())
    yield absence
    yield _sdk_key_on_file() if _uses_sdk() else _credential_on_file(state / LOGIN_FILE)
    yield Finding(
        "Environment", f"this shell sets: {', '.join(sorted(environment_digests(0, 0))) or 'nothing of note'}"
    )
    yield Finding("Journal", f"{sum(file.stat().st_size for file in state.glob('*.db*')) / MIB:.1f} MiB in {state}")
    log = Path(paths.log_file())
    if log.is_file() and (lines := log.read_text(errors="replace").splitlines()):
        yield Finding("Last log line", one_line(lines[-1], 300))


def _uses_sdk() -> bool:
    with contextlib.suppress(CursordError):  # A faulty config has its own finding.
        return load_config().turns.channel == sdk.CHANNEL
    return False


def _sdk_key_on_file() -> Finding:
    if found := environment_api_key():
        return Finding("Credential", found[0])
    match stored_credentials():
        case {"sdk": {"expires_at": int(at) | float(at)}} if at < time.time():
            return Finding("Credential", f"the SDK's browser login expired {moment(at)}. Run `cursord login`.", True)
        case {"sdk": {"expires_at": at}}:
            return _credential("the SDK's browser login", at, renews=False)
        case {"sdk": _} | {"login": {"api_key": _}}:
            return Finding("Credential", "stored API key")
    return Finding("Credential", NO_CREDENTIAL, True)


def _credential_on_file(path: Path) -> Finding:
    if found := environment_credential():
        name, value = found
        return _credential(name, claims(value).get("exp"), renews=False)
    try:
        stored = json.loads(path.read_bytes())
    except FileNotFoundError:
        stored = {}
    except (OSError, ValueError):
        return Finding("Credential", f"{path} cannot be read. Run `cursord login` to replace it.", True)
    match stored:
        case {"login": {"ended": str(why)}}:
            return Finding("Credential", f"browser login. {why}", True)
        case {"login": {"access_token": str(token)} as login}:
            renewable = "stored API key" if "api_key" in login else "browser login" if "refresh_token" in login else ""
            return _credential(renewable or "stored access token", claims(token).get("exp"), renews=bool(renewable))
        case {"borrow": True}:
            return Finding("Credential", "borrowed from your Cursor CLI or IDE, once the daemon runs")
    return Finding("Credential", NO_CREDENTIAL, True)
