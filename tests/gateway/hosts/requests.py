"""What the real hosts send, cut down to what the profiles look at."""

from cursord.gateway.host import ClientHints, HostResult
from cursord.gateway.hosts import recognise

TASK = (
    "Launch an agent.\n- not: an agent\n\nAvailable agent types:\n- explore: Reads.\n- general: Does.\n- audit: Checks."
)
OPENCODE = {
    "read": "filePath! offset limit",
    "write": "filePath! content!",
    "edit": "filePath! oldString! newString! replaceAll",
    "bash": "command! timeout workdir",
    "grep": "pattern! path include",
    "glob": "pattern! path",
    "todowrite": "todos!",
    "webfetch": "url! format timeout",
    "task": "description! prompt! subagent_type! task_id",
}
CATALOGUES = {
    "opencode": OPENCODE,
    "kilo": OPENCODE | {"grep": "pattern! path include context", "background_process": "action!"},
    "opencode2": {
        "read": "path! offset limit",
        "write": "path! content!",
        "edit": "path! oldString! newString! replaceAll",
        "shell": "command! workdir timeout background",
        "grep": "pattern! path include literal caseSensitive limit",
        "glob": "pattern! path hidden limit",
        "webfetch": "url! format timeout",
        "subagent": "agent! description! prompt! model sessionID background",
    },
    "mimo": {
        "read": "file_path! offset limit",
        "write": "file_path! content!",
        "edit": "file_path! old_string! new_string! replace_all",
        "bash": "command! description! timeout workdir",
        "grep": "pattern! path include",
        "glob": "pattern! path",
        "actor": "operation!",
        "task": "operation!",
    },
    "pi": {
        "read": "path! offset limit",
        "write": "path! content!",
        "edit": "path! edits!",
        "bash": "command! timeout",
        "grep": "pattern! path glob ignoreCase literal context limit",
        "find": "pattern! path limit",
        "ls": "path limit",
    },
    "omp": {
        "read": "i! path!",
        "write": "i! path! content!",
        "edit": "i! path! old_string! new_string! replace_all",
        "bash": "i! command! timeout cwd",
        "grep": "i! pattern! path case",
        "glob": "i! path",
        "todo": "i! op! list",
        "task": "i! context! tasks!",
        "web_search": "i! query!",
    },
}
GPT = {"edit": None, "write": None, "apply_patch": "patchText!"}
AGENTS = {
    "opencode": "opencode/1.19.5 ai-sdk",
    "opencode2": "opencode/latest/2.2.5/cli",
    "kilo": "Kilo-Code/7.7.9",
    "mimo": "mimocode/0.1.15 ai-sdk/provider-utils/4.0.23",
    "pi": "pi/1.11.0 (linux)",
    "omp": "omp/18.2.3",
}
SYSTEM = {"opencode": "<env>\n  Working directory: /w\n  Workspace root folder: /\n</env>", "pi": "<cwd>\n/w\n</cwd>"}
SYSTEM["opencode2"] = SYSTEM["opencode"]
HEADERS = {"mimo": {"x-cwd": "/w"}}
DESCRIPTIONS = {"task": TASK, "subagent": "Spawns.\n\nAvailable subagents:\n- explore: Reads.\n- general: Does."}
ADDED = {
    "kilo": ["\n\n<environment_details>\nWorking directory: /w\nWorkspace root folder: /\n</environment_details>"],
    "omp": [
        "<system-reminder>\nToday: 2027-01-02; current working directory: '/w'. Do not repeat.\n</system-reminder>"
    ],
}


def tool(name, arguments):
    """`arguments` are names, the required ones marked with a !."""
    properties = {each.rstrip("!"): {} for each in arguments.split()}
    required = [each[:-1] for each in arguments.split() if each.endswith("!")]
    schema = {"type": "object", "properties": properties, "required": required}
    return {"name": name, "description": DESCRIPTIONS.get(name, ""), "inputSchema": schema}


def host(name, *parts, native_tools=True, user_agent=None, **changed):
    tools = [tool(*each) for each in (CATALOGUES[name] | changed).items() if each[1] is not None]
    user = [["go", *ADDED.get(name, ()), *parts]]
    headers = {"user-agent": user_agent or AGENTS[name], **HEADERS.get(name, {})}
    return recognise(ClientHints(headers, SYSTEM.get(name, ""), user, tools, native_tools))


def perform(agent, name, arguments, *results):
    """Returns the reply and the host's calls, which must use up the results exactly."""
    steps, calls, left, sent = (
        agent.perform({"id": "cr_1", "name": name, "arguments": arguments}),
        [],
        list(results),
        None,
    )
    try:
        while True:
            calls.append(steps.send(sent))
            sent = left.pop(0)
            sent = HostResult(sent) if isinstance(sent, str) else sent
    except StopIteration as end:
        assert not left
        return end.value, calls


def numbered(lines, footer, first=1):
    """A file, as OpenCode and Kilo show it."""
    body = "\n".join(f"{number}: {line}" for number, line in enumerate(lines, first))
    return f"<path>/w/f</path>\n<type>file</type>\n<content>\n{body}\n\n({footer})\n</content>"
