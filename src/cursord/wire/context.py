"""The request context. The same offer always gives the same bytes, which the prompt cache depends on."""

import posixpath
import re
from collections.abc import Iterable
from urllib.parse import quote

from cursord.api.messages import GitState, Rule
from cursord.generated import agent as pb
from cursord.wire.offer import PROJECT_FOLDER, TERMINALS_FOLDER, Offer

GIT_STATUS_LIMIT = 4000


def request_context(offer: Offer) -> pb.RequestContext:
    project, servers = offer.project, offer.catalogue.servers
    own_rules: list[Rule] = [
        {"path": f"{PROJECT_FOLDER}/rules/{number}.md", "content": text}
        for number, text in enumerate(offer.rules)
        if text
    ]
    context = pb.RequestContext(
        env=pb.RequestContextEnv(
            os_version=project.get("os"),
            shell=project.get("shell"),
            time_zone=project.get("timeZone"),
            workspace_paths=[offer.cwd] if offer.cwd else [],
            process_working_directory=offer.cwd,
            project_folder=PROJECT_FOLDER,
            terminals_folder=TERMINALS_FOLDER,
            agent_transcripts_folder=f"{PROJECT_FOLDER}/agent-transcripts",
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
                prompt=subagent.get("prompt"),
                permission_mode=pb.CUSTOM_SUBAGENT_PERMISSION_MODE_READONLY if subagent.get("readOnly") else None,
            )
            for subagent in project.get("subagents", [])
        ],
        tools=offer.catalogue.definitions,
        web_search_enabled=offer.may_use_web,
        web_fetch_enabled=offer.may_use_web,
        env_info_complete=True,
        rules_info_complete=True,
        mcp_info_complete=True,
        mcp_file_system_info_complete=True,
        agent_skills_info_complete=True,
        custom_subagents_info_complete=True,
        git_repo_info_complete=True,
        repository_info_complete=True,
        git_status_info_complete="git" not in project or "status" in project["git"],
    )
    if servers:
        context.mcp_file_system_options.enabled = context.mcp_meta_tool_options.enabled = True
        context.mcp_file_system_options.workspace_project_dir = PROJECT_FOLDER
    for server, definitions in servers.items():
        tools = [pb.McpToolDescriptor(tool_name=definition.tool_name) for definition in definitions]
        context.mcp_meta_tool_options.mcp_descriptors.add(server_name=server, server_identifier=server, tools=tools)
    if git := project.get("git"):
        _describe_repository(context, git, offer.cwd)
    if layout := project.get("layout"):
        context.project_layouts.append(directory_tree(offer.cwd, layout))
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
            parent.num_files += 1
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


def _describe_repository(context: pb.RequestContext, git: GitState, cwd: str) -> None:
    remotes = dict(sorted(git.get("remotes", {}).items()))
    url = remotes.get("origin") or next(iter(remotes.values()), None)
    context.git_repos.add(
        path=git.get("root"),
        branch_name=git.get("branch"),
        remote_url=url,
        status=git.get("status", "")[:GIT_STATUS_LIMIT],
    )
    owner, name = ["", "", *re.split("[/:]", (url or "").rstrip("/").removesuffix(".git"))][-2:]
    context.repository_info.add(
        relative_workspace_path=".",
        remote_names=remotes.keys(),
        remote_urls=remotes.values(),
        repo_owner=owner,
        repo_name=name,
        workspace_uri=f"file://{quote(cwd)}",
    )
