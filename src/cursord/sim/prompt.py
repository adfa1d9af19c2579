"""What the simulated model sees."""

import json
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Message:
    """One entry of the root prompt, in Cursor's JSON form plus a note of where it came from."""

    json: dict[str, Any]

    @classmethod
    def of(cls, role: str, origin: str, text: str, *parts: dict[str, Any]) -> "Message":
        content = [{"type": "text", "text": text}] if text else []
        return cls({"role": role, "origin": origin, "content": [*content, *parts]})

    @property
    def role(self) -> str:
        return str(self.json.get("role", ""))

    @property
    def origin(self) -> str:
        """`system`, `context`, `history`, `request`, `steer`, `step`, `answer`, `result`, `summary` or `seeded`."""
        return str(self.json.get("origin", "seeded"))

    def parts(self, kind: str) -> list[dict[str, Any]]:
        content = self.json.get("content", [])
        listed = [{"type": "text", "text": content}] if isinstance(content, str) else content
        return [part for part in listed if part.get("type") == kind]

    @property
    def text(self) -> str:
        calls = [f"{part['toolName']}({json.dumps(part.get('args'))})" for part in self.parts("tool-call")]
        results = [str(part.get("result", "")) for part in self.parts("tool-result")]
        return "\n".join([*(part["text"] for part in self.parts("text")), *calls, *results])


@dataclass(frozen=True)
class ToolResult:
    """The outcome of one call, as the model reads it."""

    call_id: str
    name: str
    text: str
    is_error: bool = False
    images: tuple[str, ...] = ()

    @classmethod
    def read(cls, message: Message) -> list["ToolResult"]:
        images = tuple(part["image"] for part in message.parts("image"))
        return [
            cls(part["toolCallId"], part["toolName"], str(part.get("result", "")), part.get("isError", False), images)
            for part in message.parts("tool-result")
        ]

    def to_message(self) -> Message:
        part = {"type": "tool-result", "toolCallId": self.call_id, "toolName": self.name, "result": self.text}
        images = [{"type": "image", "image": url} for url in self.images]
        return Message.of("tool", "result", "", part | {"isError": self.is_error}, *images)


@dataclass(frozen=True)
class Tool:
    """A host tool that reached the model."""

    server: str
    name: str
    description: str
    schema: dict[str, Any]


@dataclass(frozen=True)
class Prompt:
    """Everything that the model is given for one step, with shortcuts for scripts and tests."""

    messages: tuple[Message, ...]
    tools: tuple[Tool, ...] = ()
    model: str = ""
    mode: int = 0
    workspace: str = ""
    turn: int = 0
    """Which turn of the chat this is, from 0. Repeats, resumes and rebuilds keep it."""
    task: str = ""
    """The text that first opened this turn, even if a rebuild has since reworded the request."""
    rebuilt: bool = False
    """Whether this turn began under another conversation id."""
    native_tools: bool = True

    @property
    def text(self) -> str:
        """Everything, as one string."""
        return "\n\n".join(message.text for message in self.messages)

    def texts(self, origin: str) -> list[str]:
        return [message.text for message in self.messages if message.origin == origin]

    @property
    def request(self) -> str:
        """The latest user request, without steering."""
        return "".join(self.texts("request")[-1:])

    @property
    def since_request(self) -> tuple[Message, ...]:
        starts = [index for index, message in enumerate(self.messages) if message.origin == "request"]
        return self.messages[starts[-1] + 1 :] if starts else self.messages

    @property
    def step(self) -> int:
        """How many times the model has answered since the request."""
        return sum(message.role == "assistant" for message in self.since_request)

    @property
    def results(self) -> list[ToolResult]:
        """The tool results since the request."""
        return [result for message in self.since_request for result in ToolResult.read(message)]

    @property
    def images(self) -> list[str]:
        """Every image, as a data URL."""
        return [part["image"] for message in self.messages for part in message.parts("image")]

    @property
    def recap(self) -> str:
        """What a rebuilt prompt tells, as text, of the work already done for the task."""
        if not self.rebuilt:
            return ""
        told = "\n".join(self.texts("history")).rpartition(self.task or "\0")[2]
        return told + self.request.rpartition(self.task or "\0")[2]
