"""`cursord sessions`, `cancel` and `journal`."""

import argparse
import os
import sys
from pathlib import Path

from cursord.api import paths, undo_folders
from cursord.api.arguments import Parser
from cursord.api.exits import Exit
from cursord.api.messages import SearchMatch, Session, TurnReport
from cursord.api.text import safe
from cursord.cli import worktrees
from cursord.cli.describing import context_fill, tokens
from cursord.cli.figures import local_time
from cursord.cli.options import count, parser_for, session_to_show, workspace
from cursord.cli.terminal import one_line, print_json, styled, table, tell
from cursord.cli.transcripts import markdown
from cursord.client import Client

TITLE_WIDTH = 48
DOING_WIDTH = 80


def sessions(argv: list[str]) -> int:
    parser = Parser(prog="cursord sessions", description="List, search, read, copy and erase sessions.")
    actions = parser.add_subparsers(required=True, metavar="ACTION")

    def action(name: str, summary: str, *positionals: str) -> Parser:
        added = actions.add_parser(name, help=summary, description=summary)
        for positional in positionals:
            added.add_argument(positional, metavar=positional.upper())
        added.add_argument("--json", action="store_true", help="print JSON")
        added.set_defaults(act=_ACTIONS[name])
        return added

    listing = action("list", "list sessions, the most recently used first (the default)")
    listing.add_argument("--here", action="store_true", help="only those of this folder")
    search = action("search", "find the sessions in which all these words were asked or answered")
    search.add_argument("text", metavar="TEXT")
    search.add_argument("--limit", type=count, default=0, metavar="N", help="show this many (default: 100)")
    action("show", "describe a session and print its transcript", "session")
    fork = action("fork", "copy a session", "session", "name")
    fork.add_argument("--turn", default="", help="the last turn to copy, as `cursord journal` names it")
    action("rename", "rename a session", "session", "name")
    action("export", "print a session as Markdown, or as JSON", "session")
    action("delete", "erase a session from the disk", "session")
    if set(argv) <= {"--json", "--here"}:
        argv = ["list", *argv]
    if argv[0] == "--json":
        argv = [argv[1], "--json", *argv[2:]]
    args = parser.parse_args(_with_literal_text(argv) if argv[0] == "search" else argv)
    args.act(Client(), args)
    return Exit.OK


def _with_literal_text(argv: list[str]) -> list[str]:
    """Whatever is not one of the search's own options is its text, even `--force`."""
    own = [argv[0]]
    text: list[str] = []
    words = iter(argv[1:])
    for word in words:
        if word == "--":
            text += words
        elif word == "--limit":
            own += [word, next(words, "")]
        elif word in ("--json", "-h", "--help") or word.startswith("--limit="):
            own.append(word)
        else:
            text.append(word)
    return [*own, f" {' '.join(text)}"]  # To argparse, what starts with a space is no option.


def _search(client: Client, args: argparse.Namespace) -> None:
    # There is no time limit, because the first search of a large journal has to index it.
    results = client.search_sessions({"text": args.text, "limit": args.limit}, timeout=None)
    matches = results.get("matches", [])
    if args.json:
        print_json(matches)
    elif matches:
        print("\n".join(map(_match, matches)))
    else:
        tell("No session has all of those words.")
    if (total := results.get("total", 0)) > len(matches):
        tell(f"These are {len(matches):,} of {total:,} sessions. Add a word, or --limit {total}.")


def _match(match: SearchMatch) -> str:
    facts = [local_time(match.get("usedAt", 0)), match.get("host", ""), os.path.basename(match.get("cwd", ""))]
    heading = "  ".join(one_line(fact) for fact in [*facts, one_line(match.get("title", ""), TITLE_WIDTH)] if fact)
    name = styled(one_line(match["session"]), "bold", sys.stdout)
    verb = "asked" if match.get("role") == "user" else "answered"
    return f"{name}  {styled(heading, 'dim', sys.stdout)}\n  {verb}: {one_line(match.get('snippet', ''))}"


def _list(client: Client, args: argparse.Namespace) -> None:
    found = client.list_sessions({"cwd": workspace()} if args.here else {}).get("sessions", [])
    if args.json:
        print_json({"sessions": found})
    elif found:
        doing = "DOING" if any("doing" in session for session in found) else ""
        print(table(["SESSION", "USED", "TURNS", "STATE", "HOST", "FOLDER", "TITLE", doing], map(_row, found)))
    else:
        tell("No sessions yet. `cursord run PROMPT` starts one.")


def _row(session: Session) -> list[object]:
    used = local_time(session.get("usedAt", 0))
    title = one_line(session.get("title", ""), TITLE_WIDTH)
    folder = os.path.basename(session.get("cwd", ""))  # `sessions show` gives the whole path.
    doing = one_line(session.get("doing", ""), DOING_WIDTH)
    host = session.get("host", "")
    return [session["session"], used, session.get("turns", 0), _state(session), host, folder, title, doing]


