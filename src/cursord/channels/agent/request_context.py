"""The request context. The same tools and project always give the same bytes, which the prompt cache depends on."""

import posixpath
from collections.abc import Iterable

from cursord.api.messages import GitState, Rule
from cursord.channels.tools.context import PROJECT_FOLDER, TERMINALS_FOLDER, ToolContext
from cursord.generated import agent as pb

GIT_STATUS_LIMIT = 4000


def request_context(tools: ToolContext) -> pb.RequestContext:
    project = tools.project
    catalogue = tools.catalogue
    own_rules: list[Rule] = [
        {"path": f"{PROJECT_FOLDER}/rules/{number}.md", "content": text}
        for number, text in enumerate(tools.rules)
        if text
    ]
    context = pb.RequestContext(
        env=pb.RequestContextEnv(
            os_version=project.get("os"),
            shell=project.get("shell"),
            time_zone=project.get("timeZone"),
            workspace_paths=[tools.cwd] if tools.cwd else [],
            project_folder=PROJECT_FOLDER,
            terminals_folder=TERMINALS_FOLDER,
            agent_transcripts_folder=f"{PROJECT_FOLDER}/agent-transcripts",
            sandbox_supported=False,
        ),
        rules=map(_rule, [*own_rules, *project.get("rules", [])]),
        agent_skills=[
            pb.AgentSkill(full_path=skill.get("path"), description=skill.get("description"))
            for skill in project.get("skills", [])
        ],
        custom_subagents=[
            pb.CustomSubagent(
                full_path=subagent.get("path"),
                name=subagent.get("name"),
                description=subagent.get("description"),
                model="inherit",
                prompt=subagent.get("prompt"),
                permission_mode=pb.CUSTOM_SUBAGENT_PERMISSION_MODE_READONLY if subagent.get("readOnly") else None,
            )
            for subagent in project.get("subagents", [])
        ],
        tools=catalogue.definitions,
        mcp_instructions=[entry for server in catalogue.servers for entry in catalogue.instructions(server)],
        mcp_meta_tool_options=pb.McpMetaToolOptions(enabled=True, mcp_descriptors=catalogue.descriptors()),
        git_repo_info_complete=True,
    )
    if not tools.may_use_web:
        context.web_search_enabled = context.web_fetch_enabled = False
    if git := project.get("git"):
        context.git_repos.append(_repository(git))
        if "status" not in git:  # An empty status would otherwise read as a clean tree.
            context.git_status_info_complete = False
    if layout := project.get("layout"):
        context.project_layouts.append(directory_tree(tools.cwd, layout))
    return context


def directory_tree(root: str, paths: Iterable[str]) -> pb.LsDirectoryTreeNode:
    """Build a tree from relative paths, parents first, where a folder ends in a slash."""
    folders = {"": pb.LsDirectoryTreeNode(abs_path=root, children_were_processed=True)}
    for path in paths:
        bare = path.rstrip("/")
        parent_path, name = posixpath.split(bare)
        if (parent := folders.get(parent_path)) is None:
            continue
        parent.children_were_processed = True
        if path.endswith("/"):
            folders[bare] = parent.children_dirs.add(abs_path=posixpath.join(root, bare))
        else:
            parent.children_files.add(name=name)
    return folders[""]


def _rule(rule: Rule) -> pb.CursorRule:
    if rule.get("globs"):
        kind = pb.CursorRuleType(file_globbed=pb.CursorRuleTypeFileGlobs(globs=rule["globs"]))
    elif rule.get("description"):
        kind = pb.CursorRuleType(agent_fetched=pb.CursorRuleTypeAgentFetched(description=rule["description"]))
    elif rule.get("manual"):
        kind = pb.CursorRuleType(manually_attached=pb.CursorRuleTypeManuallyAttached())
    else:
        kind = pb.CursorRuleType()
        getattr(kind, "global").SetInParent()
    return pb.CursorRule(full_path=rule.get("path"), content=rule.get("content"), type=kind)


def _repository(git: GitState) -> pb.GitRepoInfo:
    remotes = dict(sorted(git.get("remotes", {}).items()))
    return pb.GitRepoInfo(
        path=git.get("root"),
        branch_name=git.get("branch"),
        remote_url=remotes.get("origin") or next(iter(remotes.values()), None),
        status=git.get("status", "")[:GIT_STATUS_LIMIT],
    )
