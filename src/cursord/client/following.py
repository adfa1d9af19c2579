"""Following a turn across connections, without I/O. The blocking and the async client are thin shells around this.

A shell calls `connected` for each new connection, sends what `outgoing` gives, and feeds what arrives to `receive`.
It passes on `events`, then starts what `take_jobs` gives, and hands each reply to `finish`. When the connection drops
it calls `lost`.
"""

from __future__ import annotations

import os
import time
from collections import deque
from itertools import count

from cursord.api.errors import Code, CursordError
from cursord.api.text import command_output, cut_middle
from cursord.client import rpc
from cursord.client.errors import RequestError, unavailable
from cursord.client.jobs import Job

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

    from cursord.api.messages import AttachRequest, CancelTurnRequest, Event, ToolResult, TurnEnded
    from cursord.client.jobs import Reply

# The waits between reconnections that make no progress. The first is zero, since a single kill is the usual case.
# The list is finite so that a daemon which this very turn crashes is not restarted for ever.
RECONNECT_DELAYS = (0.0, 0.1, 0.2, 0.5, 1.0, 2.0, 4.0)
HEALTHY_SECONDS = 10.0  # A connection that lasted this long counts as progress, even if the turn was quiet.
_TOO_LATE = (Code.RESULT_CONFLICT, Code.NOT_FOUND, Code.NO_TURN)  # After a hand-over or a cancel.
_UNKNOWN_OUTCOME: ToolResult = {
    "isError": True,
    "cause": "UNKNOWN",
    "text": "The client that got this call went away. It may or may not have run: check before repeating it.",
}


def random_id() -> str:
    return os.urandom(16).hex()


