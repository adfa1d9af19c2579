"""Both ends of the inbox: `answer` for any client, and `ask` for the owner of a call. Both block."""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from cursord.api import system
from cursord.api.errors import Code, CursordError
from cursord.api.items import IN_TOOL_VARIABLE
from cursord.api.messages import ClaimItemRequest, InboxItem, ItemAnswer, PostItemRequest
from cursord.client.blocking import Client
from cursord.client.jobs import Job
from cursord.client.methods import CALL_TIMEOUT
from cursord.client.signing import InboxKey

T = TypeVar("T")
Prompt = Callable[[Job], ItemAnswer | None]
"""Asks the user in this client. The job that it gets is stopped as soon as there is an answer from elsewhere."""

WAIT_SECONDS = 300
RETRY_SECONDS = 0.2  # While the daemon is away. The turn's follower brings it back, or stops the job.
_TOO_LATE = (Code.NOT_FOUND, Code.RESULT_CONFLICT)


def answer(client: Client, item: InboxItem, given: ItemAnswer) -> None:
    """Answer an item of `list_inbox`, exactly as it was listed.

    Raises NOT_AUTHORISED for another machine's item, and for anything but a denial inside a command that the model
    runs. Raises RESULT_CONFLICT or NOT_FOUND if it is too late.
    """
    if given.get("approved") or given.get("choices"):
        refuse_in_tool()
    key = InboxKey()
    if not key.fits(item):
        message = f"{item['id']} was not asked under this machine's key. Answer it where that session's tools run."
        raise CursordError(Code.NOT_AUTHORISED, message)
    client.answer_item(key.sign(item, {"by": _this_program(), **given}))


def refuse_in_tool() -> None:
    if os.environ.get(IN_TOOL_VARIABLE) or system.local.ancestor_has(IN_TOOL_VARIABLE):
        raise CursordError(Code.NOT_AUTHORISED, "Only the user can answer this, and not a command that the model runs.")


def ask(
    client: Client,
    job: Job,
    item: InboxItem,
    prompt: Prompt | None = None,
    on_posted: Callable[[InboxItem], None] = lambda _: None,
    tell: Callable[[ItemAnswer | CursordError], None] = lambda _: None,
) -> ItemAnswer | None:
    """Put `item` in the inbox and return the first answer, from `prompt` or from elsewhere. None if the job is over.

    Once this has returned an approval, the caller alone may act on it. `tell` gets an answer that overtook the prompt,
    or the error that kept the prompt's answer from the daemon. Raises RESULT_CONFLICT if another owner has had the call
    meanwhile, and may have run it.
    """
    try:
        try:
            posted = _PostedItem(client, job, item)
        except CursordError as error:
            if prompt is None or error.code in _TOO_LATE:
                raise
            return prompt(job)  # The user is here, and can be asked even though the inbox is out of order.
        while True:  # From here on the journal has the call as not run, so only a claim may clear it.
            if not posted.answer:
                on_posted(posted.item)
            if settled := posted.settle(prompt, tell):
                return settled
            posted = _PostedItem(client, job, item)
    except CursordError as error:
        if error.code is Code.NOT_FOUND:
            return None
        raise


def earlier_answer(client: Client, job: Job, item: InboxItem) -> ItemAnswer | None:
    """For an owner that cannot wait: as `ask`, if the user has answered this very item for an earlier owner."""
    with suppress(CursordError):
        posted = _PostedItem(client, job, item)
        if posted.answer:
            return posted.settle(None, lambda _: None)
    return None


class _PostedItem:
    """One item, from its posting to its claim. Raises NOT_FOUND once the call is closed or the job is stopped."""

    def __init__(self, client: Client, job: Job, item: InboxItem) -> None:
        self._client = Client(client.socket, autostart=False)
        self._job = job
        self._key = InboxKey()
        self._own_answer: ItemAnswer = {}
        job.items_posted += 1  # So that an answer to one question never fits a later one that reads the same.
        basis = self._key.mac("basis", item.get("basis", ""), job.items_posted)
        self.item: InboxItem = {**item, "callId": job.call["id"], "basis": basis}
        while True:  # The daemon sends back an item that holds one of its secrets, to be locked without that.
            self.item = self._post(self._key.locked(self.item), 0)
            if "lock" in self.item:
                break
        self.answer = self.item.pop("answer", None)

    def settle(self, prompt: Prompt | None, tell: Callable[[ItemAnswer | CursordError], None]) -> ItemAnswer | None:
        """None if the user must be asked afresh."""
        prompting = self._job.twin()
        if prompt and not self.answer:
            threading.Thread(target=self._prompt, args=[prompt, prompting, tell], name="prompt", daemon=True).start()
        try:
            while not self.answer:
                self.answer = self._post(self.item, WAIT_SECONDS).get("answer")
        finally:
            prompting.stop()
        if not self._key.proves(self.item, self.answer):
            return None
        if prompt and self.answer["proof"] != self._own_answer.get("proof") and not self._job.stopped.is_set():
            tell(self.answer)
        return self.answer if self._claim() else None

    def _prompt(self, prompt: Prompt, prompting: Job, tell: Callable[[CursordError], None]) -> None:
        try:
            given = prompt(prompting)
        except Exception as error:  # With no answer at all, the turn would wait for a prompt that has gone.
            given = {"text": f"The user could not be asked. {prompting.failed(error)['text']}"}
        if given is None or prompting.stopped.is_set():
            return
        request = self._key.sign(self.item, {"by": _this_program(), **given})
        self._own_answer = request["answer"]
        try:
            self._retrying(lambda: self._client.answer_item(request))
        except CursordError as error:
            if error.code not in _TOO_LATE:
                tell(error)

    def _post(self, item: InboxItem, seconds: float) -> InboxItem:
        request: PostItemRequest = {"item": item, "owner": self._job.owner, "underWay": self._job.under_way}
        request["waitSeconds"] = seconds
        return self._retrying(lambda: self._client.post_item(request, timeout=seconds + CALL_TIMEOUT))

    def _claim(self) -> bool:
        request: ClaimItemRequest = {"id": self.item["id"], "callId": self.item["callId"], "owner": self._job.owner}
        request["waitSeconds"] = WAIT_SECONDS
        claims = self._retrying(lambda: self._client.claim_item(request, timeout=WAIT_SECONDS + CALL_TIMEOUT))
        return not claims.get("refused")

    def _retrying(self, request: Callable[[], T]) -> T:
        """Every request here is safe to repeat."""
        while not self._job.stopped.is_set():
            try:
                return request()
            except CursordError as error:
                if error.code is not Code.DAEMON_UNAVAILABLE:
                    raise
            self._job.stopped.wait(RETRY_SECONDS)
        raise CursordError(Code.NOT_FOUND, "The job was stopped.")


def _this_program() -> str:
    """Such as "cursord chat (process 4242)"."""
    path, *arguments = sys.argv
    is_ours = arguments and path.endswith(("/cursord", "/cursord/__main__.py"))
    return f"{f'cursord {arguments[0]}' if is_ours else os.path.basename(path)} (process {os.getpid()})"
