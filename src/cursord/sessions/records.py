"""What is kept in memory of a session and of a turn, as of some commit. Both are values that a transaction replaces."""

import msgspec

from cursord.api.messages import ContextUsage, Message, TurnEnded
from cursord.channels.setup import Conversation, Setup
from cursord.journal.rows import SessionRow, TurnRow
from cursord.sessions import transcript
from cursord.sessions.calls import CallLog
from cursord.sessions.notes import Note
from cursord.sessions.shell_state import ShellState
from cursord.sessions.state import Checkpoint, Leftover, TurnState

NEWS = ("text", "toolResult", "answer")  # The events that a later turn must remember.
OUTPUT = (*NEWS, "thinking", "activity", "toolCall", "interaction")
UNANSWERED_KEPT = 3


class SessionRecord(msgspec.Struct, frozen=True):
    """What outlasts a turn: the set-up, the shell, and the conversation at Cursor with its checkpoint."""

    id: int
    row: SessionRow | None = None  # None until its first turn.
    seq: int = 0  # Of its latest event.
    setup: Setup = Setup()
    setup_bytes: int = 0
    shell: ShellState = ShellState()
    notes: list[Note] = []
    conversation: Conversation | None = None
    checkpoint: Checkpoint | None = None
    checkpoint_raw: bytes = b""


class TurnRecord(msgspec.Struct, frozen=True):
    """A turn's row, state and message, and how far its output has come."""

    row: TurnRow
    state: TurnState
    message: Message
    ending: TurnEnded | None = None
    news_seq: int = 0  # Of its latest event that is news. A retry counts those of the turn that it goes on with.
    text_seq: int = 0
    has_output: bool = False

    def after_event(self, kind: str, seq: int) -> "TurnRecord":
        if kind not in OUTPUT:
            return self
        news_seq = seq if kind in NEWS else self.news_seq
        text_seq = seq if kind == "text" else self.text_seq
        return msgspec.structs.replace(self, has_output=True, news_seq=news_seq, text_seq=text_seq)

    @property
    def was_cancelled(self) -> bool:
        return self.ending is not None and self.ending["status"] == "CANCELLED"

    def own_checkpoint(self, session: SessionRecord) -> Checkpoint | None:
        """The session's checkpoint, if it holds this turn's message."""
        return session.checkpoint if session.checkpoint and session.checkpoint.turn == self.state.origin else None

    def context(self, session: SessionRecord) -> ContextUsage | None:
        """How full the model's window is."""
        checkpoint = session.checkpoint
        if not (checkpoint and checkpoint.context):
            return None
        return {**checkpoint.context, "stale": True} if self.news_seq > checkpoint.seq else checkpoint.context

    def rebuild_reason(self, session: SessionRecord, calls: CallLog) -> str:
        """Why the next turn cannot simply continue from the session's checkpoint. Empty if it can."""
        checkpoint = self.own_checkpoint(session)
        if checkpoint and self.state.stopped_calls and checkpoint.seq >= self.text_seq:
            return ""  # It lacks only calls, and the next message tells of those.
        return self.checkpoint_lacks(session, calls)

    def checkpoint_lacks(self, session: SessionRecord, calls: CallLog) -> str:
        """Why the session's checkpoint is not the whole conversation. Empty if it is."""
        checkpoint = self.own_checkpoint(session)
        if checkpoint is None:
            return "the last turn has no checkpoint" if self.news_seq else self.state.rebuild_reason
        if checkpoint.seq < self.news_seq:
            return "the last turn went on after its last complete checkpoint"
        if checkpoint.has_open_calls or (not self.state.answered and any(call.is_news_to_model for call in calls)):
            return "the last checkpoint has calls still open"
        return ""

    def cut_off_note(self, session: SessionRecord) -> Leftover | None:
        """For a turn that did not finish. A checkpoint taken at a cancel may hold an answer that no client got."""
        checkpoint = self.own_checkpoint(session)
        may_have_answered = self.news_seq or (checkpoint and checkpoint.after_cancel)
        text = transcript.CUT_OFF.get(self.ending["status"]) if self.ending and may_have_answered else None
        return Leftover({"role": "user", "text": text}) if text else None

    def leftovers(self, session: SessionRecord) -> list[Leftover]:
        """The user's messages that the checkpoint lacks, which go with the next turn."""
        state = self.state
        held = self.own_checkpoint(session) is not None
        ending = self.ending or {}
        left = [] if held and not state.compacts else [*state.leftovers]
        if not (held or state.compacts or transcript.is_poisonous(ending)):
            left.append(Leftover(self.message, background=True))
        if state.stopped_calls:
            left.append(Leftover({"role": "user", "text": state.stopped_calls}))
        if cut_off := self.cut_off_note(session):
            left.append(cut_off)
        left += [Leftover(steer.message) for steer in state.steers if not (steer.held or steer.rule)]
        too_old = [leftover for leftover in left if leftover.background][:-UNANSWERED_KEPT]
        return [leftover for leftover in left if leftover not in too_old]
