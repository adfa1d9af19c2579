"""The messages that open and steer a Run."""

import base64
import uuid
from collections.abc import Sequence
from dataclasses import dataclass

from cursord.api.messages import Image
from cursord.generated import agent as pb
from cursord.wire.context import request_context
from cursord.wire.host_tools import HOST_SERVER
from cursord.wire.offer import Offer

MODES = {"agent": pb.AGENT_MODE_AGENT, "ask": pb.AGENT_MODE_ASK, "plan": pb.AGENT_MODE_PLAN}


@dataclass(frozen=True, slots=True)
class Address:
    """Which conversation a Run belongs to."""

    conversation_id: str
    group_id: str
    run_id: str


def encode(message: pb.AgentClientMessage) -> bytes:
    return message.SerializeToString(deterministic=True)


def run_request(
    address: Address, model: pb.RequestedModel, checkpoint: bytes, action: pb.ConversationAction, offer: Offer
) -> bytes:
    request = pb.AgentRunRequest(
        conversation_state=checkpoint,
        action=action,
        conversation_id=address.conversation_id,
        conversation_group_id=None if address.group_id == address.conversation_id else address.group_id,
        run_id=address.run_id,
        requested_model=model,
        mcp_tools=pb.McpTools(mcp_tools=offer.catalogue.servers.get(HOST_SERVER)),
    )
    return encode(pb.AgentClientMessage(run_request=request))


def requested_model(model_id: str, parameters: Sequence[tuple[str, str]], *, max_mode: bool) -> pb.RequestedModel:
    values = [pb.RequestedModel.ModelParameterValue(id=name, value=value) for name, value in parameters]
    return pb.RequestedModel(model_id=model_id, max_mode=max_mode, parameters=values)


def user_message(text: str, images: Sequence[Image], mode: str, message_id: str = "") -> pb.UserMessage:
    message = pb.UserMessage(text=text, message_id=message_id or str(uuid.uuid4()), mode=MODES[mode])
    for image in images:
        message.selected_context.selected_images.add(
            uuid=str(uuid.uuid4()), mime_type=image["mimeType"], data=base64.b64decode(image["data"])
        )
    return message


def ask(text: str, images: Sequence[Image], history: Sequence[str], offer: Offer) -> pb.ConversationAction:
    action = pb.UserMessageAction(
        user_message=user_message(text, images, offer.mode),
        prepend_user_messages=[user_message(part, (), offer.mode) for part in history],
        request_context=request_context(offer),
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
