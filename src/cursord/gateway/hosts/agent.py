"""A coding agent, as the gateway sees it: which built-in calls its tools can stand in for, and how."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from cursord.api.messages import Call, Todo
from cursord.gateway.host import ClientHints, Host, HostCall, HostCalls, Reply
from cursord.gateway.hosts import files, interactions, search, tasks
from cursord.gateway.hosts.host_tools import Declined
from cursord.gateway.hosts.profile import Profile


class ToolMapping(NamedTuple):
    """How one built-in tool is carried out with a host's tools."""

    perform: Callable[[Profile, Any], HostCalls[Reply]]
    needs: str  # Keys of the profile's `signatures`. Any one of the groups, which `|` separates, will do.
    capability: str = ""


# fmt: off
TOOLS = {
    "read":     ToolMapping(files.read,     "page"),
    "write":    ToolMapping(files.write,    "page write | page patch"),
    "edit":     ToolMapping(files.edit,     "page edit | page patch grep"),
    "delete":   ToolMapping(files.delete,   "patch | write shell"),
    "grep":     ToolMapping(search.grep,    "grep"),
    "glob":     ToolMapping(search.glob,    "glob"),
    "ls":       ToolMapping(search.ls,      "ls"),
    "shell":    ToolMapping(tasks.shell,    "shell"),
    "fetch":    ToolMapping(tasks.fetch,    "fetch"),
    "subagent": ToolMapping(tasks.subagent, "task", capability="delegate"),
}
INTERACTIONS = {
    "question":    ToolMapping(interactions.question,    "question"),
    "plan":        ToolMapping(interactions.plan,        "leave_plan write | leave_plan patch"),
    "mode_switch": ToolMapping(interactions.mode_switch, "enter_plan | leave_plan"),
    "approval":    ToolMapping(interactions.approval,    "question | shell"),
}
# fmt: on
GUIDANCE = (
    "You are running inside {name}. The instructions above name its tools. For {jobs}, prefer "
    "your built-in tools, which it carries out. Call its own tools for everything else, and whenever a built-in one "
    "is refused."
)
# Where Cursor's own way cannot work, the host's tools that do the job.
ALTERNATIVES = {
    "To run a command in the background": ("background_process", "shell"),
    "To search the web": ("websearch", "web_search"),
}


@dataclass(frozen=True, kw_only=True)
class CodingAgent(Host):
    """A host with a profile. `mappings` has the built-in tools that the tools in this request can carry out."""

    profile: Profile
    mappings: dict[str, ToolMapping]

    def lasting_text(self, parts: Sequence[str]) -> str:
        temporary = self.profile.temporary_reminder
        return super().lasting_text([part for part in parts if not (temporary and temporary.match(part))])

    def perform(self, call: Call) -> HostCalls[Reply]:
        arguments = dict(call.get("arguments", {}))
        if arguments.get("session") == call["id"]:  # A new subagent is named after its call.
            del arguments["session"]
        if call["name"] in ("plan", "mode_switch") and arguments.get("mode", "agent") == self.mode:
            return {"approved": True}  # The host has switched, and so no longer offers the tool that did it.
        try:
            if call["name"] not in self.mappings:  # The host has withdrawn a tool since the turn began.
                raise Declined(f"{self.name} offers no tool for this now.", "REFUSED")
            return (yield from self.mappings[call["name"]].perform(self.profile, arguments))
        except Declined as reason:
            if call["name"] in INTERACTIONS:
                return {"approved": False, "text": str(reason)}
            return {"isError": True, "cause": reason.cause, "text": str(reason)}

    def show_todos(self, todos: Sequence[Todo]) -> HostCall | None:
        return self.profile.todos(todos) if self.profile.can("todos") else None


def coding_agent(profile: Profile, hints: ClientHints) -> Host:
    """The host's tools all stay on offer, so that a refusal always has one to point to."""
    table = TOOLS | INTERACTIONS if hints.native_tools and profile.knows(hints.headers) else {}
    replacements = {name: own for name, own in profile.unfaithful.items() if table and profile.tools.among(own)}
    mappings = {
        name: mapping for name, mapping in table.items() if _has(profile, mapping.needs) and name not in replacements
    }
    if not profile.plan_file:
        mappings.pop("plan", None)
    return CodingAgent(
        tools=hints.tools,
        name=profile.name,
        is_coding_agent=True,
        conversation=hints.headers.get(profile.chat_header, ""),
        is_side_request=profile.is_side_request,
        is_subagent=profile.is_subagent or profile.has_parents_id,
        has_parents_id=profile.has_parents_id,
        hides_native_tools=bool(hints.tools) and not mappings,
        joins_user_messages=profile.joins_user_messages,
        cwd=profile.cwd,
        mode=profile.mode,
        capabilities=[mapping.capability or name for name, mapping in mappings.items()],
        replacements=replacements,
        project={"subagents": tasks.custom_subagents(profile)} if "subagent" in mappings else {},
        guidance=_guidance(profile, mappings),
        comments_keep_alive=profile.comments_keep_alive,
        profile=profile,
        mappings=mappings,
    )


def _has(profile: Profile, needs: str) -> bool:
    return any(all(map(profile.can, group.split())) for group in needs.split("|"))


def _guidance(profile: Profile, mappings: dict[str, ToolMapping]) -> str:
    if not mappings:
        return ""
    alternatives = ALTERNATIVES | ({} if "subagent" in mappings else {"To start a subagent": (profile.subagent_tool,)})
    if "shell" not in mappings:
        alternatives["To run a command"] = ("bash",)
    if "edit" not in mappings:
        alternatives["To change a file"] = ("patch",)
    offered = {job: profile.tools.among(*names) for job, names in alternatives.items()}
    advice = [f"{job}, call its {own[0]} tool." for job, own in offered.items() if own]
    jobs = "files, searches and commands" if "shell" in mappings else "files and searches"
    return " ".join([GUIDANCE.format(name=profile.name, jobs=jobs), *advice])
