"""What waits for the user."""

import functools

from cursord.api.errors import Code, CursordError
from cursord.api.messages import (
    AnswerItemRequest,
    ClaimItemRequest,
    Claims,
    Empty,
    Inbox,
    InboxItem,
    ListInboxRequest,
    PostItemRequest,
)
from cursord.journal import inbox
from cursord.service.base import ServiceBase


class InboxMethods(ServiceBase):
    """The RPCs of the inbox. Items and answers are signed, so one with a secret goes back instead of being changed."""

    async def list_inbox(self, request: ListInboxRequest) -> Inbox:
        query = functools.partial(
            inbox.waiting_items, session=request.get("session", ""), item_id=request.get("id", "")
        )
        return {"items": await self.journal.db.read(query)}

    async def answer_item(self, request: AnswerItemRequest) -> Empty:
        if self.redactor.redact(request) != request:
            raise CursordError(Code.INVALID_ARGUMENT, "The answer holds cursord's own login or key. Leave that out.")
        await self.sessions.items.answer(request)
        return {}

    async def post_item(self, request: PostItemRequest) -> InboxItem:
        item = request.get("item", {})
        redacted = self.redactor.redact(item)
        if redacted == item:
            return await self.sessions.items.post(request)
        redacted.pop("id", None)
        redacted.pop("lock", None)
        return redacted

    async def claim_item(self, request: ClaimItemRequest) -> Claims:
        return await self.sessions.items.claim(request)
