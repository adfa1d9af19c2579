"""`/diff`, `/undo` and `/redo`. What they need is imported late, so that the chat opens sooner."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from cursord.api.text import exact
from cursord.cli.chat.conversation import Conversation
from cursord.cli.options import workspace

if TYPE_CHECKING:
    from cursord.toolbox.undo.commands import UndoCommands


def diff(conversation: Conversation, turn: str) -> None:
    from cursord.cli.undo import patch_lines

    for patch in _undo_commands(conversation, "show").diff(conversation.name, turn):
        conversation.screen.say(list(patch_lines(patch)))


def undo(conversation: Conversation, turn: str) -> None:
    from cursord.cli.undo import confirm_undo

    # The chat's --yes is about the model's tools, so a user who is there is still asked.
    yes = conversation.executor.yes and not conversation.screen.interactive
    confirm = partial(confirm_undo, conversation.screen, yes=yes)
    _undo_commands(conversation, "undo").undo(conversation.name, turn, confirm)


def redo(conversation: Conversation, _: str) -> None:
    _undo_commands(conversation, "redo").redo(conversation.name)


def _undo_commands(conversation: Conversation, verb: str) -> UndoCommands:
    from cursord.toolbox.undo.commands import UndoCommands

    conversation.require_session(verb)
    return UndoCommands(conversation.client, workspace(), lambda line: conversation.tell(exact(line)))
