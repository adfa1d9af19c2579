from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AfterAgentResponseRequestResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class AfterAgentThoughtRequestResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class BeforeSubmitPromptRequestResponse(_message.Message):
    __slots__ = ("user_message", "additional_context")
    CONTINUE_FIELD_NUMBER: _ClassVar[int]
    USER_MESSAGE_FIELD_NUMBER: _ClassVar[int]
    ADDITIONAL_CONTEXT_FIELD_NUMBER: _ClassVar[int]
    user_message: str
    additional_context: str
    def __init__(self, user_message: _Optional[str] = ..., additional_context: _Optional[str] = ..., **kwargs) -> None: ...

class ExecuteHookArgs(_message.Message):
    __slots__ = ("request",)
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    request: ExecuteHookRequest
    def __init__(self, request: _Optional[_Union[ExecuteHookRequest, _Mapping]] = ...) -> None: ...

class ExecuteHookRequest(_message.Message):
    __slots__ = ("pre_compact", "subagent_start", "subagent_stop", "pre_tool_use", "post_tool_use", "post_tool_use_failure", "before_submit_prompt", "after_agent_response", "after_agent_thought", "stop")
    PRE_COMPACT_FIELD_NUMBER: _ClassVar[int]
    SUBAGENT_START_FIELD_NUMBER: _ClassVar[int]
    SUBAGENT_STOP_FIELD_NUMBER: _ClassVar[int]
    PRE_TOOL_USE_FIELD_NUMBER: _ClassVar[int]
    POST_TOOL_USE_FIELD_NUMBER: _ClassVar[int]
    POST_TOOL_USE_FAILURE_FIELD_NUMBER: _ClassVar[int]
    BEFORE_SUBMIT_PROMPT_FIELD_NUMBER: _ClassVar[int]
    AFTER_AGENT_RESPONSE_FIELD_NUMBER: _ClassVar[int]
    AFTER_AGENT_THOUGHT_FIELD_NUMBER: _ClassVar[int]
    STOP_FIELD_NUMBER: _ClassVar[int]
    pre_compact: bytes
    subagent_start: bytes
    subagent_stop: bytes
    pre_tool_use: bytes
    post_tool_use: bytes
    post_tool_use_failure: bytes
    before_submit_prompt: bytes
    after_agent_response: bytes
    after_agent_thought: bytes
    stop: bytes
    def __init__(self, pre_compact: _Optional[bytes] = ..., subagent_start: _Optional[bytes] = ..., subagent_stop: _Optional[bytes] = ..., pre_tool_use: _Optional[bytes] = ..., post_tool_use: _Optional[bytes] = ..., post_tool_use_failure: _Optional[bytes] = ..., before_submit_prompt: _Optional[bytes] = ..., after_agent_response: _Optional[bytes] = ..., after_agent_thought: _Optional[bytes] = ..., stop: _Optional[bytes] = ...) -> None: ...

class ExecuteHookResponse(_message.Message):
    __slots__ = ("pre_compact", "subagent_start", "subagent_stop", "pre_tool_use", "post_tool_use", "post_tool_use_failure", "before_submit_prompt", "after_agent_response", "after_agent_thought", "stop")
    PRE_COMPACT_FIELD_NUMBER: _ClassVar[int]
    SUBAGENT_START_FIELD_NUMBER: _ClassVar[int]
    SUBAGENT_STOP_FIELD_NUMBER: _ClassVar[int]
    PRE_TOOL_USE_FIELD_NUMBER: _ClassVar[int]
    POST_TOOL_USE_FIELD_NUMBER: _ClassVar[int]
    POST_TOOL_USE_FAILURE_FIELD_NUMBER: _ClassVar[int]
    BEFORE_SUBMIT_PROMPT_FIELD_NUMBER: _ClassVar[int]
    AFTER_AGENT_RESPONSE_FIELD_NUMBER: _ClassVar[int]
    AFTER_AGENT_THOUGHT_FIELD_NUMBER: _ClassVar[int]
    STOP_FIELD_NUMBER: _ClassVar[int]
    pre_compact: PreCompactRequestResponse
    subagent_start: SubagentStartRequestResponse
    subagent_stop: SubagentStopRequestResponse
    pre_tool_use: PreToolUseRequestResponse
    post_tool_use: PostToolUseRequestResponse
    post_tool_use_failure: PostToolUseFailureRequestResponse
    before_submit_prompt: BeforeSubmitPromptRequestResponse
    after_agent_response: AfterAgentResponseRequestResponse
    after_agent_thought: AfterAgentThoughtRequestResponse
    stop: StopRequestResponse
    def __init__(self, pre_compact: _Optional[_Union[PreCompactRequestResponse, _Mapping]] = ..., subagent_start: _Optional[_Union[SubagentStartRequestResponse, _Mapping]] = ..., subagent_stop: _Optional[_Union[SubagentStopRequestResponse, _Mapping]] = ..., pre_tool_use: _Optional[_Union[PreToolUseRequestResponse, _Mapping]] = ..., post_tool_use: _Optional[_Union[PostToolUseRequestResponse, _Mapping]] = ..., post_tool_use_failure: _Optional[_Union[PostToolUseFailureRequestResponse, _Mapping]] = ..., before_submit_prompt: _Optional[_Union[BeforeSubmitPromptRequestResponse, _Mapping]] = ..., after_agent_response: _Optional[_Union[AfterAgentResponseRequestResponse, _Mapping]] = ..., after_agent_thought: _Optional[_Union[AfterAgentThoughtRequestResponse, _Mapping]] = ..., stop: _Optional[_Union[StopRequestResponse, _Mapping]] = ...) -> None: ...

