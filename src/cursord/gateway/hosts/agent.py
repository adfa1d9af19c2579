"""A coding agent, as the bridge sees it: which built-in calls its tools can stand in for, and how."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from cursord.api.messages import Call, Todo
from cursord.gateway.host import Evidence, Host, HostCall, Reply, Steps
from cursord.gateway.hosts import files, people, search, tasks
from cursord.gateway.hosts.catalogue import Declined, Doing
from cursord.gateway.hosts.profile import Profile


class Row(NamedTuple):
    perform: Callable[[Profile, Any], Doing[Reply]]
    needs: str  # Forms of the profile. Any one of the groups, which `|` separates, will do.
    capability: str = ""


# fmt: off
TOOLS = {
    "read":     Row(files.read,     "page"),
    "write":    Row(files.write,    "page write | page patch"),
    "edit":     Row(files.edit,     "page edit | page patch grep"),
    "delete":   Row(files.delete,   "patch | write shell"),
    "grep":     Row(search.grep,    "grep"),
    "glob":     Row(search.glob,    "glob"),
    "ls":       Row(search.ls,      "ls"),
    "shell":    Row(tasks.shell,    "shell"),
    "fetch":    Row(tasks.fetch,    "fetch"),
    "subagent": Row(tasks.subagent, "task", capability="delegate"),
}
INTERACTIONS = {
    "question":    Row(people.question,    "question"),
    "plan":        Row(people.plan,        "leave_plan write | leave_plan patch"),
    "mode_switch": Row(people.mode_switch, "enter_plan | leave_plan"),
    "approval":    Row(people.approval,    "question | shell"),
}
# fmt: on
GUIDANCE = (
    "You are running inside {name}. The instructions above name its tools. For {jobs}, prefer "
    "your built-in tools, which it carries out. Call its own tools for everything else, and whenever a built-in one "
    "is refused."
)
# Where Cursor's own way cannot work, the host's tools that do the job.
POINTERS = {
    "To run a command in the background": ("background_process",),
    "To search the web": ("websearch", "web_search"),
}


@dataclass(frozen=True, kw_only=True)
class CodingAgent(Host):
    profile: Profile
    rows: dict[str, Row]

    def spoken(self, parts: Sequence[str]) -> str:
        passing = self.profile.passing_remark
        return super().spoken([part for part in parts if not (passing and passing.match(part))])

    def perform(self, call: Call) -> Steps:
        arguments = dict(call.get("arguments", {}))
        if arguments.get("session") == call["id"]:  # A new subagent is named after its call.
            del arguments["session"]
        if call["name"] in ("plan", "mode_switch") and arguments.get("mode", "agent") == self.mode:
            return {"approved": True}  # The host has switched, and so no longer offers the tool that did it.
        try:
            if call["name"] not in self.rows:  # The host has withdrawn a tool since the turn began.
                raise Declined(f"{self.name} offers no tool for this now.", "REFUSED")
            return (yield from self.rows[call["name"]].perform(self.profile, arguments))
        except Declined as reason:
            if call["name"] in INTERACTIONS:
                return {"approved": False, "text": str(reason)}
            return {"isError": True, "cause": reason.cause, "text": str(reason)}

    def show_todos(self, todos: Sequence[Todo]) -> HostCall | None:
        return self.profile.todos(todos) if self.profile.can("todos") else None


def coding_agent(profile: Profile, evidence: Evidence) -> Host:
    """The host's tools all stay on offer, so that a refusal always has one to point to."""
    table = TOOLS | INTERACTIONS if evidence.native_tools else {}
    rows = {name: row for name, row in table.items() if _has(profile, row.needs) and name not in profile.unfaithful}
    if not profile.plan_file:
        rows.pop("plan", None)
    return CodingAgent(
        tools=evidence.tools,
        name=profile.name,
        known=True,
        cwd=profile.cwd,
        mode=profile.mode,
        capabilities=[row.capability or name for name, row in rows.items()],
        replacements={name: own for name, own in profile.unfaithful.items() if table and profile.tools.among(own)},
        project={"subagents": tasks.custom_subagents(profile)} if "subagent" in rows else {},
        guidance=_guidance(profile, rows),
        hears_comments=profile.hears_comments,
        profile=profile,
        rows=rows,
    )


def _has(profile: Profile, needs: str) -> bool:
    return any(all(map(profile.can, group.split())) for group in needs.split("|"))


def _guidance(profile: Profile, rows: dict[str, Row]) -> str:
    if not rows:
        return ""
    pointers = POINTERS | ({} if "subagent" in rows else {"To start a subagent": ("task",)})
    if "shell" not in rows:
        pointers["To run a command"] = ("bash",)
    advice = [
        f"{job}, call its {own[0]} tool." for job, names in pointers.items() if (own := profile.tools.among(*names))
    ]
    jobs = "files, searches and commands" if "shell" in rows else "files and searches"
    return " ".join([GUIDANCE.format(name=profile.name, jobs=jobs), *advice])
