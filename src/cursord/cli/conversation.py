"""The messages and slash commands of `cursord chat`."""

import argparse
from collections.abc import Callable

from cursord.api.credentials import credential_digest
from cursord.api.errors import Code, CursordError
from cursord.api.messages import GetUsageRequest, Message, Model, ModelOptions, Session
from cursord.cli import options
from cursord.cli.account import usage_sections
from cursord.cli.confirming import confirm_folder
from cursord.cli.describing import context_fill
from cursord.cli.executor import ToolExecutor
from cursord.cli.screen import Screen
from cursord.client import Client, Turn

COMMANDS = {
    "/model": "list the models; with a name, use it from the next message on",
    "/fast": "switch the faster, dearer tier on or off",
    "/mode": "agent, ask or plan",
    "/compact": "have Cursor summarise the conversation",
    "/usage": "show the plan's allowance and this session's tokens",
    "/retry": "carry on a turn that failed, was cancelled or lost its client",
    "/help": "show this",
    "/quit": "leave",
}
USAGE_DAYS = 30
KEYS = "Enter sends, or steers a running turn. Alt-Enter adds a line. Ctrl-C cancels the turn. Ctrl-D leaves."


class Conversation:
    """Carries out messages and slash commands, one at a time. `handle` raises CursordError for one that fails."""

    def __init__(self, args: argparse.Namespace, screen: Screen, follow: Callable[[Turn], None]) -> None:
        self.client = Client()
        self._next = options.turn_request(self.client, args)  # Its model and mode are changes still to be sent.
        self.name = self._next["session"]
        self._screen = screen
        self._follow = follow
        tools = not args.no_tools
        self.executor = ToolExecutor(options.workspace(tools=tools), screen, yes=args.yes, tools=tools)
        self._any_folder = args.any_folder
        self._confirmed_folder = ""
        self.session: Session = {}
        self._refresh()

    def close(self) -> None:
        self.executor.close()

    @property
    def status(self) -> str:
        model = self._next["model"] or self.session.get("model", "default model")
        effort = self._next["modelOptions"].get("effort") or self._remembered().get("effort")
        parts = [
            model,
            effort,
            "fast" if self._fast() else "",
            self._mode(),
            context_fill(self.session.get("context", {})),
        ]
        return " · ".join(filter(None, [*parts, self.name]))

    def transcript(self) -> list[Message]:
        if not self.session:
            return []
        return self.client.get_session({"session": self.name, "transcript": True}).get("messages", [])

    def confirm_folder(self, screen: Screen | None = None) -> None:
        """Done before every turn, since another client may have moved the session meanwhile."""
        self._refresh()
        if not self._any_folder and self.session.get("cwd") != self._confirmed_folder:
            confirm_folder(screen or self._screen, self.session, self._next["cwd"])
            self._confirmed_folder = self.session.get("cwd", "")

    def handle(self, text: str) -> None:
        if not is_command(text) or text == "/retry":
            self.confirm_folder()
        if not is_command(text):
            request = self.executor.add_offer({**self._next, "text": text})
            self._turn(self.client.start(request, self.executor.perform), applies=True)
            return
        name, _, argument = text.partition(" ")
        match name, argument.strip():
            case "/model", "":
                names = (model["name"] for model in self._models())
                self._tell(f"Models: {', '.join(names)}. `cursord models` says more.")
            case "/model", model:
                self._look_up(model)
                self._next |= {"model": model, "modelOptions": {}}
                self._tell(f"The next message goes to {model}.")
            case "/fast", "" | "on" | "off" as wanted:
                self._set_fast(wanted == "on" if wanted else not self._fast())
            case "/mode", mode if mode in options.MODES:
                self._next["mode"] = mode
                self._tell(f"Now in {mode} mode.")
            case "/compact" | "/retry", "" if not self.session:
                raise CursordError(Code.INVALID_ARGUMENT, f"There is nothing to {name[1:]} yet. Send a message first.")
            case "/compact", "":
                self.client.compact({"session": self.name})
                self._turn(self.client.join(self.name, self.executor.perform))
            case "/retry", "" if self.unfinished:
                self._turn(self.client.join(self.name, self.executor.perform))
            case "/retry", "":
                model = self._next["model"]
                chosen = self._next["modelOptions"]
                self._turn(
                    self.client.retry(
                        {"session": self.name, "model": model, "modelOptions": chosen}, self.executor.perform
                    )
                )
            case "/usage", "":
                asked: GetUsageRequest = {
                    "session": self.name,
                    "days": USAGE_DAYS,
                    "credentialDigest": credential_digest(),
                }
                self._tell("\n\n".join(usage_sections(self.client.get_usage(asked), USAGE_DAYS)))
            case "/help", _:
                self._tell("\n".join([*(f"{name:10}{summary}" for name, summary in COMMANDS.items()), KEYS]))
            case _:
                advice = f"{name}: {COMMANDS[name]}." if name in COMMANDS else f"{name} is not a command. Try /help."
                raise CursordError(Code.INVALID_ARGUMENT, advice)

    @property
    def unfinished(self) -> bool:
        return "turns" in self.session and "status" not in self.session

    def _turn(self, turn: Turn, *, applies: bool = False) -> None:
        with turn:
            if applies:  # The session remembers them now, and the model may change the mode itself.
                self._refresh()
                self._next |= {"model": "", "modelOptions": {}, "mode": ""}
            self._follow(turn)
        self._screen.say(self.executor.refusals("/mode agent"))
        self._refresh()

    def _models(self, model_id: str = "") -> list[Model]:
        return self.client.list_models({"model": model_id, "credentialDigest": credential_digest()}).get("models", [])

    def _look_up(self, model_id: str) -> Model | None:
        """Raises if the id is wrong. None if there is no list to check it against, which a turn can do without."""
        try:
            return next(iter(self._models(model_id)), None)
        except CursordError as error:
            if error.code in (Code.UNKNOWN_MODEL, Code.INVALID_ARGUMENT):
                raise
            return None

    def _set_fast(self, fast: bool) -> None:
        model_id = self._next["model"] or self.session.get("model")
        if fast and model_id and (model := self._look_up(model_id)) and not model.get("fast"):
            raise CursordError(Code.INVALID_ARGUMENT, f"{model['name']} has no fast tier. /model chooses another.")
        self._next["modelOptions"]["fast"] = fast
        self._tell(f"Fast is {'on' if fast else 'off'}.")

    def _refresh(self) -> None:
        self.session = options.find_session(self.client, self.name)

    def _remembered(self) -> ModelOptions:
        return {} if self._next["model"] else self.session.get("modelOptions", {})

    def _fast(self) -> bool:
        return self._next["modelOptions"].get("fast", self._remembered().get("fast", False))

    def _mode(self) -> str:
        return self._next["mode"] or self.session.get("mode", "agent")

    def _tell(self, text: str) -> None:
        self._screen.say([(text, "")])


def is_command(text: str) -> bool:
    """Not every message that opens with a slash is one: /etc/hosts is a path."""
    return text.startswith("/") and text.split()[0][1:].isalpha()
