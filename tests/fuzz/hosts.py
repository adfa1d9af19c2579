"""The hosts' result formats. Any answer gives a valid result, and a file is read whole exactly or not at all."""

import re

from google.protobuf import json_format

from cursord.gateway.host import HostResult
from cursord.gateway.hosts.agent import INTERACTIONS
from cursord.generated.cursord.v1 import control_pb2
from tests.fuzz.dice import WORDS
from tests.gateway.hosts.requests import CATALOGUES, GPT, host, numbered

ASKING = {"question": "questions!", "plan_exit": ""}
PLANNING = "<system-reminder>\nPlan mode is active. Write your plan at /w/plan.md"
HOSTS = [*map(host, CATALOGUES), host("opencode", **GPT), host("opencode", PLANNING, **ASKING)]
QUESTION = {"id": "q", "prompt": "Which?", "multiple": True, "options": [{"id": "1", "label": "a, b"}, {"label": "a"}]}
CALLS = [
    ("read", {"path": "/w/f"}),
    ("read", {"path": "/w/f", "offset": 2, "limit": 2}),
    ("read", {"path": "/w/f", "whole": True}),
    ("write", {"path": "/w/f", "content": "a\n", "create": True}),
    ("write", {"path": "/w/f", "data": "AAE="}),
    ("edit", {"path": "/w/f", "oldText": "a\n", "newText": "b\n"}),
    ("delete", {"path": "/w/f"}),
    *(("grep", {"pattern": "a", "path": "/w", "outputMode": mode}) for mode in ("count", "files_with_matches")),
    ("grep", {"pattern": "a", "path": "/w/f", "before": 1, "after": 1, "limit": 2, "offset": 1}),
    ("glob", {"pattern": "*", "path": "/w"}),
    ("ls", {"path": "/w", "ignore": ["a*"]}),
    ("shell", {"command": "true"}),
    ("fetch", {"url": "http://127.0.0.1/"}),
    ("subagent", {"prompt": "Look."}),
    ("question", {"questions": [QUESTION]}),
    ("plan", {"markdown": "Do."}),
]
READS = ("a\nb\n", "Path '/w/f' not found", "[Line 1 is 60KB, exceeds 50KB limit. Use bash]", "(no tool output)")
ANSWERS = {
    "opencode": (
        numbered(["a", "b"], "End of file - total 2 lines"),
        numbered(["a", "b"], "Showing lines 1-2 of 9. Use offset=3 to continue."),
        numbered(["b"], "Output capped at 50 KB. Showing lines 2-2. Use offset=3 to continue.", 2),
        "<path>/w</path>\n<type>directory</type>\n<entries>\na\nb/\n\n(2 entries)\n</entries>",
        "Found 2 matches\n/w/f:\n  Line 1: a\n  [context] Line 2: b",
        "/w/a\n/w/b\n\n(Results are truncated)",
        "a\n\n<shell_metadata>\nexceeding timeout 10 ms\n</shell_metadata>",
        '<task id="1" state="completed">\n<task_result>\nDone.\n</task_result>\n</task>',
        'User has answered your questions: "Which?"="a, b, c". Go on.',
        *("Wrote file successfully", "Edit applied successfully", "Success. Updated the following files"),
        *("File not found: /w/f", "No files found", "User approved", "(no output)"),
    ),
    "opencode2": (
        "Read file /w/f, lines 1-2\n1: a\n2: b",
        "Read file /w/f, lines 2-2\n2: b\n[Output truncated. Continue reading with offset: 3]",
        "Read directory /w, entries 1-2\na\nb/",
        "Found 2 matches\n/w/f:\n  Line 1: a\n\n(Results are truncated: showing first 100 results.)",
        '{"error":{"type":"tool.execution","message":"File not found: /w/f"},"content":[]}',
        '<subagent sessionID="1" state="completed">\nDone.\n</subagent>',
        *("a\n\nExited with code 3", "a\nKilled by SIGKILL", "a\nTimed out before completion", "No matches found"),
        *("Read file /w/f, 0 lines", "Edited f (1 replacement)", "Created file successfully: f"),
    ),
    "pi": (
        "a\nb\n\n[Showing lines 1-2 of 9. Use offset=3 to continue.]",
        "a\nb\n\n[7 more lines in file. Use offset=3 to continue.]",
        "f:1: a\nf-2- b\n\n[100 matches limit reached]",
        *("a\n\nCommand exited with code 1", "Successfully wrote 2", "Successfully replaced 1", "ENOENT: f", *READS),
    ),
    "omp": (
        "a\nb\n\n[Showing lines 1-2 of 9. Use :3 to continue]",
        "a\nb\nc\n\n[Showing lines 1-2 and 8-9 of 9; 5 elided]",
        "# w/\n## f#1A2B\n*1|a\n 2|b\n\nShowing 1",
        "a\n\nWall time: 0.1 seconds\n\nCommand exited with code 1",
        *(".\n  - a  1B\n  - b/\n  - … 3 more", "Successfully wrote 2", "[f#1A2B]\n", *READS),
    ),
}
NUMBERS = ("0", "1", "9" * 9, "9" * 10, "9" * 5000, "\N{ARABIC-INDIC DIGIT THREE}")
LINES = ("a", "", " b ", "1: a", "</content>", "(End of file - total 1 lines)", "[x]", "\u2028", "\f", "é")


