"""A bare client, correct by default, whose replies a test can spoil."""

import gzip
import json
import struct
import uuid

import h2.config
import h2.connection
import h2.events
import trio

from cursord.generated import agent as pb
from cursord.sim.faults import kind_of, member


def headers(sim):
    return {
        "authorization": f"Bearer {sim.token}",
        "content-type": "application/connect+proto",
        "connect-protocol-version": "1",
        "x-cursor-client-type": "cli",
        "x-cursor-client-version": "cli-2026.09.02-c22c1a3",
        "x-ghost-mode": "true",
        "x-request-id": str(uuid.uuid4()),
    }


def framed(payload, flags=0):
    return struct.pack(">BI", flags, len(payload)) + payload


class Chat:
    def __init__(self, sim):
        self.sim = sim
        self.url = sim.url
        self.id = self.group = str(uuid.uuid4())
        self.state = b""
        self.blobs = {}
        self.files = {}
        self.ran = []
        self.context = pb.RequestContext()
        self.headers = headers(sim)
        self.tamper = lambda message: message
        self.on_message = lambda kind: None

    def request(self, text, **fields):
        message = {"text": text, "message_id": str(uuid.uuid4())}
        action = {"resume_action": {}} if text is None else {"user_message_action": {"user_message": message}}
        defaults = {"conversation_state": self.state, "action": action, "requested_model": {"model_id": "default"}}
        ids = {"conversation_id": self.id, "conversation_group_id": self.group, "run_id": "run"}
        return pb.AgentClientMessage(run_request=defaults | ids | fields)

    async def turn(self, text="hi", *, first=None, **fields):
        """Play one Run. `end` is then its trailer, `reset`, `eof`, `closed`, `corrupt` or `parked`."""
        self.seen, self.end, self.goaway, self._out = [], None, False, bytearray()
        self._h2 = h2.connection.H2Connection(h2.config.H2Configuration())
        self._h2.initiate_connection()
        target = {":method": "POST", ":scheme": "http", ":authority": "sim", ":path": "/agent.v1.AgentService/Run"}
        self._h2.send_headers(1, list((target | self.headers).items()))
        self.send(first or self.request(text, **fields))
        async with await trio.open_tcp_stream("127.0.0.1", int(self.url.rpartition(":")[2])) as stream:
            with trio.move_on_after(600):
                await self._pump(stream)
        self.end = "parked" if self.end is None else self.end
        return self

    async def _pump(self, stream):
        buffer = bytearray()
        while self.end is None:
            while self._out and (size := min(self._h2.local_flow_control_window(1), 16384)) > 0:
                self._h2.send_data(1, bytes(self._out[:size]))
                del self._out[:size]
            try:
                await stream.send_all(self._h2.data_to_send())
                data = await stream.receive_some()
            except trio.BrokenResourceError:
                data = b""
            if not data:
                self.end = "closed"
            if (at := data.find(b"\0\0\x08\x07\0\0\0\0\0")) >= 0:
                self.goaway, data = True, data[:at] + data[at + 17 :]
            for event in self._h2.receive_data(data):
                if isinstance(event, h2.events.DataReceived):
                    self._h2.acknowledge_received_data(event.flow_controlled_length, 1)
                    buffer += event.data
                    self._frames(buffer)
                elif isinstance(event, h2.events.StreamReset | h2.events.StreamEnded) and self.end is None:
                    self.end = "reset" if isinstance(event, h2.events.StreamReset) else "eof"

    def _frames(self, buffer):
        while len(buffer) >= 5 and len(buffer) >= (end := 5 + int.from_bytes(buffer[1:5])):
            flags, payload = buffer[0], bytes(buffer[5:end])
            del buffer[:end]
            payload = gzip.decompress(payload) if flags & 1 else payload
            if flags & 2:
                self.end = json.loads(payload)
                continue
            try:
                message = pb.AgentServerMessage.FromString(payload)
            except Exception:
                self.end = "corrupt"
                continue
            self.seen.append(message)
            self.on_message(kind_of(message))
            self._answer(message)

    def send(self, message=None, **fields):
        message = self.tamper(message or pb.AgentClientMessage(**fields))
        if message is not None:
            self._out += message if isinstance(message, bytes) else framed(message.SerializeToString())

    def half_close(self):
        self.tamper = lambda message: None
        self._h2.end_stream(1)

    def _answer(self, message):
        name, body = member(message)
        if name == "conversation_checkpoint_update":
            self.state = body
        elif name == "kv_server_message" and body.HasField("set_blob_args"):
            self.blobs.setdefault(body.set_blob_args.blob_id, body.set_blob_args.blob_data)
            self.send(kv_client_message={"id": body.id, "set_blob_result": {}})
        elif name == "kv_server_message":
            found = {"blob_data": self.blobs.get(body.get_blob_args.blob_id)}
            self.send(kv_client_message={"id": body.id, "get_blob_result": found})
        elif name == "interaction_query" and member(body)[0]:
            field = pb.InteractionResponse.DESCRIPTOR.fields_by_number[
                body.DESCRIPTOR.fields_by_name[member(body)[0]].number
            ]
            yes = {"result": {"success": {}}} if "result" in field.message_type.fields_by_name else {"approved": {}}
            self.send(interaction_response={"id": body.id, field.name: yes})
        elif name == "exec_server_message":
            results = self._execute(*member(body))
            for result in results:
                self.send(exec_client_message={"id": body.id, "exec_id": body.exec_id} | result)
            if not results:
                self.send(exec_client_control_message={"throw": {"id": body.id, "error": "not served"}})
            self.send(exec_client_control_message={"stream_close": {"id": body.id}})

    def _execute(self, kind, args):
        match kind:
            case "request_context_args":
                return [{"request_context_result": {"success": {"request_context": self.context}}}]
            case "mcp_state_exec_args":
                return [{"mcp_state_exec_result": {"success": {"servers": [{"tools": self.context.tools}]}}}]
            case "read_args":
                return [{"read_result": {"success": {"content": self.files.get(args.path, "")}}}]
            case "write_args":
                self.files[args.path] = args.file_bytes or args.file_text
                return [{"write_result": {"success": {}}}]
            case "delete_args":
                return [{"delete_result": {"success": {"file_size": len(self.files.pop(args.path, ""))}}}]
            case "grep_args":
                return [{"grep_result": {"success": {"workspace_results": {"w": {"files": {"files": self.files}}}}}}]
            case "pi_read_args":
                return [{"pi_read_result": {"success": {"output": "x"}}}]
            case "mcp_args" if args.smart_mode_approval_only:
                return [{"mcp_result": {"approved": {}}}]
            case "mcp_args":
                return [{"mcp_result": {"success": {"content": [{"text": {"text": args.name}}]}}}]
            case "shell_stream_args":
                self.ran.append((args.tool_call_id, args.command))
                return [{"shell_stream": event} for event in ({"start": {}}, {"stdout": {"data": "out"}}, {"exit": {}})]
        return []

    @property
    def kinds(self):
        return [kind_of(message) for message in self.seen]

    @property
    def text(self):
        return "".join(message.interaction_update.text_delta.text for message in self.seen)

    @property
    def code(self):
        return self.end["error"]["code"]
