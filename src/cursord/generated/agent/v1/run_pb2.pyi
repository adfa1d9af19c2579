from cursord.generated.agent.v1 import context_pb2 as _context_pb2
from cursord.generated.agent.v1 import conversation_pb2 as _conversation_pb2
from cursord.generated.agent.v1 import exec_pb2 as _exec_pb2
from cursord.generated.agent.v1 import kv_pb2 as _kv_pb2
from cursord.generated.agent.v1 import mcp_pb2 as _mcp_pb2
from cursord.generated.agent.v1 import models_pb2 as _models_pb2
from cursord.generated.agent.v1 import queries_pb2 as _queries_pb2
from cursord.generated.agent.v1 import updates_pb2 as _updates_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AgentClientMessage(_message.Message):
    __slots__ = ("run_request", "exec_client_message", "kv_client_message", "conversation_action", "exec_client_control_message", "interaction_response", "client_heartbeat", "prewarm_request")
    RUN_REQUEST_FIELD_NUMBER: _ClassVar[int]
    EXEC_CLIENT_MESSAGE_FIELD_NUMBER: _ClassVar[int]
    KV_CLIENT_MESSAGE_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_ACTION_FIELD_NUMBER: _ClassVar[int]
    EXEC_CLIENT_CONTROL_MESSAGE_FIELD_NUMBER: _ClassVar[int]
    INTERACTION_RESPONSE_FIELD_NUMBER: _ClassVar[int]
    CLIENT_HEARTBEAT_FIELD_NUMBER: _ClassVar[int]
    PREWARM_REQUEST_FIELD_NUMBER: _ClassVar[int]
    run_request: AgentRunRequest
    exec_client_message: _exec_pb2.ExecClientMessage
    kv_client_message: _kv_pb2.KvClientMessage
    conversation_action: ConversationAction
    exec_client_control_message: _exec_pb2.ExecClientControlMessage
    interaction_response: _queries_pb2.InteractionResponse
    client_heartbeat: ClientHeartbeat
    prewarm_request: bytes
    def __init__(self, run_request: _Optional[_Union[AgentRunRequest, _Mapping]] = ..., exec_client_message: _Optional[_Union[_exec_pb2.ExecClientMessage, _Mapping]] = ..., kv_client_message: _Optional[_Union[_kv_pb2.KvClientMessage, _Mapping]] = ..., conversation_action: _Optional[_Union[ConversationAction, _Mapping]] = ..., exec_client_control_message: _Optional[_Union[_exec_pb2.ExecClientControlMessage, _Mapping]] = ..., interaction_response: _Optional[_Union[_queries_pb2.InteractionResponse, _Mapping]] = ..., client_heartbeat: _Optional[_Union[ClientHeartbeat, _Mapping]] = ..., prewarm_request: _Optional[bytes] = ...) -> None: ...