class ExecuteHookResult(_message.Message):
    __slots__ = ("response",)
    RESPONSE_FIELD_NUMBER: _ClassVar[int]
    response: ExecuteHookResponse
    def __init__(self, response: _Optional[_Union[ExecuteHookResponse, _Mapping]] = ...) -> None: ...

class PostToolUseFailureRequestResponse(_message.Message):
    __slots__ = ("additional_context",)
    ADDITIONAL_CONTEXT_FIELD_NUMBER: _ClassVar[int]
    additional_context: str
    def __init__(self, additional_context: _Optional[str] = ...) -> None: ...

class PostToolUseRequestResponse(_message.Message):
    __slots__ = ("additional_context",)
    ADDITIONAL_CONTEXT_FIELD_NUMBER: _ClassVar[int]
    additional_context: str
    def __init__(self, additional_context: _Optional[str] = ...) -> None: ...

class PreCompactRequestResponse(_message.Message):
    __slots__ = ("user_message",)
    USER_MESSAGE_FIELD_NUMBER: _ClassVar[int]
    user_message: str
    def __init__(self, user_message: _Optional[str] = ...) -> None: ...

class PreToolUseRequestResponse(_message.Message):
    __slots__ = ("permission", "user_message", "agent_message", "updated_input", "additional_context")
    PERMISSION_FIELD_NUMBER: _ClassVar[int]
    USER_MESSAGE_FIELD_NUMBER: _ClassVar[int]
    AGENT_MESSAGE_FIELD_NUMBER: _ClassVar[int]
    UPDATED_INPUT_FIELD_NUMBER: _ClassVar[int]
    ADDITIONAL_CONTEXT_FIELD_NUMBER: _ClassVar[int]
    permission: str
    user_message: str
    agent_message: str
    updated_input: str
    additional_context: str
    def __init__(self, permission: _Optional[str] = ..., user_message: _Optional[str] = ..., agent_message: _Optional[str] = ..., updated_input: _Optional[str] = ..., additional_context: _Optional[str] = ...) -> None: ...

class StopRequestResponse(_message.Message):
    __slots__ = ("followup_message",)
    FOLLOWUP_MESSAGE_FIELD_NUMBER: _ClassVar[int]
    followup_message: str
    def __init__(self, followup_message: _Optional[str] = ...) -> None: ...

class SubagentStartRequestResponse(_message.Message):
    __slots__ = ("permission", "user_message", "additional_context")
    PERMISSION_FIELD_NUMBER: _ClassVar[int]
    USER_MESSAGE_FIELD_NUMBER: _ClassVar[int]
    ADDITIONAL_CONTEXT_FIELD_NUMBER: _ClassVar[int]
    permission: str
    user_message: str
    additional_context: str
    def __init__(self, permission: _Optional[str] = ..., user_message: _Optional[str] = ..., additional_context: _Optional[str] = ...) -> None: ...

class SubagentStopRequestResponse(_message.Message):
    __slots__ = ("followup_message", "additional_context")
    FOLLOWUP_MESSAGE_FIELD_NUMBER: _ClassVar[int]
    ADDITIONAL_CONTEXT_FIELD_NUMBER: _ClassVar[int]
    followup_message: str
    additional_context: str
    def __init__(self, followup_message: _Optional[str] = ..., additional_context: _Optional[str] = ...) -> None: ...
