"""The inbox: what the owners of calls ask the user, and the answers, from whichever client they come.

Theory of operation. An owner *posts* an item for one of its open calls. Any client may *answer* it, if it brings the
token whose hash is the item's lock, and the first answer stands. The owner then *claims* the item, and acts.

From the post to the claim of an approval, the call is `unstarted`: it is known not to have run. So it may pass to a new
owner as though nobody had had it, and if the turn ends first, the model is told that it did not run. Only the call's
holder is granted the claim, so two owners that both saw the approval do not both act on it.
"""

import contextlib
import hashlib
import hmac
import time
from collections.abc import AsyncIterator
from typing import cast

import msgspec
import trio

from cursord.api.errors import Code, CursordError
from cursord.api.items import ID_DIGITS, interaction_answer, refusal, verdict
from cursord.api.messages import (
    AnswerItemRequest,
    ClaimItemRequest,
    Claims,
    InboxItem,
    InteractionAnswer,
    ItemAnswer,
    PostItemRequest,
)
from cursord.api.text import MAX_RESULT_TEXT
from cursord.journal import Journal, reports
from cursord.journal.rows import ItemRow
from cursord.sessions.calls import Call
from cursord.sessions.interfaces import Directory
from cursord.sessions.session import Session
from cursord.sessions.state import acceptance
from cursord.sessions.transaction import ClientReply, Transaction

LONGEST_WAIT = 300  # Seconds. A request outlives the connection that made it, so it must end by itself.
HANDOVER_SECONDS = 10  # For a new owner to load its tools and ask again.
MAX_ITEM_BYTES = 8 * MAX_RESULT_TEXT  # As JSON, in which one byte of text can take six.
REASON_WIDTH = 200  # Of the line that `cursord journal` shows.


class Items:
    """Posts, answers and claims the inbox's items. Each method raises NOT_FOUND once the item's call is closed."""

    def __init__(self, journal: Journal, directory: Directory) -> None:
        self._journal = journal
        self._directory = directory

    async def post(self, request: PostItemRequest) -> InboxItem:
        """Raises RESULT_CONFLICT if another owner has had the call meanwhile, and may have run it."""
        item = _checked(request)
        deadline = _deadline(request)
        async with self._session_of(item["callId"]) as session:
            while True:
                changed = session.next_change()
                async with session.transaction() as transaction:
                    call = _take(session, transaction, item["callId"], request["owner"])
                    row = await self._row(call, item["id"])
                    if row and _item_of(row)["lock"] != item["lock"]:  # An id is short enough for a forger to match.
                        row = None
                    if row and row.answer:
                        return {**item, "answer": msgspec.json.decode(row.answer)}
                    if call.state.holder == request["owner"] and not (row and row.listed):
                        _list(transaction, call, item, row, under_way=request.get("underWay", False))
                if not await _happens(changed, deadline):
                    return item

    async def answer(self, request: AnswerItemRequest) -> None:
        """While the call passes to a new owner, the answer waits: it counts only if that owner asks the same."""
        answer = request.get("answer", {})
        deadline = trio.current_time() + HANDOVER_SECONDS
        async with self._session_of(answer.get("callId", "")) as session:
            while True:
                changed = session.next_change()
                async with session.transaction() as transaction:
                    call = _open_call(transaction, answer["callId"])
                    if (row := await self._row(call, answer.get("id", ""))) is None:
                        break
                    if row.listed or row.answer:
                        return _record_answer(transaction, call, row, request)
                if not await _happens(changed, deadline):
                    break
        raise _gone()

    async def claim(self, request: ClaimItemRequest) -> Claims:
        """Refused if the item is not answered, or another owner still has the call when the wait is over."""
        call_id = request.get("callId", "")
        owner = _owner(request)
        deadline = _deadline(request)
        async with self._session_of(call_id) as session:
            while True:
                changed = session.next_change()
                async with session.transaction() as transaction:
                    call = _take(session, transaction, call_id, owner)
                    row = await self._row(call, request.get("id", ""))
                    if not (row and row.answer):
                        break
                    if call.state.holder == owner:
                        if call.state.accepted and not call.is_interaction:
                            transaction.put_call(call.with_state(unstarted=False))
                            transaction.changes.durable = True
                        return {}
                if not await _happens(changed, deadline):
                    break
        return {"refused": [call_id]}

    async def _row(self, call: Call, item_id: str) -> ItemRow | None:
        return await self._journal.item(call.id) if call.state.item == item_id else None

    @contextlib.asynccontextmanager
    async def _session_of(self, call_id: str) -> AsyncIterator[Session]:
        name = await self._journal.db.read(lambda db: reports.session_of_call(db, call_id))
        if not name:
            raise _gone()
        async with self._directory.use(name) as session:
            yield session


def refuse_bypass(call: Call, reply: ClientReply) -> None:
    """An interaction in the inbox is accepted there, with the token, and not by whoever has the socket."""
    is_guarded = call.is_interaction and call.state.unstarted
    if is_guarded and acceptance(cast(InteractionAnswer, reply)) not in ("", call.state.accepted):
        raise CursordError(Code.NOT_AUTHORISED, f"This is item {call.state.item} of the inbox. Use AnswerItem.")


