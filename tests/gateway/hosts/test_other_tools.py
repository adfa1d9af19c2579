import pytest

from tests.gateway.hosts.requests import host, perform

COMMAND = {"command": "make", "cwd": "/w/a b", "timeoutMs": 1500}
OPENCODE_TIMEOUT = "<shell_metadata>\nshell tool terminated command after exceeding timeout 1500 ms.\n</shell_metadata>"
QUESTION = {"question": "questions!"}


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("pi", {"command": "cd -- '/w/a b' || exit\nmake", "timeout": 2}),
        ("omp", {"i": "bash", "command": "make", "timeout": 2, "cwd": "/w/a b"}),
    ],
)
def test_a_command_gets_the_hosts_units(name, arguments):
    assert perform(host(name), "shell", COMMAND, "x")[1] == [("bash", arguments, True)]


@pytest.mark.parametrize(
    ("name", "result", "text", "ending"),
    [
        ("pi", "(no output)", "", {"exitCode": 0}),
        ("pi", "a\n\n\nCommand exited with code 3", "a\n", {"exitCode": 3}),
        ("pi", "a\n\n\nCommand timed out after 2 seconds", "a\n", {"timedOut": True}),
        ("omp", "(no output)\n\nWall time: 0.14 seconds", "", {"exitCode": 0}),
        ("omp", "a\n\nWall time: 1 seconds\n\nCommand exited with code 2\n\n[cut]", "a\n[cut]", {"exitCode": 2}),
        ("omp", "[Command timed out after 2 seconds]\na\n\n\nWall time: 2 seconds", "a\n", {"timedOut": True}),
    ],
)
def test_how_a_command_ended(name, result, text, ending):
    assert perform(host(name), "shell", COMMAND, result)[0] == {"text": text, "shell": ending}


def test_a_delete_that_ran_out_of_time_is_no_success():
    assert perform(host("opencode"), "delete", {"path": "/w/f"}, f"(no output)\n\n{OPENCODE_TIMEOUT}")[0]["isError"]


def test_a_command_that_omp_sent_to_the_background_has_no_known_outcome():
    assert perform(host("omp"), "shell", COMMAND, "Backgrounded as job bg_1")[0]["cause"] == "UNKNOWN"


FOUND = {
    "kilo": "Found 2 matches\n/w/a/x:\n  [context] Line 1: c\n\n  [match] Line 2: n:\r\n\n  [context] Line 3: d\n\n\n"
    "/w/a/b/y:\n  [match] Line 1: n\n",
    "pi": "x-1- c\nx:2: n:\nx-3- d\nb/y:1: n",
    "omp": "# a/\n## x\n 1|c\n*2|n:\n 3|d\n\n## b/\n### y\n*1|n",
}


@pytest.mark.parametrize("name", FOUND)
@pytest.mark.parametrize(
    ("options", "entries", "truncated"),
    [
        ({"before": 1}, [("/w/a/x", 1, "c", True), ("/w/a/x", 2, "n:", False), ("/w/a/b/y", 1, "n", False)], False),
        ({"limit": 1}, [("/w/a/x", 2, "n:", False)], True),
        ({"outputMode": "files_with_matches", "offset": 1}, [("/w/a/b/y",)], False),
        ({"outputMode": "count"}, [("/w/a/x", 1), ("/w/a/b/y", 1)], False),
    ],
)
def test_searches(name, options, entries, truncated):
    listing = perform(host(name), "grep", {"pattern": "n", "path": "/w/a", **options}, FOUND[name])[0]["listing"]
    assert [tuple(entry.values()) for entry in listing["entries"]] == entries
    assert listing["truncated"] == truncated


def test_options_that_a_host_lacks_go_into_the_pattern_and_the_glob():
    search = {"pattern": "a(", "path": "/w", "literal": True, "ignoreCase": True, "fileType": "rust"}
    [call] = perform(host("opencode"), "grep", search, "No files found")[1]
    assert call.arguments == {"pattern": r"(?i)a\(", "path": "/w", "include": "*.rs"}


def test_opencode_is_held_to_the_one_file_that_was_asked_for():
    results = "Found 1 matches\n/w/other:\n  Line 1: n\n", "No files found"
    reply, calls = perform(host("opencode"), "grep", {"pattern": "n", "path": "/w/[x]"}, *results)
    assert reply["listing"]["entries"] == []
    assert calls[1].arguments["include"] == r"/\[x\]"


@pytest.mark.parametrize(
    ("options", "results"),
    [
        ({"multiline": True}, []),
        ({"after": 2}, []),
        ({"fileType": "cobol"}, []),
        ({}, ["regex parse error:\n    (\nerror: unclosed group"]),
        ({"outputMode": "count"}, ["Found 100 matches (more matches available)\n/w/x:\n  Line 1: n\n"]),
    ],
)
def test_a_search_that_cannot_be_faithful_is_refused(options, results):
    assert perform(host("opencode"), "grep", {"pattern": "n", "path": "/w", **options}, *results)[0]["isError"]


