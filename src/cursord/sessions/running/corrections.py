"""Putting right what Cursor objected to, so that the next attempt is not the same request again."""

from typing import NamedTuple

from cursord.api.errors import Code, CursordError, UpstreamError
from cursord.channels.base import Channel
from cursord.sessions import trimming
from cursord.sessions.running import opening
from cursord.sessions.session import Session
from cursord.sessions.turn import Turn


class Correction(NamedTuple):
    rebuild_reason: str = ""  # Set if it takes a new conversation.


class Corrections:
    """Each remedy is tried at most once, or a step further each time, so a refusal cannot go round for ever."""

    def __init__(self, session: Session, turn: Turn, channel: Channel) -> None:
        self._session = session
        self._turn = turn
        self._channel = channel

    async def apply(
        self, error: CursordError, *, is_first: bool, model_began: bool, just_rebuilt: bool
    ) -> Correction | None:
        """Journal a remedy, if there is one. `is_first` says that the code is new since the last tool result."""
        if is_first and await self._correct_account(error):
            return Correction()
        if error.code is Code.REFUSED and not model_began:
            if self._continued_over_open_calls():
                return Correction("Cursor refused a new message on a checkpoint with open calls")
            if await self._show_all_tools():
                return Correction()
        if await self._trim(error, just_rebuilt=just_rebuilt):
            return Correction("Cursor refused the conversation for its size or form")
        return None

    async def _correct_account(self, error: CursordError) -> bool:
        """Have the account put right its token, its host or the model's id."""
        before = self._turn.record.state.selection
        selection = await self._channel.account.correct(error, before)
        if selection is None:
            return False
        async with self._session.transaction(self._turn) as transaction:
            transaction.update_state(selection=selection)
            transaction.emit_notices([notice for notice in selection.notices if notice not in before.notices])
        return True

    def _continued_over_open_calls(self) -> bool:
        record = self._session.record
        has_open_calls = record.checkpoint is not None and record.checkpoint.has_open_calls
        return has_open_calls and not self._turn.record.own_checkpoint(record)

    async def _show_all_tools(self) -> bool:
        """Cursor may not take the header that hides tools. A call of a hidden tool is refused with or without it."""
        setup = self._session.record.setup
        hides = self._channel.features.native_tools and (setup.hide_native_tools or setup.replacements)
        if not hides or self._turn.record.state.shows_all_tools:
            return False
        async with self._session.transaction(self._turn) as transaction:
            transaction.update_state(shows_all_tools=True)
        return True

    async def _trim(self, error: CursordError, *, just_rebuilt: bool) -> bool:
        """After a refusal of the request's size or form, prepare a smaller one. False if there is none to try."""
        state = self._turn.record.state
        if not (isinstance(error, UpstreamError) and error.blames) or state.compacts:
            return False
        if error.code is Code.CONTEXT_TOO_LONG and self._session.record.setup.compacts_history:
            return False
        level = trimming.after_refusal(
            await opening.standing_exchanges(self._session, self._turn.record),
            trimming.Trim(state.trim),
            state.origin_seq,
            blames_image=error.blames == "an image",
            just_rebuilt=just_rebuilt,
        )
        if level is None:
            return False
        if level > state.trim:
            async with self._session.transaction(self._turn) as transaction:
                transaction.update_state(trim=level)
                transaction.emit_notices([trimming.notice(level)])
        return True
