"""The execs that find files and lines."""

import itertools

from cursord.api.messages import Entry, Listing
from cursord.channels.agent.request_context import directory_tree
from cursord.channels.tools.context import ToolContext
from cursord.channels.tools.listings import describe, search
from cursord.channels.tools.requests import Effects, Failed
from cursord.generated import agent as pb


def grep(args: pb.GrepArgs, context: ToolContext) -> Effects[pb.GrepResult]:
    path = context.absolute(args.path)
    limit = max(args.head_limit, 0)
    offset = max(args.offset, 0)
    mode = args.output_mode if args.output_mode in ("files_with_matches", "count") else "content"
    if args.pattern:
        listing = yield from search(
            context,
            "grep",
            pattern=args.pattern,
            path=path,
            glob=args.glob,
            outputMode=mode,
            ignoreCase=args.case_insensitive,
            before=max(args.context_before or args.context, 0),
            after=max(args.context_after or args.context, 0),
            multiline=args.multiline,
            fileType=args.type,
            limit=limit,
            offset=offset,
        )
    elif args.glob:  # Cursor's Glob tool.
        mode = "files_with_matches"
        offset = 0
        listing = yield from search(context, "glob", pattern=args.glob, path=path, limit=limit)
    else:
        raise Failed("Give a pattern to search for, or a glob to list files.")
    entries = listing.get("entries", [])
    if path == context.absolute(""):
        entries = [_from_root(entry) for entry in entries]
    found = _grep_result(mode, entries)
    if mode == "content" and (args.context or args.context_before or args.context_after):
        found.content.total_lines += _gaps(entries)
    member = getattr(found, found.WhichOneof("result") or "")
    # The search stops at the limit, so the totals are then only lower bounds.
    member.client_truncated = member.ripgrep_truncated = listing.get("truncated", False)
    if limit and member.client_truncated:
        member.head_limit_applied = limit
    if offset:
        member.offset_applied = offset
    results = {context.cwd or path: found}
    return pb.GrepResult(
        success=pb.GrepSuccess(pattern=args.pattern, path=args.path, output_mode=mode, workspace_results=results)
    )


def ls(args: pb.LsArgs, context: ToolContext) -> Effects[pb.LsResult]:
    path = context.absolute(args.path)
    listing = yield from search(context, "ls", path=path, ignore=list(args.ignore))
    return pb.LsResult(
        success=pb.LsSuccess(directory_tree_root=directory_tree(path, _paths(listing.get("entries", []))))
    )


def pi_grep(args: pb.PiGrepExecArgs, context: ToolContext) -> Effects[pb.PiGrepExecResult]:
    listing = yield from search(
        context,
        "grep",
        pattern=args.pattern,
        path=context.absolute(args.path),
        glob=args.glob,
        outputMode="content",
        ignoreCase=args.ignore_case,
        literal=args.literal,
        before=max(args.context, 0),
        after=max(args.context, 0),
        limit=max(args.limit, 0),
    )
    return pb.PiGrepExecResult(success=pb.PiGrepExecSuccess(output=describe(listing), truncation=_truncation(listing)))


def pi_find(args: pb.PiFindExecArgs, context: ToolContext) -> Effects[pb.PiFindExecResult]:
    path = context.absolute(args.path)
    listing = yield from search(context, "glob", pattern=args.pattern, path=path, limit=max(args.limit, 0))
    return pb.PiFindExecResult(success=pb.PiFindExecSuccess(output=describe(listing), truncation=_truncation(listing)))


def pi_ls(args: pb.PiLsExecArgs, context: ToolContext) -> Effects[pb.PiLsExecResult]:
    listing = yield from search(context, "ls", path=context.absolute(args.path), limit=max(args.limit, 0))
    return pb.PiLsExecResult(success=pb.PiLsExecSuccess(output=describe(listing), truncation=_truncation(listing)))


def _from_root(entry: Entry) -> Entry:
    """Cursor's own client writes `./` before what it finds from the workspace's root."""
    path = entry.get("path", "")
    return entry if path.startswith(("/", "./", "../")) else {**entry, "path": f"./{path}"}


def _gaps(entries: list[Entry]) -> int:
    """The breaks between runs of lines, each of which Cursor's own client counts as a line."""
    return sum(
        before.get("path") != after.get("path") or before.get("line", 0) + 1 != after.get("line")
        for before, after in itertools.pairwise(entries)
    )


def _grep_result(mode: str, entries: list[Entry]) -> pb.GrepUnionResult:
    if mode == "files_with_matches":
        return pb.GrepUnionResult(files=pb.GrepFilesResult(files=_paths(entries), total_files=len(entries)))
    if mode == "count":
        counts = [pb.GrepFileCount(file=entry.get("path"), count=entry.get("count")) for entry in entries]
        total = sum(count.count for count in counts)
        return pb.GrepUnionResult(count=pb.GrepCountResult(counts=counts, total_files=len(counts), total_matches=total))
    matched = sum(not entry.get("context") for entry in entries)
    content = pb.GrepContentResult(total_lines=len(entries), total_matched_lines=matched)
    for path, lines in itertools.groupby(entries, key=lambda entry: entry.get("path")):
        matches = content.matches.add(file=path).matches
        for line in lines:
            matches.add(line_number=line.get("line"), content=line.get("text"), is_context_line=line.get("context"))
    return pb.GrepUnionResult(content=content)


def _paths(entries: list[Entry]) -> list[str]:
    return [entry.get("path", "") for entry in entries]


def _truncation(listing: Listing) -> pb.PiTruncation | None:
    return pb.PiTruncation(truncated=True) if listing.get("truncated") else None