@pytest.mark.parametrize(
    ("name", "result"),
    [
        ("opencode", "/w/a/x.py\n/w/a/b/y.py\n\n(Results are truncated)"),
        ("pi", "x.py\nb/y.py\n\n[2 results limit reached]"),
        ("omp", "# a/\nx.py\n## b/\ny.py\n\n[2 results limit reached]"),
    ],
)
def test_glob(name, result):
    listing = perform(host(name), "glob", {"pattern": "*.py", "path": "/w/a"}, result)[0]["listing"]
    assert listing == {"entries": [{"path": "/w/a/x.py"}, {"path": "/w/a/b/y.py"}], "truncated": True}


@pytest.mark.parametrize(
    ("name", "result"),
    [
        ("opencode", "<path>/w</path>\n<type>directory</type>\n<entries>\nb/\nx y\nz.o\n\n(3 entries)\n</entries>"),
        ("pi", "b/\nx y\nz.o"),
        ("omp", ".\n  - b/        just now\n    - c  1B  just now\n  - x y  32B  just now\n  - z.o  1B  just now"),
    ],
)
def test_ls(name, result):
    listing = perform(host(name), "ls", {"path": "/w", "ignore": ["*.o"]}, result)[0]["listing"]
    assert listing == {"entries": [{"path": "b/"}, {"path": "x y"}], "truncated": False}


@pytest.mark.parametrize(
    ("asked", "kind"),
    [
        ({"type": "generalPurpose"}, "general"),
        ({"type": "generalPurpose", "readOnly": True}, "explore"),
        ({"type": "audit", "readOnly": True}, "audit"),
    ],
)
def test_a_subagent_is_the_hosts_task(asked, kind):
    done = '<task id="ses_1" state="completed">\n<task_result>\nAll\nwell\n</task_result>\n</task>'
    reply, [call] = perform(host("opencode"), "subagent", {"prompt": "Look", "session": "cr_1", **asked}, done)
    assert reply == {"text": "All\nwell"}
    assert call.arguments["subagent_type"] == kind
    assert host("opencode").project == {"subagents": [{"name": "audit", "description": "Checks."}]}


def test_a_new_subagent_does_not_pose_as_a_resumed_one():
    assert "cannot be resumed" in perform(host("opencode"), "subagent", {"prompt": "On", "session": "cr_0"})[0]["text"]


def test_answers_are_matched_to_their_options():
    options = [{"id": "1", "label": "A, b"}, {"id": "2", "label": "C"}]
    questions = [
        {"id": "q1", "prompt": 'Which "x"?', "options": options, "multiple": True},
        {"id": "q2", "prompt": "Two", "options": options},
        {"id": "q3", "prompt": "Three", "options": options},
    ]
    result = 'User has answered: "Which "x"?"="A, b, C", "Two"="C, or "D"", "Three"="Unanswered". You can now continue.'
    assert perform(host("opencode", **QUESTION), "question", {"questions": questions}, result)[0]["choices"] == [
        {"questionId": "q1", "optionIds": ["1", "2"], "text": ""},
        {"questionId": "q2", "optionIds": [], "text": 'C, or "D"'},
    ]


def test_the_web_is_reached_by_the_hosts_tool_or_with_the_users_leave():
    search = {"action": "web_search", "subject": "trio"}
    assert "own web_search tool" in perform(host("omp"), "approval", search)[0]["text"]
    assert not perform(host("pi"), "approval", search)[0]["approved"]
    for answer in ("Yes", "No"):
        result = f'Answered: "Let Cursor search the web for this? trio"="{answer}".'
        assert perform(host("opencode", **QUESTION), "approval", search, result)[0] == {"approved": answer == "Yes"}


def test_fetch():
    page = {"url": "http://localhost/"}
    assert perform(host("opencode"), "fetch", page, "# Page")[0]["text"] == "# Page"
    assert perform(host("opencode"), "fetch", page, "StatusCode: non 2xx status code (501)")[0]["isError"]


def test_todos():
    todos = [{"content": "a", "status": "completed"}, {"content": "b"}, {"content": "c", "status": "in_progress"}]
    shown = host("opencode").show_todos(todos).arguments["todos"]
    assert [each["status"] for each in shown] == ["completed", "pending", "in_progress"]
    assert host("omp").show_todos(todos).arguments["list"] == [{"phase": "Tasks", "items": ["c", "b"]}]
    assert host("pi").show_todos(todos) is None
