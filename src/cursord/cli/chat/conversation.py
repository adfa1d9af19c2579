"""The session that `cursord chat` is in: its turns, its model and its tools."""

import argparse
from collections.abc import Callable

from cursord.api.credentials import credential_digest
from cursord.api.errors import Code, CursordError
from cursord.api.messages import Message, Model, ModelOptions, RetryTurnRequest, Session
from cursord.cli import options
from cursord.cli.confirming import confirm_folder
from cursord.cli.describing import context_fill
from cursord.cli.executor import ToolExecutor
from cursord.cli.screen import Screen
from cursord.client import Client, Turn


class Conversation:
    """What messages and slash commands act on. Its methods block, and raise CursordError when they fail."""

    def __init__(self, args: argparse.Namespace, screen: Screen, follow: Callable[[Turn], None]) -> None:
        self.client = Client()
        self._next = options.turn_request(self.client, args)  # Its model and mode are changes still to be sent.
        self.name = self._next["session"]
        self.screen = screen
        self._follow = follow
        tools = not args.no_tools
        self.executor = ToolExecutor(options.workspace(tools=tools), screen, yes=args.yes, tools=tools)
        self._any_folder = args.any_folder
        self._confirmed_folder = ""
        self.session: Session = {}
        self.over = False
        """Set by a command to end the chat."""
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
            "fast" if self.fast else "",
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
            confirm_folder(screen or self.screen, self.session, self._next["cwd"])
            self._confirmed_folder = self.session.get("cwd", "")

    def require_session(self, verb: str) -> None:
        if not self.session:
            raise CursordError(Code.INVALID_ARGUMENT, f"There is nothing to {verb} yet. Send a message first.")

    def send(self, text: str) -> None:
        self.confirm_folder()
        request = self.executor.add_offer({**self._next, "text": text})
        self._turn(self.client.start(request, self.executor.perform), applies=True)

    def take_over(self) -> None:
        """Follow the session's running turn, and run its tools."""
        self._turn(self.client.join(self.name, self.executor.perform))

    def retry(self) -> None:
        request: RetryTurnRequest = {"session": self.name, "model": self._next["model"]}
        request["modelOptions"] = self._next["modelOptions"]
        self._turn(self.client.retry(request, self.executor.perform))

    def model_names(self) -> list[str]:
        return [model["name"] for model in self._models()]

    def set_model(self, model_id: str) -> None:
        self._look_up(model_id)
        self._next |= {"model": model_id, "modelOptions": {}}

    def set_mode(self, mode: str) -> None:
        self._next["mode"] = mode

    def set_fast(self, fast: bool) -> None:
        model_id = self._next["model"] or self.session.get("model")
        if fast and model_id and (model := self._look_up(model_id)) and not model.get("fast"):
            raise CursordError(Code.INVALID_ARGUMENT, f"{model['name']} has no fast tier. /model chooses another.")
        self._next["modelOptions"]["fast"] = fast

    def tell(self, text: str) -> None:
        self.screen.say([(text, "")])

    @property
    def fast(self) -> bool:
        return self._next["modelOptions"].get("fast", self._remembered().get("fast", False))

    @property
    def unfinished(self) -> bool:
        return "turns" in self.session and "status" not in self.session

    def _turn(self, turn: Turn, *, applies: bool = False) -> None:
        with turn:
            if applies:  # The session remembers them now, and the model may change the mode itself.
                self._refresh()
                self._next |= {"model": "", "modelOptions": {}, "mode": ""}
            self._follow(turn)
        self.screen.say(self.executor.refusals("/mode agent"))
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

    def _refresh(self) -> None:
        self.session = options.find_session(self.client, self.name)

    def _remembered(self) -> ModelOptions:
        return {} if self._next["model"] else self.session.get("modelOptions", {})

    def _mode(self) -> str:
        return self._next["mode"] or self.session.get("mode", "agent")
