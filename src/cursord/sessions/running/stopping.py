"""What the model is told of the calls of a turn that was cancelled."""

from collections.abc import Mapping

from cursord.api.messages import ToolResult
from cursord.channels import history
from cursord.sessions import transcript
from cursord.sessions.session import Session
from cursord.sessions.transaction import NO_ANSWER, Transaction

MAX_REPORT = 100_000  # Characters. With more to tell, the conversation is rebuilt instead.
NO_OUTPUT = "The user stopped the turn before this call ended. Its outcome is unknown: it may or may not have run."
OUTPUT_SO_FAR = "[The user stopped this call while it was running. The above is its output up to then.]"


async def stop_calls(session: Session, transaction: Transaction, output: Mapping[str, str]) -> None:
    """Close the open calls with their `output` so far, and keep a report of all that the checkpoint lacks.

    With that report, the next turn can go on from the checkpoint and keep its prompt cache.
    """
    for call in [call for call in transaction.calls.open.values() if not call.is_interaction]:
        text = f"{output[call.id]}\n{OUTPUT_SO_FAR}" if output.get(call.id) else NO_OUTPUT
        result: ToolResult = {"text": text, "isError": True, "cause": "UNKNOWN"}
        transaction.give_up(call.with_state(unanswered=True), result)
    transaction.update_state(stopped_calls=await _report(session, transaction))


async def _report(session: Session, transaction: Transaction) -> str:
    uncommitted = {event.seq: event.body for event in transaction.events}
    report = ""
    for call in [call for call in transaction.calls if call.is_news_to_model]:
        body = await session.journal.event_body(session.record.id, call.seq)
        reply = uncommitted.get(call.state.result_seq, {})
        if call.state.result_seq and not reply:
            reply = await session.journal.event_body(session.record.id, call.state.result_seq)
        if call.is_interaction:  # One that is still open must not read as the user's refusal.
            told = transcript.answer_message(reply if call.state.result_seq else NO_ANSWER)
        else:
            told = transcript.result_message(reply)
        report += f"\n{history.observation(body, told)}"
        if told.get("images") or len(report) > MAX_REPORT:
            return ""
    return report and history.STOPPED_CALLS + report
