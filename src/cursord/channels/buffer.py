"""Collecting a Run's events, with the model's words merged into as few as possible."""

from typing import Generic, TypeVar

from cursord.channels.events import Output
from cursord.wire.composer import ThinkingSplitter, has_written_call, may_be_composer

E = TypeVar("E")


class EventBuffer(Generic[E]):
    """Keeps events in order until they are taken. Deltas that arrive together become one event."""

    def __init__(self, model: str) -> None:
        self.model_spoke = False
        self._events: list[E | Output] = []
        self._deltas: list[str] = []
        self._voice = "text"
        self._splitter = ThinkingSplitter() if may_be_composer(model) else None
        self._answer: list[str] = []  # The text since the last call.

    def __bool__(self) -> bool:
        return bool(self._events or self._deltas)

    @property
    def wrote_call(self) -> bool:
        """Whether the model's last words are a tool call that was written as text."""
        self._merge()
        return self._splitter is not None and has_written_call("".join(self._answer))

    def say(self, text: str) -> None:
        self._speak("text", text)

    def think(self, text: str) -> None:
        for voice, piece in self._splitter.feed(text) if self._splitter else [("thinking", text)]:
            self._speak(voice, piece)

    def end_thinking(self) -> None:
        for voice, piece in self._splitter.finish() if self._splitter else ():
            self._speak(voice, piece)

    def call_made(self) -> None:
        self.end_thinking()
        self._merge()
        self._answer.clear()

    def add(self, event: E) -> None:
        self._merge()
        self._events.append(event)

    def take(self) -> list[E | Output]:
        self._merge()
        taken = self._events
        self._events = []
        return taken

    def _speak(self, voice: str, text: str) -> None:
        if voice != self._voice:
            self._merge()
            self._voice = voice
        if text:
            self.model_spoke = True
            self._deltas.append(text)

    def _merge(self) -> None:
        if not self._deltas:
            return
        text = "".join(self._deltas)
        self._deltas.clear()
        if self._voice == "text":
            self._answer.append(text)
            self._events.append(Output({"text": {"text": text}}))
        else:
            self._events.append(Output({"thinking": {"text": text}}))