class Follower:
    """Keeps a client's place in a turn, its unanswered requests and its jobs, so that a reconnection loses nothing.

    `receive` raises the CursordError with which the daemon refused a request, and `lost` raises DaemonUnavailable when
    reconnecting no longer helps.
    """

    def __init__(self, attach: AttachRequest, opening: tuple[str, Mapping[str, object]] | None = None) -> None:
        """Follow the turn that the `opening` request starts or names. With none, follow the session for ever."""
        self.session = attach["session"]
        if not self.session.isprintable():  # Its events could come back under another spelling, and go unrecognised.
            raise RequestError(Code.INVALID_ARGUMENT, f"{self.session!r} cannot name a session. Use printable text.")
        self.turn_id = ""
        self.opened = False
        self.ended: TurnEnded | None = None
        self.events: deque[Event] = deque()
        self._attach = attach.copy()
        self._endless = opening is None
        self._began = 0 if self._endless else time.time_ns()
        self._position_known = self._endless
        self._joined_at = 0
        self._latest_turn = ""
        self._cancelling = False
        self._disconnects = 0
        self._connected_at = 0.0
        self._numbers = count(1)
        self._unanswered: dict[int, tuple[bytes, Callable[[dict[str, Any]], None]]] = {}
        self._outbox: list[bytes] = []
        self._decoder = rpc.Decoder()
        self._unstarted: list[Job] = []
        self._running: dict[str, Job] = {}
        self._known_calls: set[str] = set()
        if opening:
            self._request(*opening, self._on_opening)

    # ---- Connections ----

    def connected(self) -> None:
        """Begin on a new connection. Every request is safe to repeat, so those with no answer go again."""
        self._decoder = rpc.Decoder()
        self._outbox = []
        self._connected_at = time.monotonic()
        if self._position_known:
            self._send_attach()
        self._outbox += [line for line, _ in self._unanswered.values()]
        if self.opened and not self._endless:
            # Attach accepts a session that does not exist, and would wait for ever on one that has gone.
            self._request("GetSession", {"session": self.session}, rpc.result)

    @property
    def has_outgoing(self) -> bool:
        return bool(self._outbox)

    def outgoing(self) -> bytes:
        data = b"".join(self._outbox)
        self._outbox = []
        return data

    def lost(self) -> float:
        """How long to wait before connecting again."""
        if time.monotonic() - self._connected_at > HEALTHY_SECONDS:
            self._disconnects = 0
        if self._disconnects == len(RECONNECT_DELAYS):
            raise unavailable("The daemon keeps dropping the connection. Run `cursord doctor`.")
        self._disconnects += 1
        return RECONNECT_DELAYS[self._disconnects - 1]

    def receive(self, data: bytes) -> None:
        for message in self._decoder.feed(data):
            if self.ended is not None:
                break
            if message.get("method") == "event":
                if not message["params"].get("toolCall", {}).get("poll"):
                    self._accept_event(message["params"])
                self._accept_call(message["params"])
            elif waiting := self._unanswered.pop(message.get("id", 0), None):
                waiting[1](message)
            else:
                rpc.result(message)  # The reply to Attach, or an error that belongs to no request.
                self.opened = True

    def take_jobs(self) -> list[Job]:
        jobs = self._unstarted
        self._unstarted = []
        return [job for job in jobs if not job.stopped.is_set()]

    # ---- Requests ----

    def cancel(self) -> None:
        # Hold the cancel until the turn is known to be ours: in a busy session it would end another client's turn.
        self._cancelling = True
        if self._position_known:
            self._request("CancelTurn", self.cancel_request(), rpc.result)

    def cancel_request(self) -> CancelTurnRequest:
        """It only reads, so any thread may call it."""
        output = {job.call["id"]: command_output(job.output) for job in [*self._running.values()] if job.output}
        return {"session": self.session, "output": output}

    def finish(self, job: Job, reply: Reply) -> None:
        if not self._running.pop(job.call["id"], None):
            return
        try:
            self._submit(job, reply if job.call.get("builtin") else self._sendable(job, reply), self._submit_failure)
        except CursordError as error:
            self._submit_failure(job, error)
        except (AttributeError, TypeError):
            self._submit_failure(job, RequestError(Code.INVALID_ARGUMENT, "It is not a ToolResult."))

    def _sendable(self, job: Job, reply: Any) -> Any:
        """A tool's result, cut to fit in one JSON-RPC line. The daemon would keep far less of it anyway."""
        text = reply.get("text")
        if isinstance(text, str) and len(text) > rpc.MAX_LINE // 8:
            reply = {**reply, "text": cut_middle(text)}
        images = reply.get("images") or ()
        if sum(len(image.get("data", "")) for image in images) <= rpc.MAX_LINE // 2:
            return reply
        from cursord.api import attachments  # Importing this at the top would slow every client's start.

        encoded: Any = ({**image, "data": rpc.plain(image.get("data", ""))} for image in images)
        content = attachments.usable(reply.get("text") or "", encoded)
        # The daemon never sees what is left out here, so it cannot tell the user.
        for notice in attachments.left_out_notices(f"the result of {job.call['name']}", content.left_out):
            seq = self._attach.get("afterSeq", 0)
            self.events.append({"session": self.session, "turnId": self.turn_id, "seq": seq, "notice": notice})
        return {**reply, "text": content.text, "images": content.images}

    def _submit(self, job: Job, reply: Reply, refused: Callable[[Job, CursordError], None]) -> None:
        def on_reply(message: dict[str, Any]) -> None:
            if (error := rpc.failure(message)) and error.code not in _TOO_LATE:
                refused(job, error)

        method = "Answer" if job.interaction else "SubmitToolResult"
        self._request(method, {**reply, "session": job.session, "callId": job.call["id"]}, on_reply)

    def _submit_failure(self, job: Job, error: CursordError) -> None:
        """Tell the model why a reply could not be delivered, since the turn would otherwise wait for it."""

        def give_up(_: Job, error: CursordError) -> None:
            raise error

        self._submit(job, job.undelivered(error.message), give_up)

    def _request(self, method: str, params: object, on_reply: Callable[[dict[str, Any]], None]) -> None:
        number = next(self._numbers)
        line = rpc.request(number, method, params)
        self._unanswered[number] = line, on_reply
        self._outbox.append(line)

    def _send_attach(self) -> None:
        self._outbox.append(rpc.request(next(self._numbers), "Attach", self._attach))

    def _on_opening(self, message: dict[str, Any]) -> None:
        found = rpc.result(message)
        if "turnId" in found:
            self.turn_id = found["turnId"]
            first = found["seq"]
        elif "turnSeq" in found:
            first = found["turnSeq"]
            self._joined_at = found["seq"]
        else:
            raise CursordError(Code.NO_TURN, f"The session {self.session!r} has no turn yet. Start one.")
        self._attach["afterSeq"] = first - 1
        self._position_known = True
        self._send_attach()
        if self._cancelling:
            self.cancel()

    # ---- Events ----

    def _accept_event(self, event: Event) -> None:
        if closed := event.get("toolResult") or event.get("answer"):
            self._disconnects = 0  # A subagent's results are progress too.
            self._known_calls.add(closed["callId"])
            if job := self._running.pop(closed["callId"], None):
                job.stop()
        if event["session"] != self.session:
            self.events.append(event)
            return
        self._latest_turn = event.get("turnId", self._latest_turn)
        if "seq" in event:
            if event["seq"] <= self._attach.get("afterSeq", 0):
                return  # The daemon is handing us an earlier call, whose event we have already passed on.
            self._attach["afterSeq"] = event["seq"]
        self._disconnects = 0
        if "ownerChanged" in event and "owner" in self._attach and event["seq"] > self._joined_at:
            self._attach["runTools"] = event["ownerChanged"].get("owner") == self._attach["owner"]
        if not self._endless:
            self.turn_id = self.turn_id or event.get("turnId", "")
            if event.get("turnId", self.turn_id) != self.turn_id:
                return
        self.events.append(event)
        if "turnEnded" in event:
            self.stop_jobs()
            if not self._endless:
                self.ended = event["turnEnded"]

    def _accept_call(self, event: Event) -> None:
        call = event.get("toolCall") or event.get("interaction")
        if not call or not call.get("execute"):
            return
        self._attach["runTools"] = True
        if call["id"] in self._known_calls:
            return
        self._known_calls.add(call["id"])
        job = self._running[call["id"]] = Job(
            event["session"],
            call,
            interaction="interaction" in event,
            root_session=self.session,
            turn_id=self._latest_turn,
            owner=self._attach.get("owner", ""),
            known_since=self._began,
        )
        if call.get("redelivered") and not job.repeatable:
            self.finish(job, _UNKNOWN_OUTCOME)
        else:
            self._unstarted.append(job)

    def stop_jobs(self) -> None:
        for job in self._running.values():
            job.stop()
        self._running.clear()
        self._known_calls.clear()
