"""`cursord run` and `cursord retry`: one turn, with this folder's tools."""

from __future__ import annotations

import json
import os
import time
from contextlib import closing
from functools import partial

from cursord.api import sdk
from cursord.api.errors import Code, CursordError
from cursord.api.exits import Exit
from cursord.api.text import well_formed
from cursord.cli import options, prompt
from cursord.cli.describing import context_fill, tokens
from cursord.cli.executor import ToolExecutor
from cursord.cli.interrupts import Interrupts
from cursord.cli.printing import Printer
from cursord.cli.session_folder import session_folder
from cursord.client import Client

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from argparse import Namespace, _ArgumentGroup
    from collections.abc import Callable, Iterable, Iterator

    from cursord.api.arguments import Parser
    from cursord.api.messages import RetryTurnRequest, Session, StartTurnRequest
    from cursord.cli.detaching import Foreground
    from cursord.cli.results import AnswerSchema, ResultPrinter
    from cursord.client import Turn


def run(argv: list[str]) -> int:
    parser = options.parser_for("run", "Ask for something, and let the model work in this folder.", session=False)
    parser.add_argument("prompt", nargs="*", metavar="PROMPT", help="the message; what is piped in is added to it")
    parser.add_argument("--image", action="append", default=[], metavar="FILE", help="add a picture; may be repeated")
    _add_detach_option(parser)
    options.add_turn_options(parser)
    options.add_capture_option(parser)
    add_script_options(parser).add_argument("--schema", metavar="FILE", help="print JSON that matches this schema")
    args = options.parse_with_prompt(parser, argv)
    foreground = _prepare_to_detach(args, ["run", *argv]) if args.detach else None
    started = time.monotonic()
    text = prompt.message(args.prompt, args.timeout)
    if args.timeout:  # Whole seconds spent waiting for standard input count against it.
        args.timeout = max(args.timeout - int(time.monotonic() - started), min(args.timeout, 1))
    if not text.strip() and not args.image:
        raise CursordError(Code.INVALID_ARGUMENT, 'There is no prompt. Try: cursord run "fix the failing test"')
    client = Client()
    request: StartTurnRequest = {"text": text, "capture": args.capture}
    if args.prompt and args.prompt[0].startswith("/"):
        request["title"] = well_formed(" ".join(args.prompt))
    if args.image:
        from cursord.cli.images import load_images

        request["images"] = load_images(args.image)
    if args.schema:
        args.schema = os.path.abspath(args.schema)  # The folder may be about to change.
    with session_folder(client, args):
        return RunCommand(client, args, foreground).start({**options.turn_request(client, args), **request})


def _add_detach_option(parser: Parser) -> None:
    parser.add_argument("--detach", action="store_true", help="print the session's name, and go on with no terminal")


def _prepare_to_detach(args: Namespace, argv: list[str]) -> Foreground:
    from cursord.cli.detaching import make_detachable

    if args.result or args.fail_on_refusal or getattr(args, "schema", None) is not None:
        advice = "Give --result or --fail-on-refusal to `cursord attach SESSION --once`; --schema needs a plain run."
        raise CursordError(Code.INVALID_ARGUMENT, f"--detach does not wait for the answer. {advice}")
    foreground = make_detachable(argv)

    from cursord.config import load_config

    load_config()  # Later there would be nobody to tell of a fault in it.
    return foreground


def retry(argv: list[str]) -> int:
    parser = options.parser_for(
        "retry", "Carry on a turn that failed, was cancelled or lost its client.", session=False
    )
    parser.add_argument("session", nargs="?", metavar="SESSION", help="default: this folder's last one")
    _add_detach_option(parser)
    options.add_permission_options(parser)
    options.add_model_options(parser)
    options.add_capture_option(parser)
    add_script_options(parser)
    args = parser.parse_args(argv)
    foreground = _prepare_to_detach(args, ["retry", *argv]) if args.detach else None
    client = Client()
    name = options.last_session(client, "Name a session.") if args.session is None else args.session
    session = client.get_session({"session": name})
    request: RetryTurnRequest = {"session": name, "model": args.model, "capture": args.capture}
    request["modelOptions"] = options.model_options(args)
    with session_folder(client, args):
        if "status" in session or session.get("hasOwner") or args.model or request["modelOptions"]:
            return RunCommand(client, args, foreground).retry(session, request)
        return RunCommand(client, args, foreground).take_over(session)


def add_script_options(parser: Parser) -> _ArgumentGroup:
    group = parser.add_argument_group("scripts")
    group.add_argument("--result", action="store_true", help="print only the final answer on stdout")
    group.add_argument("--fail-on-refusal", action="store_true", help="exit with 10 if a tool call was refused")
    return group


def refusal_error(status: int, refused: list[str], args: Namespace) -> CursordError | None:
    if status == Exit.OK and refused and args.fail_on_refusal:
        return CursordError(Code.TOOL_REFUSED, "A tool call was refused, and --fail-on-refusal is set.")
    return None


