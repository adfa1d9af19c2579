"""`cursord inbox`, `approve`, `deny` and `answer`."""

import os
import shlex
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress

from cursord.api import items
from cursord.api.arguments import Parser
from cursord.api.errors import Code, CursordError
from cursord.api.exits import Exit
from cursord.api.messages import InboxItem, ItemAnswer
from cursord.api.text import exact, unpadded
from cursord.cli.confirming import decide
from cursord.cli.describing import Line, diff_lines
from cursord.cli.dialogues import ask_questions, choice_of, question_lines
from cursord.cli.options import parser_for
from cursord.cli.printing import Printer
from cursord.cli.terminal import one_line, print_json, styled, tell
from cursord.client import Client, Job
from cursord.client import inbox as answering
from cursord.toolbox.asking import item_answer

CHECK_SECONDS = 0.5  # How soon a prompt goes once its item has been answered elsewhere.
TITLE_WIDTH = 160
EMPTY = "Nothing waits for you."


def inbox(argv: list[str]) -> int:
    parser = parser_for("inbox", "Show what waits for you. At a terminal, go through it.", session=False)
    parser.add_argument("--list", action="store_true", help="only show it, even at a terminal")
    args = parser.parse_args(argv)
    client = Client()
    waiting = _waiting(client)
    if args.json:
        print_json(waiting)
    elif not waiting:
        tell(EMPTY)
    elif args.list or not all(map(os.isatty, (0, 1, 2))):
        for item in waiting:
            for text, style in [*_heading(item), *_body(item), (_commands(item), "dim"), ("", "")]:
                print(styled(exact(text), style, sys.stdout))
    else:
        _go_through(client)
    return Exit.OK


def approve(argv: list[str]) -> int:
    args = _parser("approve", "Allow something that waits in the inbox.").parse_args(argv)
    answering.refuse_in_tool()
    client = Client()
    item = _find(client, args.id)
    if item["kind"] == "question":
        raise CursordError(Code.INVALID_ARGUMENT, f"That is a question. Use `cursord answer {item['id']} TEXT`.")
    return _settle(client, item, {"approved": True}, as_json=args.json)


def deny(argv: list[str]) -> int:
    parser = _parser("deny", "Refuse something that waits in the inbox, or skip a question.")
    parser.add_argument("reason", nargs="*", metavar="REASON", help="what the model is told")
    args = parser.parse_args(argv)
    client = Client()
    item = _find(client, args.id)
    reason = " ".join(args.reason)
    if item["kind"] == "question":
        reason = f"{items.SKIPPED} {reason}".strip()
    return _settle(client, item, {"text": reason}, as_json=args.json)


def answer(argv: list[str]) -> int:
    parser = _parser("answer", "Answer a question that waits in the inbox, or say what to change in a plan.")
    parser.add_argument("text", nargs="+", metavar="TEXT", help="an option's number, or words; one for each question")
    args = parser.parse_args(argv)
    answering.refuse_in_tool()
    client = Client()
    item = _find(client, args.id)
    return _settle(client, item, _answer_in_words(item, args.text), as_json=args.json, outcome="answered")


def _parser(name: str, summary: str) -> Parser:
    parser = parser_for(name, summary, session=False)
    parser.add_argument("id", metavar="ID", help="as `cursord inbox` shows it")
    return parser


def _waiting(client: Client) -> list[InboxItem]:
    return client.list_inbox().get("items", [])


def _find(client: Client, item_id: str) -> InboxItem:
    wanted = item_id.strip().lower()
    if wanted and (found := client.list_inbox({"id": wanted}).get("items")):
        return found[0]
    message = f"Nothing waits under {item_id[:40]!r}: it was answered or has changed, or its turn has ended."
    raise CursordError(Code.NOT_FOUND, f"{message} `cursord inbox` shows what waits.")