class AgentRunRequest(_message.Message):
    __slots__ = ("conversation_state", "action", "model_details", "mcp_tools", "conversation_id", "mcp_file_system_options", "skill_options", "custom_system_prompt", "requested_model", "suggest_next_prompt", "exclude_workspace_context", "selected_subagent_models", "conversation_group_id", "client_supports_inline_images", "run_id")
    CONVERSATION_STATE_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    MODEL_DETAILS_FIELD_NUMBER: _ClassVar[int]
    MCP_TOOLS_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_ID_FIELD_NUMBER: _ClassVar[int]
    MCP_FILE_SYSTEM_OPTIONS_FIELD_NUMBER: _ClassVar[int]
    SKILL_OPTIONS_FIELD_NUMBER: _ClassVar[int]
    CUSTOM_SYSTEM_PROMPT_FIELD_NUMBER: _ClassVar[int]
    REQUESTED_MODEL_FIELD_NUMBER: _ClassVar[int]
    SUGGEST_NEXT_PROMPT_FIELD_NUMBER: _ClassVar[int]
    EXCLUDE_WORKSPACE_CONTEXT_FIELD_NUMBER: _ClassVar[int]
    SELECTED_SUBAGENT_MODELS_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_GROUP_ID_FIELD_NUMBER: _ClassVar[int]
    CLIENT_SUPPORTS_INLINE_IMAGES_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    conversation_state: bytes
    action: ConversationAction
    model_details: _models_pb2.ModelDetails
    mcp_tools: _mcp_pb2.McpTools
    conversation_id: str
    mcp_file_system_options: _mcp_pb2.McpFileSystemOptions
    skill_options: bytes
    custom_system_prompt: str
    requested_model: _models_pb2.RequestedModel
    suggest_next_prompt: bool
    exclude_workspace_context: bool
    selected_subagent_models: _containers.RepeatedCompositeFieldContainer[_models_pb2.RequestedModel]
    conversation_group_id: str
    client_supports_inline_images: bool
    run_id: str
    def __init__(self, conversation_state: _Optional[bytes] = ..., action: _Optional[_Union[ConversationAction, _Mapping]] = ..., model_details: _Optional[_Union[_models_pb2.ModelDetails, _Mapping]] = ..., mcp_tools: _Optional[_Union[_mcp_pb2.McpTools, _Mapping]] = ..., conversation_id: _Optional[str] = ..., mcp_file_system_options: _Optional[_Union[_mcp_pb2.McpFileSystemOptions, _Mapping]] = ..., skill_options: _Optional[bytes] = ..., custom_system_prompt: _Optional[str] = ..., requested_model: _Optional[_Union[_models_pb2.RequestedModel, _Mapping]] = ..., suggest_next_prompt: _Optional[bool] = ..., exclude_workspace_context: _Optional[bool] = ..., selected_subagent_models: _Optional[_Iterable[_Union[_models_pb2.RequestedModel, _Mapping]]] = ..., conversation_group_id: _Optional[str] = ..., client_supports_inline_images: _Optional[bool] = ..., run_id: _Optional[str] = ...) -> None: ...

class AgentServerMessage(_message.Message):
    __slots__ = ("interaction_update", "exec_server_message", "conversation_checkpoint_update", "kv_server_message", "exec_server_control_message", "interaction_query", "ttft_breakdown")
    INTERACTION_UPDATE_FIELD_NUMBER: _ClassVar[int]
    EXEC_SERVER_MESSAGE_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_CHECKPOINT_UPDATE_FIELD_NUMBER: _ClassVar[int]
    KV_SERVER_MESSAGE_FIELD_NUMBER: _ClassVar[int]
    EXEC_SERVER_CONTROL_MESSAGE_FIELD_NUMBER: _ClassVar[int]
    INTERACTION_QUERY_FIELD_NUMBER: _ClassVar[int]
    TTFT_BREAKDOWN_FIELD_NUMBER: _ClassVar[int]
    interaction_update: _updates_pb2.InteractionUpdate
    exec_server_message: _exec_pb2.ExecServerMessage
    conversation_checkpoint_update: bytes
    kv_server_message: _kv_pb2.KvServerMessage
    exec_server_control_message: _exec_pb2.ExecServerControlMessage
    interaction_query: _queries_pb2.InteractionQuery
    ttft_breakdown: bytes
    def __init__(self, interaction_update: _Optional[_Union[_updates_pb2.InteractionUpdate, _Mapping]] = ..., exec_server_message: _Optional[_Union[_exec_pb2.ExecServerMessage, _Mapping]] = ..., conversation_checkpoint_update: _Optional[bytes] = ..., kv_server_message: _Optional[_Union[_kv_pb2.KvServerMessage, _Mapping]] = ..., exec_server_control_message: _Optional[_Union[_exec_pb2.ExecServerControlMessage, _Mapping]] = ..., interaction_query: _Optional[_Union[_queries_pb2.InteractionQuery, _Mapping]] = ..., ttft_breakdown: _Optional[bytes] = ...) -> None: ...

class AsyncAskQuestionCompletionAction(_message.Message):
    __slots__ = ("original_tool_call_id", "original_args", "result")
    ORIGINAL_TOOL_CALL_ID_FIELD_NUMBER: _ClassVar[int]
    ORIGINAL_ARGS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    original_tool_call_id: str
    original_args: _queries_pb2.AskQuestionArgs
    result: _queries_pb2.AskQuestionResult
    def __init__(self, original_tool_call_id: _Optional[str] = ..., original_args: _Optional[_Union[_queries_pb2.AskQuestionArgs, _Mapping]] = ..., result: _Optional[_Union[_queries_pb2.AskQuestionResult, _Mapping]] = ...) -> None: ...

