"""The action that an agent Run opens with."""

from collections.abc import Sequence
from typing import NamedTuple

from cursord.channels.agent import messages
from cursord.channels.base import Action, RunRequest
from cursord.channels.events import Output
from cursord.channels.first_message import first_message
from cursord.channels.tools.context import ToolContext
from cursord.config.turns import TurnsConfig
from cursord.generated import agent as pb


class Opening(NamedTuple):
    action: pb.ConversationAction
    notices: Sequence[Output] = ()


async def opening(request: RunRequest, context: ToolContext, config: TurnsConfig) -> Opening:
    if request.action is Action.COMPACT:
        return Opening(messages.summarize())
    if request.action is Action.RESUME:
        return Opening(messages.resume())
    first = await first_message(request)
    if config.history == "user_text":
        return Opening(messages.ask(first.text_with_history, first.images, [], context), first.notices)
    return Opening(messages.ask(first.text, first.images, first.history, context), first.notices)