def _answer_in_words(item: InboxItem, texts: list[str]) -> ItemAnswer:
    whole = " ".join(texts).strip()
    if not whole:
        raise CursordError(Code.INVALID_ARGUMENT, f"The answer is empty. `cursord deny {item['id']}` gives none.")
    if item["kind"] == "plan":
        return {"text": whole}
    if item["kind"] != "question":
        raise CursordError(Code.INVALID_ARGUMENT, f"That takes a yes or a no. {_commands(item)}")
    questions = item.get("questions") or [{}]
    if len(texts) == len(questions):
        return {"choices": [choice_of(question, text) for question, text in zip(questions, texts, strict=True)]}
    if len(questions) == 1:
        return {"choices": [choice_of(questions[0], whole)]}
    return {"choices": [{"questionId": question.get("id", ""), "text": whole} for question in questions]}


def _settle(client: Client, item: InboxItem, given: ItemAnswer, *, as_json: bool = False, outcome: str = "") -> int:
    answering.answer(client, item, given)
    outcome = outcome or items.outcome(given)
    if as_json:
        print_json({"id": item["id"], "session": item["session"], "outcome": outcome})
    else:
        print(f"{outcome.title()}: {one_line(item['title'], TITLE_WIDTH)}")
    with suppress(CursordError):  # The answer is journalled, whatever happens to the daemon or the session now.
        session = client.get_session({"session": item["session"]})
        if not (session.get("hasOwner") or "status" in session):
            tell(f"No client runs its tools now. `cursord retry {shlex.quote(item['session'])}` carries the turn on.")
    return Exit.OK


def _go_through(client: Client) -> None:
    """Items that arrive meanwhile are taken too."""
    answering.refuse_in_tool()
    screen = Printer("", as_json=False)
    seen = set()
    while item := next((each for each in _waiting(client) if each["id"] not in seen), None):
        seen.add(item["id"])
        prompting = Job(item["session"], {"id": item["callId"]})
        threading.Thread(target=_stop_when_gone, args=[client, item, prompting], daemon=True).start()
        try:
            screen.say([("", ""), *_heading(item)])
            given = _ask(screen, item, prompting)
            if prompting.stopped.is_set():
                tell("That no longer waits.", "dim")
            elif given is not None:
                _settle(client, item, given)
        except CursordError as error:
            tell(one_line(error.message), "yellow")
        finally:
            prompting.stop()
    left = len(_waiting(client))
    tell(f"{left} left for later." if left else "Nothing more waits for you.", "dim")


def _stop_when_gone(client: Client, item: InboxItem, prompting: Job) -> None:
    while not prompting.stopped.wait(CHECK_SECONDS):
        with suppress(CursordError):
            if not client.list_inbox({"session": item["session"], "id": item["id"]}).get("items"):
                prompting.stop()


def _ask(screen: Printer, item: InboxItem, prompting: Job) -> ItemAnswer | None:
    """None leaves the item for later. Unlike in a turn, a bare Enter refuses nothing."""
    if item["kind"] == "question":
        choices = ask_questions(screen, [], item.get("questions", []), prompting)
        return {"choices": choices} if choices else None
    scope = f" a: {one_line(item['scope'])}, until its client exits." if item.get("scope") else ""
    lines = [*_body(item), (f"y: once.{scope} n: no. Space: say why not. Enter: later.", "dim")]
    question = "Allow? [y/a/n] " if scope else "Allow? [y/n] "
    decision = decide(screen, lines, question, prompting, keys="yna" if scope else "yn")
    return item_answer(decision) if decision else None


def _heading(item: InboxItem) -> list[Line]:
    place = f" in {item['cwd']}" if item.get("cwd") else ""
    source = (one_line(f"{item['id']}  session {item['session']}{place}"), "bold")
    if any(question.get("prompt") == item["title"] for question in item.get("questions", [])):
        return [source]
    return [source, (one_line(item["title"]), "yellow")]


def _body(item: InboxItem) -> Iterator[Line]:
    detail = item.get("detail", "")
    if item.get("isDiff"):
        yield from diff_lines(detail)
    elif detail:
        yield from ((f"  {line}", "") for line in unpadded(detail).removesuffix("\n").split("\n"))
    for question in item.get("questions", []):
        yield from question_lines(question)


def _commands(item: InboxItem) -> str:
    item_id = one_line(item["id"])
    first = f"answer {item_id} TEXT" if item["kind"] == "question" else f"approve {item_id}"
    return f"Use `cursord {first}` or `cursord deny {item_id}`."
