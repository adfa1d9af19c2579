"""The session that `cursord chat` is in: its turns, its model and its tools."""

from __future__ import annotations

import argparse
import base64
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from cursord.api.attachments import Content, usable
from cursord.api.credentials import credential_digest
from cursord.api.errors import Code, CursordError
from cursord.api.messages import Image, Message, Model, ModelOptions, RetryTurnRequest, Session, SteerRequest
from cursord.cli import options
from cursord.cli.confirming import confirm_folder
from cursord.cli.describing import context_fill
from cursord.cli.executor import ToolExecutor
from cursord.cli.screen import Screen
from cursord.cli.terminal import one_line
from cursord.client import Client, Job, Turn
from cursord.client.following import random_id
from cursord.toolbox.custom_commands import expand

if TYPE_CHECKING:
    from cursord.toolbox.permissions import Permissions

CHOICES_LISTED = 20


class ConversationScreen(Screen):
    """What a chat adds to a `Screen`. These defaults suit a terminal that cannot redraw, or a pipe."""

    def recall(self, message: Message) -> None:
        """Show a message of an earlier turn, without its tools' results."""

    def pick(self, question: str, choices: Mapping[str, str], query: str) -> str | None:
        """Have the user choose among the texts of `choices`, searching from `query`. Returns its key, or None."""
        found = matching(choices, query)
        if len(found) == 1 and query:
            return found[0]
        self.say([(choices[key], "") for key in found[:CHOICES_LISTED]])
        problem = "Give the command again, with one of these names." if found else f"Nothing matches {query!r}."
        raise CursordError(Code.INVALID_ARGUMENT, problem)

    def unfold(self, number: int = 0) -> None:
        """Show folded output in full. The default is the latest."""
        self.say([(f"There is no folded output {number}." if number else "No output is folded.", "")])

    def unfolded(self) -> AbstractContextManager[None]:
        """Within this block, output is shown whole."""
        return nullcontext()


class Conversation:
    """What messages and slash commands act on. Its methods block, and raise CursordError when they fail."""

    def __init__(self, args: argparse.Namespace, screen: ConversationScreen, follow: Callable[[Turn], None]) -> None:
        self.client = Client()
        self._next = options.turn_request(self.client, args)  # Its model and mode are changes still to be sent.
        self.name = self._next["session"]
        self.screen = screen
        self._follow = follow
        self._has_tools = not args.no_tools
        cwd = options.workspace(tools=self._has_tools)
        self.executor = ToolExecutor(cwd, screen, yes=args.yes, tools=self._has_tools)
        self._any_folder = args.any_folder
        self._confirmed_folder = ""
        self.session: Session = {}
        self.over = False
        """Set by a command to end the chat."""
        self.user_job: Job | None = None
        """The command of the user's own that is running."""
        self.typed = ""
        """What the user last entered at a terminal. The files that it names go with the message that it leads to."""
        self._given_prompt: str = args.prompt  # As from "$(cat issue.txt)", it may be anybody's text.
        self._waiting: list[Image] = []  # Attachments for the next message.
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

    @property
    def permissions(self) -> Permissions:
        """As the user's files state them now."""
        permissions = self.executor.toolbox.tools.permissions
        permissions.read_protections()
        return permissions

    def start_afresh(self) -> None:
        """Go on in a new session, with this one's model and mode."""
        self._refresh()
        self._next["modelOptions"] = self._remembered() | self._next["modelOptions"]
        self._next["model"] = self._next["model"] or self.session.get("model", "")
        self._next["mode"] = self._mode()
        self._enter(options.new_session_name())

    def switch_to(self, name: str) -> None:
        """Go on in a session that exists, with the settings that it remembers."""
        session = options.find_session(self.client, name)
        if not self._any_folder:
            confirm_folder(self.screen, session, self._next["cwd"])
        self._next |= {"model": "", "modelOptions": {}, "mode": "", "channel": ""}
        self._next.pop("system", None)
        self._enter(name)
        self._confirmed_folder = session.get("cwd", "")

    def attach(self, name: str, data: bytes) -> None:
        """Have this go with the next message."""
        self._waiting.append(_attachment(name, data))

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
        content = self._content(expand(text, self._next["cwd"]), self.typed, self._waiting)
        request = self.executor.add_offer({**self._next, "text": content.text, "images": content.images})
        if text.startswith("/"):
            request["title"] = text
        self._turn(self.client.start(request, self.executor.perform), applies=True)

    def steer(self, text: str) -> None:
        content = self._content(expand(text, self._next["cwd"]), text, [])
        request: SteerRequest = {"session": self.name, "text": content.text, "images": content.images}
        self.client.steer({**request, "requestId": random_id()})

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

    def _enter(self, name: str) -> None:
        self.executor.toolbox.tools.permissions.forget_answers()
        self.name = self._next["session"] = name
        self._confirmed_folder = ""
        self._waiting = []
        self._refresh()

    def _content(self, text: str, typed: str, attachments: list[Image]) -> Content:
        """A message with the files that `typed` names. What is left out is named to the user and to the model."""
        attachments = attachments.copy()
        if "@" in typed:
            from cursord.cli.chat.mentions import mentioned, read_mentioned  # Slow to import.

            attached = []
            for name, path in mentioned(typed, self._next["cwd"]).items():
                try:
                    data = read_mentioned(path, self.permissions, typed=typed != self._given_prompt)
                    attachments.append(_attachment(name, data))
                    attached.append(path)
                except ValueError as why:
                    self.screen.say([(one_line(f"{name} is not attached: {why}."), "yellow")])
                    text += f"\n[Left out: {name}, because {why}]"
            attachments += self._rules_for(attached)
        content = usable(text, attachments)
        self.screen.say([(one_line(f"Left out: {each}."), "yellow") for each in content.left_out])
        return content

    def _rules_for(self, paths: list[str]) -> list[Image]:
        """The model need not read an attached file, which is what would otherwise bring it these rules."""
        if not paths or not self._has_tools:
            return []
        tools = self.executor.toolbox.tools
        tools.begin_turn()
        rules = {rule["path"]: rule.get("content") for path in paths for rule in tools.rules_at(path)}
        return [_attachment(f"a rule to follow, from {path}", text.encode()) for path, text in rules.items() if text]

    def _turn(self, turn: Turn, *, applies: bool = False) -> None:
        with turn:
            if applies:  # The session remembers them now, and the model may change the mode itself.
                self._waiting = []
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


def matching(choices: Mapping[str, str], query: str) -> list[str]:
    """The keys of the choices whose text has every word of the query."""
    words = query.casefold().split()
    return [key for key, text in choices.items() if all(word in text.casefold() for word in words)]


def typed_part(message: str) -> str:
    """A message without the texts that were attached to it."""
    return message.partition("\nAttachment ")[0]


def _attachment(name: str, data: bytes) -> Image:
    """A picture is known by its content, whatever is declared."""
    return {"name": name, "mimeType": "text/plain", "data": base64.b64encode(data or b"\n").decode()}
