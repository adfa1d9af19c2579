"""The messages that open and steer a Run."""

import base64
import uuid
from collections.abc import Sequence

from cursord.account import Selection
from cursord.api.messages import Image
from cursord.channels.agent.request_context import request_context
from cursord.channels.base import RunRequest
from cursord.channels.tools.catalogue import HOST_SERVER
from cursord.channels.tools.context import ToolContext
from cursord.generated import agent as pb

MODES = {"agent": pb.AGENT_MODE_AGENT, "ask": pb.AGENT_MODE_ASK, "plan": pb.AGENT_MODE_PLAN}


def encode(message: pb.AgentClientMessage) -> bytes:
    return message.SerializeToString(deterministic=True)


def run_request(run: RunRequest, action: pb.ConversationAction, context: ToolContext) -> bytes:
    conversation = run.conversation
    request = pb.AgentRunRequest(
        conversation_state=run.checkpoint,
        action=action,
        conversation_id=conversation.id,
        conversation_group_id=None if conversation.group_id == conversation.id else conversation.group_id,
        run_id=run.run_id,
        requested_model=_requested_model(run.selection),
        mcp_tools=pb.McpTools(mcp_tools=context.catalogue.servers.get(HOST_SERVER)),
    )
    return encode(pb.AgentClientMessage(run_request=request))


def _requested_model(selection: Selection) -> pb.RequestedModel:
    values = [pb.RequestedModel.ModelParameterValue(id=name, value=value) for name, value in selection.parameters]
    return pb.RequestedModel(model_id=selection.model_id, max_mode=selection.max_mode, parameters=values)


def user_message(text: str, images: Sequence[Image], mode: str, message_id: str = "") -> pb.UserMessage:
    message = pb.UserMessage(text=text, message_id=message_id or str(uuid.uuid4()), mode=MODES[mode])
    for image in images:
        message.selected_context.selected_images.add(
            uuid=str(uuid.uuid4()), mime_type=image["mimeType"], data=base64.b64decode(image["data"])
        )
    return message


def ask(text: str, images: Sequence[Image], history: Sequence[str], context: ToolContext) -> pb.ConversationAction:
    action = pb.UserMessageAction(
        user_message=user_message(text, images, context.mode),
        prepend_user_messages=[user_message(part, (), context.mode) for part in history],
        request_context=request_context(context),
    )
    return pb.ConversationAction(user_message_action=action)


def resume() -> pb.ConversationAction:
    return pb.ConversationAction(resume_action=pb.ResumeAction())


def summarize() -> pb.ConversationAction:
    return pb.ConversationAction(summarize_action=pb.SummarizeAction())


def steer(message: pb.UserMessage, run_id: str, form: str) -> pb.ConversationAction:
    if form == "plain":
        return pb.ConversationAction(user_message_action=pb.UserMessageAction(user_message=message))
    injection = pb.InjectContextAction(
        injection_id=message.message_id,
        expected_run_id=run_id,
        user_context=pb.UserContextInjection(user_message=message),
    )
    return pb.ConversationAction(inject_context_action=injection)
