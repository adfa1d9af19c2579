"""The coding agents that cursord knows, and how Cursor's native tools become theirs.

A profile (such as `opencode` or `pi`) says how one host spells its calls and results. What is done with them
(`files`, `search`, `interactions`, `tasks`) is written once, and `agent` has the table that joins the two.
"""

from collections.abc import Mapping

from cursord.gateway.host import ClientHints, Host
from cursord.gateway.hosts import claude_code, codex
from cursord.gateway.hosts.agent import coding_agent
from cursord.gateway.hosts.mimo import Mimo
from cursord.gateway.hosts.omp import Omp
from cursord.gateway.hosts.opencode import Kilo, OpenCode
from cursord.gateway.hosts.opencode2 import OpenCode2
from cursord.gateway.hosts.pi import Pi
from cursord.gateway.hosts.profile import Profile

# By the product in the User-Agent, the oldest first.
PROFILES: dict[str, tuple[type[Profile], ...]] = {
    "opencode": (OpenCode, OpenCode2),
    "kilo-code": (Kilo,),
    "mimocode": (Mimo,),
    "pi": (Pi,),
    "omp": (Omp,),
}


def profile_of(headers: Mapping[str, str]) -> type[Profile] | None:
    """A version that no profile knows gets the newest, for all but its tools."""
    profiles = PROFILES.get(headers.get("user-agent", "").partition("/")[0].lower())
    return next((each for each in profiles if each.knows(headers)), profiles[-1]) if profiles else None


def recognise(hints: ClientHints) -> Host:
    if claude_code.is_sender(hints.headers):
        return claude_code.recognise(hints)
    if profile := profile_of(hints.headers):
        return coding_agent(profile(hints), hints)
    if codex.is_sender(hints.headers):
        return codex.recognise(hints)
    return Host(tools=hints.tools, cwd=hints.header_cwd)