async def settle_item(session: Session, transaction: Transaction, call: Call) -> bool:
    """Deal with the inbox item of a call that is passing to a new owner, and return whether that closed the call.

    The new owner may not ask at all, as with --yes or no terminal. So an answer that leaves nothing to run closes the
    call here, and any other item is unlisted until that owner posts it again.
    """
    if not (call.state.unstarted and (row := await session.journal.item(call.id))):
        return False
    answer: ItemAnswer = msgspec.json.decode(row.answer or b"{}")
    if not answer or (answer.get("approved") and not call.is_interaction):
        transaction.changes.put_item(row._replace(listed=False))
        return False
    if call.is_interaction:
        transaction.record_reply(call, interaction_answer(answer))
    else:
        transaction.record_reply(call, refusal(_item_of(row)["title"], answer))
    return True


def _take(session: Session, transaction: Transaction, call_id: str, owner: str) -> Call:
    """The call, which goes back to `owner` if the tools have returned to it."""
    call = _open_call(transaction, call_id)
    if call.state.holder == owner or not (session.owner and session.owner.owner_id == owner):
        return call
    if not (call.state.unstarted or call.is_harmless_twice):
        message = "Another client had this call meanwhile. It may or may not have run: check before repeating it."
        raise CursordError(Code.RESULT_CONFLICT, message)
    call = call.with_state(holder=owner)
    transaction.put_call(call)
    transaction.changes.durable = True
    return call


def _list(transaction: Transaction, call: Call, item: InboxItem, earlier: ItemRow | None, *, under_way: bool) -> None:
    posted_at = earlier.posted_at if earlier else time.time()
    transaction.changes.put_item(ItemRow(call.id, posted_at, True, None, msgspec.json.encode(item)))
    transaction.put_call(call.with_state(item=item["id"], accepted="", unstarted=not under_way))
    if not earlier:
        brief: InboxItem = {"id": item["id"], "callId": call.id, "kind": item["kind"], "title": item["title"]}
        transaction.emit({"itemPosted": brief})
    transaction.changes.durable = True


def _item_of(row: ItemRow) -> InboxItem:
    return cast(InboxItem, msgspec.json.decode(row.item))


def _open_call(transaction: Transaction, call_id: str) -> Call:
    call = transaction.calls.open.get(call_id)
    if call is None or call.state.internal:
        raise _gone()
    return call


def _record_answer(transaction: Transaction, call: Call, row: ItemRow, request: AnswerItemRequest) -> None:
    item = _item_of(row)
    answer = request["answer"]
    if not hmac.compare_digest(hashlib.sha256(request.get("token", "").encode()).hexdigest(), item["lock"]):
        raise CursordError(Code.NOT_AUTHORISED, "The token does not fit. Answer where this session's tools run.")
    if row.answer:
        if (first := msgspec.json.decode(row.answer)) != answer:
            raise CursordError(Code.RESULT_CONFLICT, f"It was already {verdict(first)}, and that answer stands.")
        return
    transaction.changes.put_item(row._replace(answer=msgspec.json.encode(answer)))
    transaction.put_call(call.with_state(accepted=acceptance(answer)))
    transaction.emit({"itemAnswered": answer})
    transaction.decide("answer", f"{verdict(answer)}: {item['title']}"[:REASON_WIDTH])
    transaction.changes.durable = True


def _checked(request: PostItemRequest) -> InboxItem:
    _owner(request)
    item = request.get("item", {})
    if missing := [name for name in ("callId", "kind", "title", "lock") if not item.get(name)]:
        raise CursordError(Code.INVALID_ARGUMENT, f"The item needs `{missing[0]}`.")
    if not (item["lock"].isascii() and item.get("id") == item["lock"][:ID_DIGITS]):
        raise CursordError(Code.INVALID_ARGUMENT, f"The item's `id` must be the first {ID_DIGITS} digits of its lock.")
    if "answer" in item:
        raise CursordError(Code.INVALID_ARGUMENT, "An item is posted without its answer. Use AnswerItem for that.")
    if len(msgspec.json.encode(item)) > MAX_ITEM_BYTES:
        raise CursordError(Code.LIMIT_EXCEEDED, f"The item is over {MAX_ITEM_BYTES >> 20} MiB. Shorten its detail.")
    return item


def _owner(request: PostItemRequest | ClaimItemRequest) -> str:
    if not request.get("owner"):
        raise CursordError(Code.INVALID_ARGUMENT, "The request needs the `owner` with which the client attached.")
    return request["owner"]


def _deadline(request: PostItemRequest | ClaimItemRequest) -> float:
    seconds = request.get("waitSeconds", 0)
    return trio.current_time() + (min(seconds, LONGEST_WAIT) if seconds > 0 else 0)


async def _happens(event: trio.Event, deadline: float) -> bool:
    with trio.move_on_at(deadline):
        await event.wait()
        return True
    return False


def _gone() -> CursordError:
    return CursordError(Code.NOT_FOUND, "That no longer waits: it was answered or has changed, or its turn has ended.")
