"""What is offered while the user types: commands, their arguments, and files after `@`."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from cursord.api.errors import CursordError
from cursord.cli.chat import slash_commands
from cursord.cli.chat.conversation import Conversation
from cursord.cli.terminal import one_line

if TYPE_CHECKING:
    from cursord.cli.chat.mentions import FileIndex

FILES_OFFERED = 30


class ChatCompleter(Completer):
    """It may list files or ask the daemon, so it runs on a thread."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._files: FileIndex | None = None

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        with suppress(CursordError):  # Sending the line will report it.
            yield from self._completions(document.text_before_cursor)

    def _completions(self, typed: str) -> Iterator[Completion]:
        from cursord.cli.chat.mentions import UNFINISHED_MENTION, FileIndex, spelled  # Slow to import.

        if mention := UNFINISHED_MENTION.search(typed):
            self._files = self._files or FileIndex(lambda: self._conversation.permissions)
            for path in itertools.islice(self._files.search(mention[1] or mention[2] or ""), FILES_OFFERED):
                yield Completion(spelled(path), -len(mention[0]), display=path)
        elif typed.startswith("/"):
            name, space, argument = typed.partition(" ")
            commands = slash_commands.available(self._conversation)
            if not space:
                for each in commands.values():
                    if each.name.startswith(name):
                        yield Completion(each.name, -len(name), display_meta=one_line(each.summary))
            elif name in commands:
                values = commands[name].complete(self._conversation)
                yield from (Completion(value, -len(argument)) for value in values if value.startswith(argument))
