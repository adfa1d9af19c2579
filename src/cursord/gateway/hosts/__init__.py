"""The coding agents that cursord knows, and how Cursor's native tools become theirs.

A profile (`opencode`, `pi`, `omp`) says how one host spells its calls and results. What is done with them
(`files`, `search`, `people`, `tasks`) is written once, and `agent` has the table that joins the two.
"""

from cursord.gateway.host import Evidence, Host
from cursord.gateway.hosts.agent import coding_agent
from cursord.gateway.hosts.omp import Omp
from cursord.gateway.hosts.opencode import Kilo, OpenCode
from cursord.gateway.hosts.pi import Pi
from cursord.gateway.hosts.profile import Profile

# By the product in the User-Agent.
PROFILES: dict[str, type[Profile]] = {"opencode": OpenCode, "kilo-code": Kilo, "pi": Pi, "omp": Omp}


def recognise(evidence: Evidence) -> Host:
    product = evidence.headers.get("user-agent", "").partition("/")[0].lower()
    if profile := PROFILES.get(product):
        return coding_agent(profile(evidence), evidence)
    return Host(tools=evidence.tools, cwd=evidence.headers.get("x-cwd", ""))
