"""What a client sent and left behind, as plain trees, with only ids, times and scratch paths normalised."""

import re
from itertools import groupby

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message
from google.protobuf.struct_pb2 import Value
from google.protobuf.unknown_fields import UnknownFieldSet

from cursord.sim.faults import kind_of, member

UUID = re.compile(r"(?:agent-)?[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
VARYING = {
    "authorization": "<token>",
    "x-blob-encryption-key": "<key>",
    "pid": "<id>",
    "shell_id": "<id>",
    "verifier": "<secret>",
    "challenge": "<secret>",
    "local_execution_time_ms": "<time>",
    "execution_time": "<time>",
}
IN_TERMINAL_FILES = [
    (re.compile(r"terminals/\d+\.txt"), "terminals/<id>.txt"),
    (re.compile(r"^pid: \d+", re.MULTILINE), "pid: <id>"),
    (re.compile(r"^(\w+_(?:at|ms)): .*", re.MULTILINE), r"\1: <time>"),
]
# A list of messages that have one of these fields is compared by it, and its order apart.
NAMING_FIELDS = ("full_path", "tool_name", "file", "abs_path")


def observe(scene, sim, home, workspace):
    """A tree for each Run, call and folder, by the name that a difference will give it."""
    seen = {f"{scene}-files": _files(workspace), "calls": _calls(sim)}
    for number, run in enumerate(sim.runs, 1):
        seen[f"{scene}-run{number}"] = _run(run, sim.runs)
        for reply in run.execs:
            kind = re.sub(r"(_exec)?(_args|_request)$| exec$", "", reply.kind)
            call = getattr(member(reply.request)[1], "tool_call_id", "") or f"{scene}-run{number}"
            seen.setdefault(call, {}).update(_exec(kind, reply, run))
            if call == "heartbeats":  # Elsewhere, whether one is due is a matter of time.
                seen[call]["heartbeats"] = {"run": run.heartbeats > 0, "exec": reply.heartbeats > 0}
        for reply in run.queries:
            kind = re.sub(r"_(request|interaction)_query$", "", reply.kind)
            seen[f"{scene}-run{number}"][kind] = decode(reply.result)
    ids = {}
    for number, run in enumerate(sim.runs, 1):
        ids.setdefault(run.conversation_id, f"<conversation of run {number}>")
        ids.setdefault(run.request.run_id, f"<id of run {number}>")
    places = {str(workspace): "<work>", str(home): "<home>", sim.url.removeprefix("https://"): "<server>"}
    places[re.sub("[^A-Za-z0-9]+", "-", str(workspace)).strip("-")] = "<slug>"
    return _normalise(seen, places, ids)


def decode(message):
    """Every field that is on the wire. One that our schema lacks goes by its number."""
    if isinstance(message, Value):
        return MessageToDict(message)
    if not isinstance(message, Message):
        return message
    tree = {}
    for field, value in message.ListFields():
        if field.message_type and field.message_type.GetOptions().map_entry:
            tree[field.name] = {key: decode(value[key]) for key in value}
        elif field.is_repeated:
            tree[field.name] = _keyed([decode(item) for item in value])
        else:
            tree[field.name] = decode(value)
    for field in UnknownFieldSet(message):
        tree.setdefault(f"#{field.field_number}", []).append(field.data)
    return tree


def _keyed(items):
    for field in NAMING_FIELDS:
        if all(isinstance(item, dict) and field in item for item in items):
            return {item[field]: item for item in items} | {"order": [item[field] for item in items]}
    return items


def _run(run, runs):
    request = decode(run.request)
    # A checkpoint and a blob hold ids and earlier results, so they stand for themselves if they came back unchanged.
    if any(run.request.conversation_state in earlier.checkpoints[-1:] for earlier in runs):
        request["conversation_state"] = "<last checkpoint>"
    writes = (blob.request.set_blob_args for earlier in runs for blob in earlier.blob_requests)
    stored = {write.blob_id: write.blob_data for write in writes}
    blobs = {}
    for blob in filter(lambda blob: blob.response, run.blob_requests):
        kind, result = member(blob.response)
        reply = decode(blob.response)
        reply.pop("id", None)
        if kind == "get_blob_result" and result.blob_data == stored.get(blob.request.get_blob_args.blob_id):
            reply[kind]["blob_data"] = "<as stored>"
        if reply not in blobs.setdefault(kind, []):
            blobs[kind].append(reply)
    actions = [decode(message) for message in run.received if message.HasField("conversation_action")]
    return {"headers": run.headers, "request": request, "blobs": blobs, "actions": actions, "ending": run.ending}


def _exec(kind, reply, run):
    """The replies to one exec, merged, since how output is cut into events is a matter of time."""
    result, envelope, order = {}, {}, []
    for message in run.received:
        message_kind, body = member(message)
        name = kind_of(message)
        if message_kind == "exec_client_message" and body.id == reply.request.id:
            fields = decode(body)
            order.append(member(body.shell_stream)[0] or "reply")
            _merge(result, fields.pop(name))
            envelope |= fields
        elif message_kind == "exec_client_control_message" and member(body)[1].id == reply.request.id:
            if name == "throw":
                result["throw"] = decode(body.throw)
                result["throw"].pop("id", None)
            if name != "heartbeat":
                order.append("reply" if name == "throw" else name)
    envelope.pop("id", None)
    if kind == "read" and "/terminals/" in reply.request.read_args.path:
        result["success"]["file_size"] = "<size of ids and times>"
    if kind == "request_context":
        kind, result = "context", result["success"].pop("request_context") | result["success"]
    return {kind: result, f"{kind}_envelope": envelope, f"{kind}_order": [name for name, _ in groupby(order)]}


def _calls(sim):
    """The requests beside the Runs."""
    others = (request for request in sim.requests if not request.path.endswith("/Run"))
    return {
        request.path.rpartition("/")[2]: {
            "request": f"{request.method} {request.path}",
            "headers": request.headers,
            "query": request.query,
            "body": request.json() if "json" in request.headers.get("content-type", "") else request.body,
        }
        for request in others
    }


def _merge(tree, more):
    for name, value in more.items():
        if isinstance(value, dict):
            _merge(tree.setdefault(name, {}), value)
        else:
            tree[name] = tree[name] + value if name == "data" and name in tree else value


def _files(workspace):
    left = {}
    for path in workspace.rglob("*"):
        name = str(path.relative_to(workspace))
        if path.is_symlink():
            left[name] = f"link to {path.readlink()}"
        elif path.is_dir():
            left[name] = "folder"
        else:
            left[name] = {"bytes": path.read_bytes(), "mode": oct(path.stat().st_mode & 0o777)}
    return {name: value for name, value in left.items() if not name.startswith(".git/")}


def _normalise(value, places, ids):
    if isinstance(value, dict):
        return {
            _normalise(name, places, ids): VARYING.get(name) or _normalise(item, places, ids)
            for name, item in value.items()
        }
    if isinstance(value, list):
        return [_normalise(item, places, ids) for item in value]
    if isinstance(value, bytes):
        return _normalise(value.decode("latin-1"), places, ids).encode("latin-1")
    if not isinstance(value, str):
        return value
    for place, name in places.items():
        value = value.replace(place, name)
    for pattern, name in IN_TERMINAL_FILES:
        value = pattern.sub(name, value)
    return UUID.sub(lambda found: ids.get(found[0], "<id>"), value)
