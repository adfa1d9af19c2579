"""From a decision to the request that opens a Run."""

import uuid
from collections.abc import Iterator

from cursord.api.errors import Code, CursordError
from cursord.api.messages import Message, ProjectContext
from cursord.channels import instructions
from cursord.channels.base import Action, Features, RunRequest, Transcript
from cursord.channels.capture import Capture
from cursord.channels.setup import Conversation
from cursord.config.turns import TurnsConfig
from cursord.journal.rows import EventRow
from cursord.sessions import told, transcript, trimming
from cursord.sessions.records import SessionRecord, TurnRecord
from cursord.sessions.recovery import AFRESH, Path
from cursord.sessions.session import Session
from cursord.sessions.state import Leftover
from cursord.sessions.transaction import Transaction


def mismatch(session: SessionRecord, account: str) -> str:
    """Why the session's conversation is not for this turn. Empty if it is."""
    conversation = session.conversation
    if conversation and conversation.channel != session.setup.channel:
        return "the channel has changed"
    if conversation and conversation.account != account:
        return "the account has changed"
    return "the workspace has changed" if conversation and conversation.cwd != session.setup.cwd else ""


async def rewind(
    session: Session, transaction: Transaction, path: Path, account: str, features: Features, config: TurnsConfig
) -> None:
    """Bring the session to where the Run will start from, and withdraw the text that the Run will say again."""
    turn = transaction.turn
    if path is Path.RESUME and transaction.session.checkpoint:
        await _retract(session, transaction, after=transaction.session.checkpoint.seq)
    if path not in AFRESH:
        return
    if turn.state.compacts:
        raise CursordError(Code.NO_TURN, "Cursor's copy of this session is gone. Send a message first, then compact.")
    if turn.has_output:
        last_call = max((call.seq for call in transaction.calls), default=turn.state.origin_seq)
        await _retract(session, transaction, after=last_call)
    for call in [call for call in transaction.calls if not call.state.held_by]:
        transaction.put_call(call.with_state(held_by="transcript"))
    transaction.begin_conversation(_new_conversation(transaction.session, account, features, config))


def run_request(session: Session, transaction: Transaction, features: Features, capture: Capture | None) -> RunRequest:
    """The action follows from the checkpoint that the session has: this turn's, an earlier one, or none."""
    record = transaction.session
    turn = transaction.turn
    assert record.conversation is not None
    action = Action.COMPACT if turn.state.compacts else Action.RESUME if turn.own_checkpoint(record) else Action.ASK
    preface: list[Message] = []
    if action is Action.ASK:
        preface = [*_preface(record, turn, features), *transaction.take_notes()]
        transaction.update_state(told=told.digests(instructions.standing(record.setup, features)))
    elif action is Action.RESUME:  # A retry has no message of its own for them to go ahead of.
        transaction.steer_notes()
    if not record.checkpoint:
        transaction.restate_steers()
    transaction.update_state(run_id=turn.state.run_id or str(uuid.uuid4()))

    async def load_transcript() -> Transcript:
        if not (turn.state.origin_seq > 1 or turn.has_output or turn.state.steers):
            return Transcript([], turn.message, [])
        exchanges = await standing_exchanges(session, turn, until=record.seq)
        return _split(trimming.trimmed(exchanges, trimming.Trim(turn.state.trim), turn.state.origin_seq), turn)

    return RunRequest(
        action=action,
        run_id=transaction.turn.state.run_id,
        is_retry=bool(turn.state.run_id),
        selection=turn.state.selection,
        setup=record.setup,
        mode=turn.row.mode,
        conversation=record.conversation,
        message=turn.message,
        checkpoint=record.checkpoint_raw,
        load_transcript=load_transcript,
        preface=preface,
        edit_ids=[name for call in transaction.calls if call.is_edit_read for name in call.state.upstream_ids],
        hides_tools=not turn.state.shows_all_tools,
        capture=capture,
    )


async def standing_exchanges(session: Session, turn: TurnRecord, until: int = 0) -> list[transcript.Exchange]:
    """The transcript as the model is to read it, without earlier messages that Cursor refused."""
    exchanges = await session.exchanges(until=until)
    standing = (each for each in exchanges if not each.poisonous or each.seq == turn.state.origin_seq)
    return list(map(transcript.as_told, standing))


def _new_conversation(session: SessionRecord, account: str, features: Features, config: TurnsConfig) -> Conversation:
    setup = session.setup
    earlier = session.conversation
    conversation_id = str(uuid.uuid4())
    group_id = earlier.group_id if earlier and earlier.account == account else conversation_id
    rules = instructions.standing(setup, features) if config.system_prompt == "rule" else ("", "")
    project: ProjectContext = {**setup.project, "skills": [], "subagents": []}  # Those are taken from each turn.
    return Conversation(conversation_id, group_id, account, setup.cwd, rules, project, setup.channel)


def _preface(session: SessionRecord, turn: TurnRecord, features: Features) -> list[Message]:
    assert session.conversation is not None
    known = session.checkpoint.told if session.checkpoint else told.digests(session.conversation.rules)
    # A channel that keeps no history is given the instructions afresh with each Run.
    changes = told.changes(session.setup, features, known) if features.resumes else ""
    shell = session.shell.note(
        session.setup, turn.state.origin_seq, disoriented=bool(changes) or not session.checkpoint
    )
    notes = [changes, shell and instructions.note(shell)]
    leftovers = turn.state.leftovers if session.checkpoint else []
    preface: list[Message] = [{"role": "user", "text": note} for note in notes if note]
    return [*preface, *map(_worded, leftovers)]


def _worded(leftover: Leftover) -> Message:
    if not leftover.background:
        return leftover.message
    return {**leftover.message, "text": instructions.unanswered(leftover.message.get("text", ""))}


def _split(exchanges: list[transcript.Exchange], turn: TurnRecord) -> Transcript:
    place = next((index for index, each in enumerate(exchanges) if each.seq == turn.state.origin_seq), len(exchanges))
    earlier = exchanges[:place]
    current = exchanges[place:]
    since = [*current[0].replies, *transcript.messages_of(current[1:])] if current else []
    summarised = None
    if (last := max((index for index, each in enumerate(exchanges) if each.summary), default=None)) is not None:
        summary = f"A summary of the conversation up to here:\n{exchanges[last].summary}"
        summarised = [Message(role="user", text=summary), *transcript.messages_of(earlier[last:])]
    return Transcript(transcript.messages_of(earlier), turn.message if current else None, since, summarised)


async def standing_events(session: Session, after: int, *kinds: str) -> list[EventRow]:
    """The committed events of these kinds that have not been withdrawn."""

    def standing(events: Iterator[EventRow]) -> list[EventRow]:
        said: list[EventRow] = []
        for event in events:
            if event.kind == "retracted":
                said = [earlier for earlier in said if earlier.seq < event.body["fromSeq"]]
            else:
                said.append(event)
        return said

    return await session.journal.fold_events(session.record.id, after, (*kinds, "retracted"), standing)


async def _retract(session: Session, transaction: Transaction, after: int) -> None:
    if said := await standing_events(session, after, "text", "thinking"):
        text = "".join(event.body["text"] for event in said if event.kind == "text")
        transaction.emit({"retracted": {"fromSeq": said[0].seq, "text": text}})
