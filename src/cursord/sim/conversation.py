"""A conversation's state: fetched from the client's blobs, and written back as checkpoints."""

import base64
import hashlib
import json
from collections import deque
from collections.abc import Iterable
from typing import Any

from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet

from cursord.generated import agent as pb
from cursord.sim.prompt import Message, ToolResult
from cursord.sim.refusals import REFUSALS, Refused, invalid
from cursord.sim.run import Run, blob_id, unknown_field

SEAL_NUMBER = 1034  # The schema lacks this field, so only a client that keeps the raw bytes returns it.
SYSTEM_PROMPT = "You are a simulated coding agent."
CHARACTERS_PER_TOKEN = 4


def tokens(text: str) -> int:
    return -(-len(text) // CHARACTERS_PER_TOKEN)


def data_url(mime_type: str, data: bytes) -> str:
    return f"data:{mime_type};base64,{base64.b64encode(data).decode()}"


def _seal(state: pb.ConversationStateStructure) -> bytes:
    pending = [call.encode() for call in state.pending_tool_calls]
    return hashlib.sha256(b"".join([*state.root_prompt_messages_json, *state.turns, *pending])).digest()


class Conversation:
    """The messages of one chat during a Run. `load` raises Refused for a checkpoint that Cursor would not take."""

    def __init__(self, run: Run) -> None:
        self.messages: list[Message] = []
        self.pending: Message | None = None
        """The model's answer whose calls are still open."""
        self.used_tokens: int | None = None
        self.window = 200_000
        self.state = pb.ConversationStateStructure()
        self._run = run
        self._turn: pb.AgentConversationTurnStructure | None = None
        self._stored: set[bytes] = set()
        self._unsent: dict[bytes, bytes] = {}
        self._ids: dict[int, tuple[Message, bytes]] = {}
        self._delayed: list[bytes] = []

    async def load(self) -> None:
        run = self._run
        try:
            self.state = state = pb.ConversationStateStructure.FromString(run.request.conversation_state)
        except DecodeError:
            raise invalid("conversation_state does not decode") from None
        unknown: Any = UnknownFieldSet(state)
        seals = [field.data for field in unknown if field.field_number == SEAL_NUMBER]
        ours = seals or (run.request.conversation_state and run.conversation_id in run.sim.checkpointed)
        if ours and seals != [_seal(state)] and run.switches.require_checkpoint_intact:
            raise invalid("the checkpoint came back changed, or without its unknown fields")
        if run.sim.open_call_owners.get(_seal(state), run.conversation_id) != run.conversation_id:
            raise invalid("pending_tool_calls were carried into a new conversation id")
        state.DiscardUnknownFields()

        root = list(state.root_prompt_messages_json)
        blobs = await self._fetch([*root, *state.turns, *state.todos])
        for key in root:
            if blobs[key]:
                message = _parse(blobs[key])
                self.messages.append(message)
                self._ids[id(message)] = message, key
        seeded = _call_ids(message for message in self.messages if message.origin == "seeded")
        if any("|" in call for call in seeded) or len(set(seeded)) < len(seeded):
            raise Refused(REFUSALS["bare_exhausted"], "a seeded call id is repeated or contains '|'")
        if run.action == "user_message_action":
            self.messages = [m for m in self.messages if (m.role, m.origin) != ("system", "seeded")]
            self._interrupt(state.pending_tool_calls)
        elif run.action == "resume_action" and state.turns:
            self._turn = pb.ConversationTurnStructure.FromString(blobs[state.turns.pop()]).agent_conversation_turn
            await self._fetch([self._turn.user_message, *self._turn.steps])
            if state.pending_tool_calls:
                self.pending = _parse(state.pending_tool_calls[0].encode())

    def _interrupt(self, pending_calls: Iterable[str]) -> None:
        """A new message closes the calls that its checkpoint has open."""
        for step in [_parse(each.encode()) for each in pending_calls]:
            results = [
                ToolResult(part["toolCallId"], part["toolName"], "The call was interrupted.", is_error=True)
                for part in step.parts("tool-call")
            ]
            self.messages += [step, *(result.to_message() for result in results)]

    async def _fetch(self, ids: list[bytes]) -> dict[bytes, bytes]:
        wanted = [key for key in dict.fromkeys(ids) if key]
        replies = await self._run.get_blobs(wanted)
        if any(reply.HasField("error") for reply in replies):
            raise Refused(REFUSALS["internal"].but(message="a blob is missing"))
        blobs = {key: reply.blob_data for key, reply in zip(wanted, replies, strict=True)}
        if not all(blobs.values()):
            self._run.violate("a blob read was answered with no data, so that history is blank")
        self._stored.update(wanted)
        return blobs | {b"": b""}

    def introduce(self, context: pb.RequestContext) -> None:
        """Write the head of the root prompt, where Cursor would."""
        switches = self._run.switches
        head = [Message.of("system", "system", SYSTEM_PROMPT), Message.of("user", "context", _describe(context))]
        if not self.messages:
            self.messages = head
        elif self.messages[0].origin != "system":
            self.messages = self.messages if switches.seeding_drops_rules else head + self.messages
        elif not switches.rules_fixed_at_first_turn:
            self.messages[:2] = head

    async def open_turn(self, action: pb.UserMessageAction) -> None:
        for earlier in deque(action.prepend_user_messages, self._run.switches.prepended_messages_kept):
            await self.add_user(earlier, "history")
        await self.add_user(action.user_message, "request")
        self.state.mode = action.user_message.mode
        self._turn = pb.AgentConversationTurnStructure(user_message=self._keep(action.user_message.SerializeToString()))

    async def add_user(self, message: pb.UserMessage, origin: str) -> None:
        run = self._run
        parts = []
        for image in () if "images" in run.switches.withheld else message.selected_context.selected_images:
            if image.blob_id:
                data = (await self._fetch([image.blob_id]))[image.blob_id]
            else:
                data = image.data or image.blob_id_with_data.data
            parts.append({"type": "image", "image": data_url(image.mime_type, data), "mediaType": image.mime_type})
        self.messages.append(Message.of("user", origin, message.text, *parts))

    def add_to_turn(self, **fields: Any) -> None:
        if self._turn is not None:
            self._turn.steps.append(self._keep(pb.ConversationStep(**fields).SerializeToString()))

    def set_todos(self, todos: list[pb.TodoItem]) -> None:
        self.state.todos[:] = [self._keep(todo.SerializeToString()) for todo in todos]

    def summarize(self, *, keep_turn: bool) -> str:
        """Replace the messages by a summary that keeps the opening of each request."""
        requests = [index for index, message in enumerate(self.messages) if message.origin == "request"]
        end = requests[-1] if keep_turn and requests else len(self.messages)
        head = [message for message in self.messages[:end] if message.origin in ("system", "context")]
        asked = [message.text[:200] for message in self.messages[:end] if message.origin in ("request", "summary")]
        summary = "Summary of the conversation: " + "; ".join(asked)
        self.messages[:end] = [*head, Message.of("user", "summary", summary)]
        self.state.summary = self._keep(pb.ConversationSummary(summary=summary).SerializeToString())
        self.state.self_summary_count += 1
        return summary

    @property
    def size(self) -> int:
        return sum(tokens(message.text) for message in self.messages)

    async def checkpoint(self, *, cancelled: bool = False, in_background: bool = False) -> None:
        """With `late_checkpoints`, a checkpoint made in the background is sent after the model's next text."""
        run = self._run
        state = pb.ConversationStateStructure()
        state.CopyFrom(self.state)
        state.root_prompt_messages_json[:] = [self._id_of(message) for message in self.messages]
        state.pending_tool_calls[:] = [json.dumps(self.pending.json)] if self.pending else []
        if self._turn is not None:
            turn = pb.ConversationTurnStructure(agent_conversation_turn=self._turn)
            state.turns.append(self._keep(turn.SerializeToString()))
        self._measure(state.token_details, cancelled=cancelled)
        sealed = state.SerializeToString() + unknown_field(SEAL_NUMBER, _seal(state))

        run.sim.checkpointed.add(run.conversation_id)
        if self.pending:
            run.sim.open_call_owners[_seal(state)] = run.conversation_id
        self._delayed.append(sealed)
        if not (in_background and run.switches.late_checkpoints):
            await self.send_delayed()

    async def send_delayed(self) -> None:
        while self._delayed:
            await self._send(self._delayed.pop(0))

    async def _send(self, sealed: bytes) -> None:
        run = self._run
        blobs = dict(self._unsent)
        if not run.switches.blobs_after_checkpoint:
            await run.set_blobs(blobs)
        await run.checkpoint(sealed)
        if run.switches.blobs_after_checkpoint:
            await run.set_blobs(blobs)
        self._stored.update(blobs)
        self._unsent = {key: data for key, data in self._unsent.items() if key not in blobs}
        if run.switches.dataless_blob_writes:
            root = pb.ConversationStateStructure.FromString(sealed).root_prompt_messages_json
            await run.set_blobs(dict.fromkeys(root[:1], b""))

    def _measure(self, details: pb.ConversationTokenDetails, *, cancelled: bool) -> None:
        details.SetInParent()
        details.max_tokens = self.window
        if cancelled:
            return
        size = self.size
        details.used_tokens = details.breakdown.total_used_tokens = (
            size if self.used_tokens is None else self.used_tokens
        )
        details.breakdown.max_tokens = self.window
        rules = sum(tokens(message.text) for message in self.messages if message.origin == "context")
        details.breakdown.categories.add(id="rules", label="Rules", estimated_tokens=rules)
        details.breakdown.categories.add(id="conversation", label="Conversation", estimated_tokens=size - rules)

    def _id_of(self, message: Message) -> bytes:
        if id(message) not in self._ids:
            self._ids[id(message)] = message, self._keep(json.dumps(message.json).encode())
        return self._ids[id(message)][1]

    def _keep(self, data: bytes) -> bytes:
        if (key := blob_id(data)) not in self._stored:
            self._unsent[key] = data
        return key


def _parse(blob: bytes) -> Message:
    try:
        message = Message(json.loads(blob))
        # A malformed part must fail here, and not in the model.
        _ = message.text, ToolResult.read(message), _call_ids([message])
    except (ValueError, AttributeError, KeyError, TypeError):
        raise Refused(
            REFUSALS["internal"].but(message="invalid JSON"), "a root prompt blob is not a JSON message"
        ) from None
    if any(not str(part.get("image")).startswith("data:") for part in message.parts("image")):
        raise Refused(REFUSALS["internal"].but(message="unparsable image"), "a seeded image is not a data URL")
    return message


def _call_ids(messages: Iterable[Message]) -> list[str]:
    return [str(part["toolCallId"]) for message in messages for part in message.parts("tool-call")]


def _describe(context: pb.RequestContext) -> str:
    lines = [f"Workspace: {path}" for path in context.env.workspace_paths]
    lines += [f"Git: {repo.path} on {repo.branch_name}\n{repo.status}" for repo in context.git_repos]
    lines += [f"<rule>\n{rule.content}\n</rule>" for rule in context.rules if rule.type.HasField("global")]
    lines += [
        f"Rule {rule.full_path}: {rule.type.agent_fetched.description}{' '.join(rule.type.file_globbed.globs)}"
        for rule in context.rules
        if rule.type.WhichOneof("type") in ("agent_fetched", "file_globbed")
    ]
    lines += [f"Skill {skill.full_path}: {skill.description}" for skill in context.agent_skills]
    lines += [f"Subagent {agent.name}: {agent.description}" for agent in context.custom_subagents]
    lines += [f"Server {server.server_name}: {server.instructions}" for server in context.mcp_instructions]
    return "\n".join(lines)