class BidiRequestId(_message.Message):
    __slots__ = ("request_id",)
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    request_id: str
    def __init__(self, request_id: _Optional[str] = ...) -> None: ...

class CancelAction(_message.Message):
    __slots__ = ("reason",)
    REASON_FIELD_NUMBER: _ClassVar[int]
    reason: str
    def __init__(self, reason: _Optional[str] = ...) -> None: ...

class ClientHeartbeat(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ConversationAction(_message.Message):
    __slots__ = ("user_message_action", "resume_action", "cancel_action", "summarize_action", "shell_command_action", "start_plan_action", "execute_plan_action", "async_ask_question_completion_action", "inject_context_action")
    USER_MESSAGE_ACTION_FIELD_NUMBER: _ClassVar[int]
    RESUME_ACTION_FIELD_NUMBER: _ClassVar[int]
    CANCEL_ACTION_FIELD_NUMBER: _ClassVar[int]
    SUMMARIZE_ACTION_FIELD_NUMBER: _ClassVar[int]
    SHELL_COMMAND_ACTION_FIELD_NUMBER: _ClassVar[int]
    START_PLAN_ACTION_FIELD_NUMBER: _ClassVar[int]
    EXECUTE_PLAN_ACTION_FIELD_NUMBER: _ClassVar[int]
    ASYNC_ASK_QUESTION_COMPLETION_ACTION_FIELD_NUMBER: _ClassVar[int]
    INJECT_CONTEXT_ACTION_FIELD_NUMBER: _ClassVar[int]
    user_message_action: UserMessageAction
    resume_action: ResumeAction
    cancel_action: CancelAction
    summarize_action: SummarizeAction
    shell_command_action: ShellCommandAction
    start_plan_action: StartPlanAction
    execute_plan_action: ExecutePlanAction
    async_ask_question_completion_action: AsyncAskQuestionCompletionAction
    inject_context_action: InjectContextAction
    def __init__(self, user_message_action: _Optional[_Union[UserMessageAction, _Mapping]] = ..., resume_action: _Optional[_Union[ResumeAction, _Mapping]] = ..., cancel_action: _Optional[_Union[CancelAction, _Mapping]] = ..., summarize_action: _Optional[_Union[SummarizeAction, _Mapping]] = ..., shell_command_action: _Optional[_Union[ShellCommandAction, _Mapping]] = ..., start_plan_action: _Optional[_Union[StartPlanAction, _Mapping]] = ..., execute_plan_action: _Optional[_Union[ExecutePlanAction, _Mapping]] = ..., async_ask_question_completion_action: _Optional[_Union[AsyncAskQuestionCompletionAction, _Mapping]] = ..., inject_context_action: _Optional[_Union[InjectContextAction, _Mapping]] = ...) -> None: ...

class ExecutePlanAction(_message.Message):
    __slots__ = ("request_context", "plan", "plan_file_uri", "plan_file_content")
    REQUEST_CONTEXT_FIELD_NUMBER: _ClassVar[int]
    PLAN_FIELD_NUMBER: _ClassVar[int]
    PLAN_FILE_URI_FIELD_NUMBER: _ClassVar[int]
    PLAN_FILE_CONTENT_FIELD_NUMBER: _ClassVar[int]
    request_context: _context_pb2.RequestContext
    plan: _conversation_pb2.ConversationPlan
    plan_file_uri: str
    plan_file_content: str
    def __init__(self, request_context: _Optional[_Union[_context_pb2.RequestContext, _Mapping]] = ..., plan: _Optional[_Union[_conversation_pb2.ConversationPlan, _Mapping]] = ..., plan_file_uri: _Optional[str] = ..., plan_file_content: _Optional[str] = ...) -> None: ...

class InjectContextAction(_message.Message):
    __slots__ = ("injection_id", "expected_run_id", "user_context", "system_context")
    INJECTION_ID_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_RUN_ID_FIELD_NUMBER: _ClassVar[int]
    USER_CONTEXT_FIELD_NUMBER: _ClassVar[int]
    SYSTEM_CONTEXT_FIELD_NUMBER: _ClassVar[int]
    injection_id: str
    expected_run_id: str
    user_context: UserContextInjection
    system_context: SystemContextInjection
    def __init__(self, injection_id: _Optional[str] = ..., expected_run_id: _Optional[str] = ..., user_context: _Optional[_Union[UserContextInjection, _Mapping]] = ..., system_context: _Optional[_Union[SystemContextInjection, _Mapping]] = ...) -> None: ...

class ResumeAction(_message.Message):
    __slots__ = ("request_context",)
    REQUEST_CONTEXT_FIELD_NUMBER: _ClassVar[int]
    request_context: _context_pb2.RequestContext
    def __init__(self, request_context: _Optional[_Union[_context_pb2.RequestContext, _Mapping]] = ...) -> None: ...

class ShellCommandAction(_message.Message):
    __slots__ = ("shell_command", "exec_id")
    SHELL_COMMAND_FIELD_NUMBER: _ClassVar[int]
    EXEC_ID_FIELD_NUMBER: _ClassVar[int]
    shell_command: _conversation_pb2.ShellCommand
    exec_id: str
    def __init__(self, shell_command: _Optional[_Union[_conversation_pb2.ShellCommand, _Mapping]] = ..., exec_id: _Optional[str] = ...) -> None: ...

class StartPlanAction(_message.Message):
    __slots__ = ("user_message", "request_context", "is_spec")
    USER_MESSAGE_FIELD_NUMBER: _ClassVar[int]
    REQUEST_CONTEXT_FIELD_NUMBER: _ClassVar[int]
    IS_SPEC_FIELD_NUMBER: _ClassVar[int]
    user_message: _conversation_pb2.UserMessage
    request_context: _context_pb2.RequestContext
    is_spec: bool
    def __init__(self, user_message: _Optional[_Union[_conversation_pb2.UserMessage, _Mapping]] = ..., request_context: _Optional[_Union[_context_pb2.RequestContext, _Mapping]] = ..., is_spec: _Optional[bool] = ...) -> None: ...

class SummarizeAction(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class SystemContextInjection(_message.Message):
    __slots__ = ("producer", "content")
    PRODUCER_FIELD_NUMBER: _ClassVar[int]
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    producer: str
    content: str
    def __init__(self, producer: _Optional[str] = ..., content: _Optional[str] = ...) -> None: ...

class UserContextInjection(_message.Message):
    __slots__ = ("user_message", "request_context")
    USER_MESSAGE_FIELD_NUMBER: _ClassVar[int]
    REQUEST_CONTEXT_FIELD_NUMBER: _ClassVar[int]
    user_message: _conversation_pb2.UserMessage
    request_context: _context_pb2.RequestContext
    def __init__(self, user_message: _Optional[_Union[_conversation_pb2.UserMessage, _Mapping]] = ..., request_context: _Optional[_Union[_context_pb2.RequestContext, _Mapping]] = ...) -> None: ...

class UserMessageAction(_message.Message):
    __slots__ = ("user_message", "request_context", "send_to_interaction_listener", "prepend_user_messages", "conversation_history")
    USER_MESSAGE_FIELD_NUMBER: _ClassVar[int]
    REQUEST_CONTEXT_FIELD_NUMBER: _ClassVar[int]
    SEND_TO_INTERACTION_LISTENER_FIELD_NUMBER: _ClassVar[int]
    PREPEND_USER_MESSAGES_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_HISTORY_FIELD_NUMBER: _ClassVar[int]
    user_message: _conversation_pb2.UserMessage
    request_context: _context_pb2.RequestContext
    send_to_interaction_listener: bool
    prepend_user_messages: _containers.RepeatedCompositeFieldContainer[_conversation_pb2.UserMessage]
    conversation_history: bytes
    def __init__(self, user_message: _Optional[_Union[_conversation_pb2.UserMessage, _Mapping]] = ..., request_context: _Optional[_Union[_context_pb2.RequestContext, _Mapping]] = ..., send_to_interaction_listener: _Optional[bool] = ..., prepend_user_messages: _Optional[_Iterable[_Union[_conversation_pb2.UserMessage, _Mapping]]] = ..., conversation_history: _Optional[bytes] = ...) -> None: ...
