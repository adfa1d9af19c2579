"""One turn through the socket, by the bundled client and toolbox: `bundled SESSION REQUEST start|join`."""

import os
import sys

from cursord.client import Client, DaemonUnavailable, connecting
from cursord.toolbox import Toolbox
from tests.chaos import line, work

TOOL = {"name": "work", "description": "Does a job.", "inputSchema": {"type": "object"}}
# By default a client starts the daemon itself. Here it waits for the harness to, which a busy machine may drag out.
connecting.RETURN_SECONDS = 120


def main(session, request, way_in):
    client, toolbox, jobs = Client(autostart=False), Toolbox(os.getcwd(), yes=True), {}

    def perform(job):
        name = work.job_of(job.call["arguments"])
        line.reach("before_tool", job=name)
        if job.interaction:
            reply = {"choices": [{"questionId": "q1", "optionIds": ["o1"], "text": work.note_fact(name)}]}
        elif job.call.get("builtin"):
            reply = toolbox.perform(job)
        else:
            text, images = work.use_tool(name, job.call["arguments"])
            reply = {"text": text, "images": [{"mimeType": "image/png", "data": data} for data in images]}
        if job.stopped.is_set():
            line.tell(stopped=name)
        line.reach("after_tool", job=name)
        return reply

    def open_turn():
        line.reach("before_opening", task=work.job_of(request), may_begin_turn=way_in == "start")
        if way_in == "join":
            return client.join(session, perform)
        offer = toolbox.offer()
        offer["capabilities"] += ["subagent", "question"]
        start = {"session": session, "text": request, "requestId": request, "cwd": os.getcwd(), "tools": [TOOL]}
        return client.start(offer | start, perform)

    turn = None
    while turn is None:
        try:
            turn = open_turn()
        except DaemonUnavailable:  # It may not start one itself here, so it waits for the harness to.
            continue
    for event in turn:
        line.reach("event", event=work.abridged(event))
        if call := event.get("toolCall") or event.get("interaction"):
            jobs[call["id"]] = work.job_of(call["arguments"])
        elif result := event.get("toolResult") or event.get("answer"):
            line.reach("result_kept", job=jobs.get(result["callId"], ""))
    line.tell(ended=turn.ended)


if __name__ == "__main__":
    main(*sys.argv[1:])