class RunCommand:
    """A turn whose tools this process owns, shown on the standard streams."""

    def __init__(self, client: Client, args: Namespace, foreground: Foreground | None = None) -> None:
        """With `foreground`, the process becomes a worker as soon as its turn has started."""
        self._client = client
        self._foreground = foreground
        self._args = args
        tools = not getattr(args, "no_tools", False)
        self._cwd = options.workspace(tools=tools)
        self._schema: AnswerSchema | None = None
        self._results: ResultPrinter | None = None
        prompts = "prompt" not in args
        only_result = args.result
        schema_file = getattr(args, "schema", None)
        if args.json or only_result or schema_file is not None:
            from cursord.cli import results

            self._schema = None if schema_file is None else results.AnswerSchema(schema_file)
            self._results = results.ResultPrinter(
                self._cwd, as_json=args.json, only_result=only_result, prompts=prompts
            )
        self._printer = self._results or Printer(self._cwd, as_json=args.json, prompts=prompts)
        self._printer.interactive &= not foreground
        self._executor = ToolExecutor(self._cwd, self._printer, yes=args.yes, tools=tools, waits=bool(foreground))

    def start(self, request: StartTurnRequest) -> int:
        if self._args.session:
            self._confirm_folder(options.find_session(self._client, self._args.session))
        if self._printer.interactive:
            sign_in_if_needed(self._client, self._args.channel)
        request = self._executor.add_offer(request)
        if self._schema:
            request["text"] += f"\n\n{self._schema.instruction}"
        return self._follow(self._turns(request))

    def retry(self, session: Session, request: RetryTurnRequest) -> int:
        self._confirm_folder(session)
        return self._follow([partial(self._client.retry, request, self._executor.perform)])

    def take_over(self, session: Session) -> int:
        if "status" in session:
            raise CursordError(Code.NO_TURN, f"{session['session']!r} has no unfinished turn. Use `cursord run`.")
        self._confirm_folder(session)
        return self._follow([partial(self._client.join, session["session"], self._executor.perform)])

    def _confirm_folder(self, session: Session) -> None:
        if session.get("cwd", self._cwd) != self._cwd and not self._args.any_folder:
            from cursord.cli.confirming import confirm_folder  # Too slow to import for the usual case.

            confirm_folder(self._printer, session, self._cwd)

    def _turns(self, request: StartTurnRequest) -> Iterator[Callable[[], Turn]]:
        """The turn that was asked for, and another if its answer does not match the schema."""
        started = time.monotonic()
        yield partial(self._client.start, request, self._executor.perform)
        while self._schema and self._results and (text := self._schema.correction(str(self._results.answer))):
            self._printer.say([("The answer does not match the schema. Asking once more.", "yellow")])
            request = {**request, "text": text, "images": []}
            if self._args.timeout:
                request["timeoutSeconds"] = max(self._args.timeout - (time.monotonic() - started), 1)
            yield partial(self._client.start, request, self._executor.perform)

    def _follow(self, turns: Iterable[Callable[[], Turn]]) -> int:
        try:
            self._relay_all(turns)
        except BaseException:
            if self._results:
                self._executor.refusals()
                self._results.abandon(self._executor.refused)
            raise
        error = refusal_error(self._printer.status, self._executor.refused, self._args)
        if self._results:
            self._results.conclude(self._executor.refused, self._schema, error)
        return Exit.REFUSED if error else self._printer.status

    def _relay_all(self, turns: Iterable[Callable[[], Turn]]) -> None:
        with Interrupts(getattr(self._args, "timeout", None)) as interrupts, closing(self._executor):
            for begin in turns:
                with begin() as turn:
                    interrupts.protect(turn)
                    if self._foreground:
                        self._relay_detached(turn, self._foreground)
                    else:
                        relay(turn, self._printer, self._executor)
                if self._printer.status != Exit.OK:
                    break
        if self._printer.interactive and turn.ended:
            spent = tokens(turn.ended.get("usage", {}))
            context = context_fill(turn.ended.get("context", {}))
            self._printer.say([(f"session {turn.session} · tokens {spent} · {context}", "dim")])
        self._printer.say(self._executor.refusals())
        interrupts.exit_if_signalled()

    def _relay_detached(self, turn: Turn, foreground: Foreground) -> None:
        foreground.leave(self._client, json.dumps({"session": turn.session}) if self._args.json else turn.session)
        try:
            relay(turn, self._printer, self._executor)
        finally:
            foreground.report_end(turn)


def relay(turn: Turn, printer: Printer, executor: ToolExecutor) -> None:
    """Show a turn to its end. Cancel it if going on would spend the allowance for nothing."""
    try:
        for event in turn:
            printer.show(event)
            executor.note(event)
            if executor.bad_config:
                Client().cancel_turn({"session": turn.session})
                raise executor.bad_config
    except OSError as error:  # Nobody gets the answer: the pipe is closed, the disk full or the terminal gone.
        Client().cancel_turn({"session": turn.session})
        if isinstance(error, BrokenPipeError):
            raise
        raise CursordError(Code.STORAGE, f"Cannot write the answer: {error.strerror}.") from error
    except CursordError:
        printer.end_lines()
        raise


def sign_in_if_needed(client: Client, channel: str | None) -> None:
    status = client.get_status()
    if channel and (channel == sdk.CHANNEL) != (status.get("channel") == sdk.CHANNEL):
        return  # The status is another account's. If this one needs a sign-in, the turn's error says so.
    account = status.get("account", {})
    if not account.get("source") or account.get("problem", {}).get("code") == Code.NOT_SIGNED_IN:
        from cursord.cli.setup.channel import offer_sign_in

        offer_sign_in()