def check(dice):
    (_check_a_whole_read if dice.one_in(4) else _check_any_answers)(dice)


def _check_any_answers(dice):
    agent, (name, arguments) = dice.pick(HOSTS), dice.pick(CALLS)
    answers = ANSWERS.get(_kind(agent), ANSWERS["opencode"])
    reply = _perform(agent, name, arguments, lambda _: _spoiled(dice, dice.pick(answers)))
    json_format.ParseDict(reply, control_pb2.InteractionAnswer() if name in INTERACTIONS else control_pb2.ToolResult())


def _kind(agent):
    return type(agent.profile).__name__.lower()


def _spoiled(dice, answer):
    answer = re.sub(r"\d+", lambda number: dice.pick(NUMBERS) if dice.one_in(8) else number[0], answer)
    return dice.damaged(answer, (*WORDS, "\n\n"))


def _check_a_whole_read(dice):
    agent, fits = dice.pick(HOSTS), 1 + dice.below(4)
    lines = [dice.pick(LINES) + dice.pick(LINES) for _ in range(1 + dice.below(8))]
    text = "".join(f"{line}\n" for line in lines)
    reply = _perform(
        agent, "read", {"path": "/w/f", "whole": True}, lambda call: _page(_kind(agent), lines, call, fits)
    )
    assert reply.get("isError") or reply["text"] == text


def _page(name, lines, call, fits):
    first = call.arguments.get("offset") or int(call.arguments["path"].rpartition(":")[2].partition("-")[0])
    lines = [*lines, ""] if name in ("pi", "omp") else lines
    shown = lines[first - 1 : first - 1 + fits]
    last = first - 1 + len(shown)
    more = f"Showing lines {first}-{last} of {len(lines)}. Use " if last < len(lines) else ""
    if name == "pi":
        return "\n".join(shown) + (more and f"\n\n[{more}offset={last + 1} to continue.]")
    if name == "omp":
        return "\n".join(shown) + (more and f"\n\n[{more}:{last + 1} to continue]")
    if name == "opencode2":
        body = "".join(f"\n{number}: {line}" for number, line in enumerate(shown, first))
        footer = more and f"\n[Output truncated. Continue reading with offset: {last + 1}]"
        return f"Read file /w/f, lines {first}-{last}{body}{footer}"
    return numbered(
        shown, f"{more}offset={last + 1} to continue." if more else f"End of file - total {last} lines", first
    )


def _perform(agent, name, arguments, answer):
    steps, result = agent.perform({"id": "cr_1", "name": name, "arguments": arguments}), None
    try:
        for _ in range(10_000):  # More than the longest input has choices for.
            result = HostResult(answer(steps.send(result)))
    except StopIteration as end:
        return end.value
    raise AssertionError("The host is asked for ever.")