def _state(session: Session) -> str:
    if session.get("status") in ("FAILED", "CANCELLED"):
        return session["status"].lower()
    state = session.get("state", "unfinished").lower()
    return "waiting for you" if state == "waiting" else state


def _with_transcript(client: Client, name: str) -> Session:
    return client.get_session({"session": session_to_show(client, name)["session"], "transcript": True})


def _show(client: Client, args: argparse.Namespace) -> None:
    session = _with_transcript(client, args.session)
    if args.json:
        print_json(session)
        return
    facts = {
        "Folder": session.get("cwd"),
        "Host": session.get("host"),
        "Model": f"{session.get('model', 'auto')}, {context_fill(session.get('context', {}))}",
        "Mode": session.get("mode"),
        "Used": local_time(session.get("usedAt", 0)),
        "State": _state(session),
        "Doing": session.get("doing"),
        "Waits for": ", ".join(call["name"] for call in session.get("openCalls", [])),
    }
    print(table(["Session", session["session"]], (fact for fact in facts.items() if fact[1])), end="\n\n")
    sys.stdout.write(safe(markdown(session)))


def _export(client: Client, args: argparse.Namespace) -> None:
    session = _with_transcript(client, args.session)
    if args.json:
        print_json(session)
    else:
        sys.stdout.write(safe(markdown(session)))


def _fork(client: Client, args: argparse.Namespace) -> None:
    copy = client.fork_session({"session": args.session, "name": args.name, "turnId": args.turn})
    _report(args, copy, f"Copied {args.session} to {args.name}.")


def _rename(client: Client, args: argparse.Namespace) -> None:
    renamed = client.rename_session({"session": args.session, "name": args.name})
    undo_folders.rename(Path(paths.state_dir()), args.session, args.name)  # In case the daemon is on another machine.
    _report(args, renamed, f"Renamed {args.session} to {args.name}.")


def _delete(client: Client, args: argparse.Namespace) -> None:
    session = client.get_session({"session": args.session})
    folder = session.get("cwd")
    client.delete_session({"session": args.session})
    state = Path(paths.state_dir())  # The daemon may be on another machine.
    if session.get("status") != "COMPLETED":
        undo_folders.mark_gone(state, args.session)
    undo_folders.erase(state, args.session)
    _report(args, {"session": args.session, "deleted": True}, f"Erased {args.session}.")
    if folder and (worktree := worktrees.find(folder)):
        other = worktree.session_in_it(client)
        tell(one_line(worktree.kept(f"the session {other} works in it") if other else worktree.remove()))


_ACTIONS = {
    "list": _list,
    "search": _search,
    "show": _show,
    "fork": _fork,
    "rename": _rename,
    "export": _export,
    "delete": _delete,
}


def _report(args: argparse.Namespace, value: object, sentence: str) -> None:
    if args.json:
        print_json(value)
    else:
        print(one_line(sentence))


def cancel(argv: list[str]) -> int:
    args = parser_for("cancel", "End a session's running turn.").parse_args(argv)
    client = Client()
    running = "status" not in client.get_session({"session": args.session})
    client.cancel_turn({"session": args.session})
    sentence = f"Cancelled the turn of {args.session}." if running else f"{args.session} has no running turn."
    _report(args, {"session": args.session, "cancelled": running}, sentence)
    return Exit.OK


def journal(argv: list[str]) -> int:
    args = parser_for("journal", "Explain each turn of a session: its path, timing and tokens.").parse_args(argv)
    client = Client()
    report = client.get_journal({"session": session_to_show(client, args.session)["session"]})
    if args.json:
        print_json(report)
    else:
        print("\n\n".join(map(_explanation, report.get("turns", []))) or "No turns yet.")
    return Exit.OK


def _explanation(turn: TurnReport) -> str:
    ended = turn.get("ended", {})
    started = turn.get("startedAt", 0)
    timing = [f"first token after {turn['firstTokenSeconds']:.2f} s"] if "firstTokenSeconds" in turn else []
    timing += [f"{turn['seconds']:.2f} s in all"] if "seconds" in turn else []
    share = f" ({turn['cacheShare']:.0%} of input from cache)" if "cacheShare" in turn else ""
    error = ended.get("error")
    rows = [
        ("asked", one_line(turn.get("text", ""), 2 * TITLE_WIDTH)),
        *(
            (
                decision.get("path", ""),
                f"{decision.get('reason', '')} (+{max(decision.get('at', 0) - started, 0):.1f} s)",
            )
            for decision in turn.get("decisions", [])
        ),
        ("time", ", ".join(timing)),
        ("tools", turn.get("toolCalls", 0)),
        ("tokens", tokens(ended.get("usage", {})) + share),
        ("error", error and f"{error.get('code')}: {error.get('message')}"),
    ]
    status = ended.get("status", "unfinished").lower()
    facts = [turn["turnId"], local_time(started), turn.get("model"), turn.get("host"), status]
    heading = "  ".join(filter(None, facts))
    return "\n".join([safe(heading), *(f"  {name:9}{one_line(str(value))}" for name, value in rows if value)])
