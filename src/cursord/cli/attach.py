"""`cursord attach`: watching a session, or taking over its tools."""

import threading
import time
from argparse import Namespace
from contextlib import suppress

from cursord.api.errors import CursordError
from cursord.api.exits import Exit
from cursord.api.messages import Event, Session
from cursord.api.refusals import refused_by_daemon, says_no
from cursord.cli import options
from cursord.cli.describing import inbox_lines
from cursord.cli.printing import Printer
from cursord.cli.results import ResultPrinter
from cursord.cli.run import RunCommand, add_script_options, refusal_error
from cursord.cli.session_folder import session_folder
from cursord.cli.terminal import one_line, ring_bell
from cursord.client import Client

CHECK_SECONDS = 2  # No event says that a turn's client has gone, so a watcher asks.


def attach(argv: list[str]) -> int:
    parser = options.parser_for("attach", "Watch a session from its latest turn on, or take over that turn's tools.")
    parser.add_argument("--take", action="store_true", help="run the unfinished turn's tools here, until it ends")
    parser.add_argument("--once", action="store_true", help="exit when the latest turn ends, with its status")
    options.add_permission_options(parser)
    add_script_options(parser)
    args = parser.parse_args(argv)
    client = Client()
    if args.take:
        with session_folder(client, args):
            return RunCommand(client, args).take_over(client.get_session({"session": args.session}))
    session = options.session_to_show(client, args.session)
    if args.result or args.fail_on_refusal:
        args.once = True
    return _watch(client, session, args)


def _watch(client: Client, session: Session, args: Namespace) -> int:
    name = session["session"]
    cwd = session.get("cwd", "")
    results = ResultPrinter(cwd, as_json=args.json, only_result=True, prompts=True) if args.result else None
    printer = results or Printer(cwd, as_json=args.json, prompts=True)
    threading.Thread(target=_tell_of_pauses, args=[name, printer], daemon=True).start()
    refusals = []
    with client.join(name) if args.once else client.watch(name, max(session.get("turnSeq", 0) - 1, 0)) as turn:
        for event in turn:
            printer.show(event)
            if not args.json:
                printer.say(inbox_lines(event))
            if "itemPosted" in event and event["seq"] > session.get("seq", 0):
                ring_bell()
            if refusal := _refusal(event):
                refusals.append(refusal)
            if "turnEnded" in event and not args.json:
                _name_changed_files(name, event.get("turnId", ""), cwd, printer)
    error = refusal_error(printer.status, refusals, args)
    if results:
        results.conclude(refusals, None, error)
    return Exit.REFUSED if error else printer.status


def _name_changed_files(name: str, turn_id: str, cwd: str, printer: Printer) -> None:
    from cursord.toolbox.undo.wording import changed_files  # Too slow to import before the first token.

    with suppress(OSError):  # The client that ran the tools has warned of it.
        if line := changed_files(name, turn_id, cwd):
            printer.say([(one_line(line), "dim")])


def _refusal(event: Event) -> str:
    result = event.get("toolResult", {})
    if result.get("cause") == "REFUSED":
        return result.get("text") or "Refused."
    if "answer" in event and says_no(event["answer"]):
        return event["answer"].get("text") or "Refused."
    return refused_by_daemon(event)


def _tell_of_pauses(name: str, printer: Printer) -> None:
    client = Client(autostart=False)
    was_paused = False
    while True:
        time.sleep(CHECK_SECONDS)
        with suppress(CursordError):  # The watcher's own connection reports a daemon that is gone.
            session = client.get_session({"session": name})
            is_paused = session.get("state") == "PAUSED"
            if is_paused and not was_paused:
                printer.say([(one_line(f"The turn is paused, as {session.get('doing', '')}."), "yellow")])
            was_paused = is_paused
