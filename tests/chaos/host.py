"""One turn through the HTTP endpoint: `host opencode|eager|named|anonymous|claude|codex CHAT REQUEST`.

Like the real hosts it keeps its transcript on disk, repeats a request that broke, and after a crash fills in the
results that it lacks. As `opencode` it has that host's tools. As `eager` it also runs a step's calls before it saves
any of them, so that a crash makes it repeat a request whose tools have run. As `claude` and `codex` it speaks that
host's dialect, and has a shell of its own. Otherwise it has one tool, and as `anonymous` it gives its chat no id.
"""

import http.client
import json
import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

from tests.chaos import dialects, line, work

ATTEMPTS = 30  # Above what the faults of one turn and of its neighbours can use up.
INTERRUPTED = "[Tool execution was interrupted]"
OPENCODE = {
    "read": "filePath offset limit",
    "write": "filePath content",
    "edit": "filePath oldString newString",
    "bash": "command timeout workdir",
    "question": "questions",
    "task": "description prompt subagent_type",
}
DIALECTS = {"claude": dialects.Messages(), "codex": dialects.Responses()}
USER_AGENTS = {"claude": "claude-cli/2.1.358", "codex": "codex_exec/0.177.4"}
CHAT_HEADERS = {"claude": "x-claude-code-session-id", "codex": "thread-id"}


class Chat:
    def __init__(self, kind, name):
        self._kind, self._file = kind, Path(f"{name}.transcript")
        self._headers = {"authorization": f"Bearer {os.environ['CURSORD_HTTP_KEY']}"}
        self._headers |= {} if kind == "anonymous" else {CHAT_HEADERS.get(kind, "x-session-id"): name}
        tools = {"work": "job text image"}
        if kind in ("opencode", "eager"):
            self._headers["user-agent"] = "opencode/1.19.5"
            tools |= OPENCODE
        elif kind in USER_AGENTS:
            self._headers["user-agent"] = USER_AGENTS[kind]
            tools |= {"bash": "command"}
        self._dialect = DIALECTS.get(kind, dialects.ChatCompletions())
        self._tools = [_tool(*each) for each in tools.items()]
        system = {"role": "system", "content": f"<env>\n  Working directory: {os.getcwd()}\n</env>"}
        self._messages = json.loads(self._file.read_text()) if self._file.exists() else [system]

    def turn(self, request):
        self._task = work.job_of(request)
        self._has_asked = False
        if (asked := {"role": "user", "content": request}) not in self._messages:
            self._keep(asked)
        elif unanswered := self._unanswered():
            self._keep(*(_result(call, INTERRUPTED) for call in unanswered), {"role": "user", "content": "Go on."})
        while self._messages[-1]["role"] != "assistant":
            answer = self._ask()
            line.reach("answer_received", task=self._task)
            if self._kind == "eager":
                self._run(answer["tool_calls"], answer)
            else:
                self._keep(answer)
                for call in answer["tool_calls"]:
                    self._run([call])
        return self._messages[-1]["content"]

    def _unanswered(self):
        answered = {message.get("tool_call_id") for message in self._messages}
        calls = [call for message in self._messages for call in message.get("tool_calls", [])]
        return [call for call in calls if call["id"] not in answered]

    def _keep(self, *messages):
        self._messages += messages
        draft = self._file.with_suffix(".draft")
        draft.write_text(json.dumps(self._messages))
        draft.replace(self._file)

    def _ask(self):
        received = []
        for _ in range(ATTEMPTS):
            body = self._dialect.body([*self._messages, *received], self._tools) | {"model": "auto", "stream": True}
            if not received:
                answer = {"role": "assistant", "content": "", "tool_calls": []}
            # With no chat id and no result, even a request that is repeated begins a turn.
            may_begin_turn = not self._has_asked or (self._kind == "anonymous" and self._messages[-1]["role"] == "user")
            address = urlsplit(line.reach("before_request", task=self._task, may_begin_turn=may_begin_turn))
            self._has_asked = True
            connection = http.client.HTTPConnection(address.netloc)
            try:
                connection.request(
                    "POST", f"{address.path.rstrip('/')}/{self._dialect.path}", json.dumps(body), self._headers
                )
                line.tell(waiting=True)
                if self._read(connection.getresponse(), answer):
                    line.tell(answer=work.abridged(answer))
                    return answer
                line.tell(broken="The stream ended early.")
            except (OSError, http.client.HTTPException) as error:
                line.tell(broken=repr(error))
            finally:
                connection.close()
            if self._dialect.keeps_closed_items:
                if answer["tool_calls"]:
                    return answer
                received = [answer]
        sys.exit("The endpoint never answered.")

    def _read(self, response, answer):
        """Fills in the assistant's message, and returns whether the stream came to its end."""
        if response.status != 200:
            sys.exit(f"HTTP {response.status}: {response.read().decode()}")
        begun = False
        for row in response:
            if not (row.startswith(b"data: {") and row.endswith(b"\n")):
                continue
            if self._dialect.take(json.loads(row.removeprefix(b"data: ")), answer):
                return True
            if not begun:
                begun = line.reach("answer_begun")
        return False

    def _run(self, calls, *unsaved):
        names, results = [], []
        for call in calls:
            arguments = json.loads(call["function"]["arguments"])
            names.append(name := work.job_of(arguments))
            line.reach("before_tool", job=name)
            results.append(_result(call, self._perform(call["function"]["name"], arguments, name)))
            line.reach("after_tool", job=name)
        self._keep(*unsaved, *results)
        for name in names:
            line.reach("result_kept", job=name)

    def _perform(self, tool, arguments, name):
        match tool:
            case "work":
                text, images = work.use_tool(name, arguments)
                parts = [
                    {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{data}"}} for data in images
                ]
                return [{"type": "text", "text": text}, *parts] if parts else text
            case "bash":
                return subprocess.run(["sh", "-c", arguments["command"]], capture_output=True, text=True).stdout
            case "question":
                answer = f'"{arguments["questions"][0]["question"]}"="{work.note_fact(name)}"'
                return f"User has answered your questions: {answer}. You can now continue."
            case "task":
                report = Chat(self._kind, name).turn(arguments["prompt"])
                return f'<task id="{name}" state="completed">\n<task_result>\n{report}\n</task_result>\n</task>'
        path = Path(arguments["filePath"])
        if tool == "read":
            lines = path.read_text().splitlines()
            body = "".join(f"{number}: {text}\n" for number, text in enumerate(lines, 1))
            footer = f"(End of file - total {len(lines)} lines)"
            return f"<path>{path}</path>\n<type>file</type>\n<content>\n{body}\n{footer}\n</content>"
        draft = path.with_suffix(".edit")
        draft.write_text(path.read_text().replace(arguments["oldString"], arguments["newString"]))
        draft.replace(path)
        return "Edit applied successfully."


def _tool(name, arguments):
    schema = {"type": "object", "properties": {each: {} for each in arguments.split()}}
    description = "Available agent types:\n- general: Does anything." if name == "task" else ""
    return {"name": name, "description": description, "parameters": schema}


def _result(call, content):
    return {"role": "tool", "tool_call_id": call["id"], "content": content}


if __name__ == "__main__":
    kind, chat, request = sys.argv[1:]
    line.tell(ended={"status": "COMPLETED"}, text=Chat(kind, chat).turn(request))
