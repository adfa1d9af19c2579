"""From the blocks of an editor's prompt to a message. A block that cannot be used costs only itself."""

import os
import re
from typing import Any, NamedTuple
from urllib.parse import unquote

from cursord.acp import commands
from cursord.api import attachments
from cursord.api.errors import Code, CursordError
from cursord.api.messages import Image, StartTurnRequest
from cursord.toolbox.protections import Protections

MAX_EMBEDDED_CHARACTERS = 4 << 20  # In all. The largest window holds no more.
_FILE_URL = re.compile(r"file:(?://(?:localhost)?)?(/.*)", re.DOTALL)


class EditorPrompt(NamedTuple):
    message: StartTurnRequest
    left_out: list[str]  # Phrases that say what and why. The message tells the model the same.


def read(blocks: list[Any], cwd: str) -> EditorPrompt:
    """A mention stays in its place in the sentence, and what it embeds follows the text."""
    draft = _Draft(Protections(cwd))
    for block in blocks:
        draft.add(block)
    remarks = (f"[Left out: {each}]" for each in draft.left_out)
    typed = "".join(draft.pieces)
    expanded = commands.expanded(typed, cwd)
    content = attachments.usable("\n\n".join([expanded, *draft.embedded, *remarks]), draft.attachments)
    left_out = [*draft.left_out, *content.left_out]
    if left_out and not content.images and not attachments.without_remarks(content.text).strip():
        raise CursordError(Code.INVALID_ARGUMENT, f"The message holds only {left_out[0]}. Send text or pictures.")
    message: StartTurnRequest = {"text": content.text, "images": content.images}
    if expanded != typed:
        message["title"] = typed
    return EditorPrompt(message, left_out)


class _Draft:
    """The parts of a message, sorted by what becomes of them."""

    def __init__(self, protections: Protections) -> None:
        self.pieces: list[str] = []
        self.embedded: list[str] = []
        self.attachments: list[Image] = []
        self.left_out: list[str] = []
        self._protections = protections
        self._room = MAX_EMBEDDED_CHARACTERS
        self._after_text = False

    def add(self, block: Any) -> None:
        match block:
            case {"type": "text"}:
                self._append(str(block.get("text", "")), is_text=True)
            case {"uri": str(uri)} | {"resource": {"uri": str(uri)}} if why := self._why_withheld(uri):
                self.left_out.append(f"the file {_path(uri)}, as {why}")
            case {"type": "resource", "resource": {"text": str(text)} as resource}:
                self._embed(str(resource.get("uri", "")), text)
            case {"type": "resource", "resource": {"blob": str(data)} as resource}:
                self._attach(resource, data)
            case {"type": "image" | "audio", "data": str(data)} if data:
                self._attach(block, data)
            case {"uri": str(uri)} | {"resource": {"uri": str(uri)}}:
                self._link(uri)
            case {"type": str(kind)}:
                self.left_out.append(f"a part of type {kind[:40]!r}, which is empty or of an unknown kind")
            case _:
                self.left_out.append("a part that has no type")

    def _why_withheld(self, uri: str) -> str:
        path = _path(uri)
        return self._protections.why_withheld(path) if path else ""

    def _embed(self, uri: str, text: str) -> None:
        mention = _mention(uri)
        self._append(mention)
        if len(text) > self._room:
            self.left_out.append(f"the text of {mention}, which does not fit in the message")
            return
        self._room -= len(text)
        self.embedded.append(f'<attachment of="{mention}">\n{text}\n</attachment>')

    def _attach(self, part: dict[str, object], data: str) -> None:
        name = _mention(str(part.get("uri", "")))
        kind = str(part.get("mimeType", ""))
        self.attachments.append({"name": name, "mimeType": kind, "data": data.rpartition(";base64,")[2]})

    def _link(self, uri: str) -> None:
        if uri.startswith("data:"):
            self._attach({"mimeType": re.split("[;,]", uri.removeprefix("data:"), maxsplit=1)[0]}, uri)
            return
        self._append(_mention(uri))
        if (path := _path(uri)) and not os.path.exists(path):
            self.left_out.append(f"the file {path}, which does not exist")
        elif not path and not uri.startswith(("http://", "https://")):
            self.left_out.append(f"the content of {uri}, which the editor did not send")

    def _append(self, more: str, *, is_text: bool = False) -> None:
        if not more:
            return
        if self.pieces and not self.pieces[-1][-1].isspace() and not more[0].isspace():
            self.pieces.append("\n" if is_text and self._after_text else " ")
        self.pieces.append(more)
        self._after_text = is_text


def _path(uri: str) -> str:
    """The file that a URL names, if any. Some editors escape nothing, or send a bare path."""
    found = _FILE_URL.fullmatch(uri)
    written = found[1] if found else uri
    if not written.startswith("/"):
        return ""
    return written if os.path.exists(written) else unquote(re.split("[?#]", written, maxsplit=1)[0]).replace("\0", "")


def _mention(uri: str) -> str:
    """The model's tools take paths, not file URLs. A fragment names the selected lines."""
    if not (path := _path(uri)):
        return uri
    fragment = "" if uri.endswith(path) else uri.partition("#")[2]
    return f"{path}#{fragment}" if fragment else path
