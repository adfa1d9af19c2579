"""An honest model. It knows what each task takes, and learns what has been done from its prompt alone."""

import re

from cursord.channels.sdk.pages import PAGE_BYTES
from cursord.sim import Edit, Mcp, Question, Read, Say, Shell, Subagent, Think
from tests.chaos import work
from tests.support.sdk_channel import SERVER, use

OBSERVATION = re.compile(
    r'<tool_observation name="[^"]*" status="(\w+)">\n<arguments>(.*?)</arguments>\n<output>(.*?)</output>', re.DOTALL
)
UNKNOWN = re.compile(
    "may or may not have run|This call was not run|Tool execution was interrupted|The turn ended first"
    "|The call was interrupted"  # The simulator's own words, for a call that was open at a cancel.
)
THOUGHT_BYTES = 1 << 18  # Of one delta, when the model thinks at length.
NO_BACKGROUND_SECONDS = 3600
STALE = "The file has changed since it was read."
REPORT = re.compile(rf"Report on {work.NAME}:((?: \[[\w-]+\]=\w+)*) That is all\.")


def task_named(texts):
    """The last task that the user asked for. One that the model gave to a subagent does not count."""
    names = re.findall(rf"Do task {work.NAME}", OBSERVATION.sub("", "\n".join(texts)))
    return names[-1] if names else ""


def outcomes_in(report):
    return dict(re.findall(rf"{work.NAME}=(\w+)", report))


class Model:
    def __init__(self):
        self.reports = {}
        """Every final answer given, by task."""
        self.results_seen = set()
        self.damage = set()
        self._tasks = {}

    def learn(self, tasks):
        """A chat's tasks. The report on each also covers those before it."""
        for number, task in enumerate(tasks):
            self._tasks[task.name] = task, tasks[:number]
            self._tasks |= {job.name: (job, []) for job in task.walk() if job.steps}

    def __call__(self, prompt):
        asked = [message.text for message in prompt.messages if message.role == "user"]
        task, earlier = self._tasks[task_named(asked)]
        seen = _observations(prompt)
        self.results_seen |= seen.keys()
        self.damage.update(_damage(task, prompt))
        for number, step in enumerate(task.steps, 1):
            # Whatever has a result is done with, even if that says only that the outcome is unknown.
            if wanted := [job for job in step if job.name not in seen]:
                thoughts = [work.padding(THOUGHT_BYTES)] * (task.text // THOUGHT_BYTES)
                words = Say([f"Step {number} ", f"of {task.name}. "])
                return [
                    Think(["What is left?", *thoughts]),
                    words,
                    *(_call(task, job, prompt) for job in wanted),
                ]
        facts = [fact for each in (*earlier, task) for job in each.jobs for fact in _facts(job, seen.get(job.name))]
        deltas = [f"Report on [{task.name}]:", "".join(f" [{name}]={value}" for name, value in facts), " That is all."]
        self.reports.setdefault(task.name, set()).add("".join(deltas))
        return Say(deltas)


def _uses_sdk(prompt):
    return any(tool.server == SERVER for tool in prompt.tools)


def _has_opencodes_tools(prompt):
    return any(tool.name == "bash" for tool in prompt.tools)


def _call(task, job, prompt):
    """Behind the SDK the model has none of Cursor's tools, and calls the function of the same purpose."""
    call = _native_call(task, job, prompt)
    match call if _uses_sdk(prompt) else None:
        case Edit() if _has_opencodes_tools(prompt):
            return use("edit", filePath=call.path, oldString=call.old, newString=call.new)
        case Read() if _has_opencodes_tools(prompt):
            return use("read", filePath=call.path)
        case Shell():
            return use("shell", command=call.command, timeoutMs=NO_BACKGROUND_SECONDS * 1000)
        case Edit():
            return use("edit", path=call.path, oldText=call.old, newText=call.new)
        case Read():
            return use("read", path=call.path)
    return call


def _native_call(task, job, prompt):
    match job.kind:
        case "shell" if _has_opencodes_tools(prompt):
            return Mcp("bash", {"command": work.command(job)})
        case "shell":
            return Shell(work.command(job), wait=NO_BACKGROUND_SECONDS)
        case "tool":
            return Mcp("work", {"job": f"[{job.name}]", "text": job.text, "image": job.image})
        case "edit":
            return Edit(f"{task.name}.{work.NOTES}", work.END, f"[{job.name}]\n{work.END}")
        case "read":
            return Read(job.name)
        case "question":
            return Question(f"What is [{job.name}]?", ["This", "That"])
    return Subagent(job.request)


def _observations(prompt):
    """Each job's result. A call that was refused untouched, with advice to make it again, has none."""
    seen = {}
    for name, text, failed in _results(prompt):
        if STALE not in text and (name not in seen or UNKNOWN.search(seen[name][0])):
            seen[name] = text, failed
    return seen


def _results(prompt):
    """From tool messages or a rebuilt history, and never from the model's own words."""
    arguments = {}
    for message in prompt.messages:
        arguments |= {part["toolCallId"]: part["args"] for part in message.parts("tool-call")}
        for part in message.parts("tool-result"):
            yield work.job_of(arguments[part["toolCallId"]]), part["result"], part["isError"]
        if message.role == "user":
            for status, given, output in OBSERVATION.findall(message.text):
                yield work.job_of(given), output, status == "error"


def _damage(task, prompt):
    """A tool's result within the limits must arrive whole. Only a rebuilt history may shorten it."""
    jobs = {job.name: job for job in task.jobs if job.kind == "tool"}
    whole_up_to = PAGE_BYTES if _uses_sdk(prompt) else work.MAX_TEXT
    for result in prompt.results:
        if not (job := jobs.get(work.job_of(result.text[-100:]))):
            continue
        if job.text <= whole_up_to and result.text.rpartition("[")[0] != work.padding(job.text):
            yield f"result damaged: the text of {job.name} has {len(result.text)} characters"
        images = [url.partition(",")[2] for url in result.images]
        if images != ([work.picture(job.name, job.image)] if job.image else []):
            yield f"result damaged: the images of {job.name} have {[len(image) for image in images]} characters"


def _facts(job, observation):
    if observation is None:
        return [(job.name, "missing")]
    text, failed = observation
    if UNKNOWN.search(text):
        return [(job.name, "unknown")]
    if job.kind == "edit":
        return [(job.name, "failed" if failed else "ok")]
    if job.kind == "subagent":
        report = REPORT.search(text)
        return [(job.name, "ok"), *outcomes_in(report[2]).items()] if report else [(job.name, "failed")]
    return [(job.name, outcomes_in(text).get(job.name, "failed"))]
