"""Work that is handed over whole: commands, web pages and subagents."""

import re

from cursord.api.messages import FetchArguments, ShellArguments, Subagent, SubagentArguments, ToolResult
from cursord.gateway.host import HostCalls
from cursord.gateway.hosts.host_tools import Declined, unrecognised
from cursord.gateway.hosts.profile import Profile

GENERAL = "general"
EXPLORER = "explore"
KINDS_HEADING = re.compile("Available (?:agent types|subagents)")
FETCH_ERROR = re.compile(r"(StatusCode: |Transport: |Transport error|URL must |Request timed out|Response too large).*")
TASK_RESULT = re.compile(
    r'<task id="[^"]*" state="completed">\n<task_result>\n(.*)\n</task_result>\n</task>'
    r'|<subagent sessionID="[^"]*" state="completed">\n(.*)\n</subagent>',
    re.DOTALL,
)


def shell(host: Profile, arguments: ShellArguments) -> HostCalls[ToolResult]:
    command = arguments.get("command", "")
    timeout_ms = int(arguments.get("timeoutMs", 0))
    return host.shell(command, arguments.get("cwd", ""), timeout_ms, arguments.get("description", ""))


def fetch(host: Profile, arguments: FetchArguments) -> HostCalls[ToolResult]:
    result = yield from host.tools.query("webfetch", url=arguments.get("url", ""))
    if FETCH_ERROR.fullmatch(result.text):
        raise Declined(result.text)
    return {"text": result.text, "download": {"status": 200}}  # It takes any status but a success for an error.


def subagent(host: Profile, arguments: SubagentArguments) -> HostCalls[ToolResult]:
    if "session" in arguments:
        raise Declined("A subagent cannot be resumed here. Start a new one, and tell it what it needs to know.")
    kinds = _kinds(host)
    prompt = arguments.get("prompt", "")
    usual = EXPLORER if arguments.get("readOnly") else GENERAL
    asked = arguments.get("type", "")
    kind = asked if asked in kinds and asked != GENERAL else usual
    if kind not in kinds:
        raise Declined(f"There is no such subagent. This host has: {', '.join(kinds) or 'none'}.")
    caption = " ".join(prompt.split(maxsplit=5)[:5])[:80] or kind
    tool, _, kind_argument = host.signatures["task"]
    result = yield from host.tools.change(tool, description=caption, prompt=prompt, **{kind_argument: kind})
    if not (finished := TASK_RESULT.match(result.text)):
        raise unrecognised(result)
    return {"text": finished[1] or finished[2] or ""}


def custom_subagents(host: Profile) -> list[Subagent]:
    kinds = _kinds(host).items()
    return [{"name": name, "description": text} for name, text in kinds if name not in (GENERAL, EXPLORER)]


def _kinds(host: Profile) -> dict[str, str]:
    """The host's kinds of subagent, which it lists only at the end of its task tool's description."""
    listed = KINDS_HEADING.split(host.tools.description(host.signatures["task"][0]))[-1]
    return dict(re.findall(r"^- ([^:\n]+): (.*)", listed, re.MULTILINE))
