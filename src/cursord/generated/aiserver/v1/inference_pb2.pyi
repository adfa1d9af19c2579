from google.protobuf import struct_pb2 as _struct_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class InferenceMessageRole(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    INFERENCE_MESSAGE_ROLE_UNSPECIFIED: _ClassVar[InferenceMessageRole]
    INFERENCE_MESSAGE_ROLE_USER: _ClassVar[InferenceMessageRole]
    INFERENCE_MESSAGE_ROLE_ASSISTANT: _ClassVar[InferenceMessageRole]
    INFERENCE_MESSAGE_ROLE_TOOL: _ClassVar[InferenceMessageRole]
    INFERENCE_MESSAGE_ROLE_SYSTEM: _ClassVar[InferenceMessageRole]

class InferenceStreamErrorType(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    INFERENCE_STREAM_ERROR_TYPE_UNSPECIFIED: _ClassVar[InferenceStreamErrorType]
    INFERENCE_STREAM_ERROR_TYPE_UNKNOWN: _ClassVar[InferenceStreamErrorType]
    INFERENCE_STREAM_ERROR_TYPE_INPUT_TOKEN_LIMIT: _ClassVar[InferenceStreamErrorType]
    INFERENCE_STREAM_ERROR_TYPE_OUTPUT_TOKEN_LIMIT: _ClassVar[InferenceStreamErrorType]
    INFERENCE_STREAM_ERROR_TYPE_RATE_LIMIT: _ClassVar[InferenceStreamErrorType]
    INFERENCE_STREAM_ERROR_TYPE_AUTHENTICATION: _ClassVar[InferenceStreamErrorType]
    INFERENCE_STREAM_ERROR_TYPE_PERMISSION: _ClassVar[InferenceStreamErrorType]
    INFERENCE_STREAM_ERROR_TYPE_OVERLOADED: _ClassVar[InferenceStreamErrorType]
    INFERENCE_STREAM_ERROR_TYPE_CONTENT_FILTER: _ClassVar[InferenceStreamErrorType]

class RunInferenceRoutingRole(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    RUN_INFERENCE_ROUTING_ROLE_UNSPECIFIED: _ClassVar[RunInferenceRoutingRole]
    RUN_INFERENCE_ROUTING_ROLE_USER: _ClassVar[RunInferenceRoutingRole]
    RUN_INFERENCE_ROUTING_ROLE_ASSISTANT: _ClassVar[RunInferenceRoutingRole]
INFERENCE_MESSAGE_ROLE_UNSPECIFIED: InferenceMessageRole
INFERENCE_MESSAGE_ROLE_USER: InferenceMessageRole
INFERENCE_MESSAGE_ROLE_ASSISTANT: InferenceMessageRole
INFERENCE_MESSAGE_ROLE_TOOL: InferenceMessageRole
INFERENCE_MESSAGE_ROLE_SYSTEM: InferenceMessageRole
INFERENCE_STREAM_ERROR_TYPE_UNSPECIFIED: InferenceStreamErrorType
INFERENCE_STREAM_ERROR_TYPE_UNKNOWN: InferenceStreamErrorType
INFERENCE_STREAM_ERROR_TYPE_INPUT_TOKEN_LIMIT: InferenceStreamErrorType
INFERENCE_STREAM_ERROR_TYPE_OUTPUT_TOKEN_LIMIT: InferenceStreamErrorType
INFERENCE_STREAM_ERROR_TYPE_RATE_LIMIT: InferenceStreamErrorType
INFERENCE_STREAM_ERROR_TYPE_AUTHENTICATION: InferenceStreamErrorType
INFERENCE_STREAM_ERROR_TYPE_PERMISSION: InferenceStreamErrorType
INFERENCE_STREAM_ERROR_TYPE_OVERLOADED: InferenceStreamErrorType
INFERENCE_STREAM_ERROR_TYPE_CONTENT_FILTER: InferenceStreamErrorType
RUN_INFERENCE_ROUTING_ROLE_UNSPECIFIED: RunInferenceRoutingRole
RUN_INFERENCE_ROUTING_ROLE_USER: RunInferenceRoutingRole
RUN_INFERENCE_ROUTING_ROLE_ASSISTANT: RunInferenceRoutingRole

class InferenceAgentTool(_message.Message):
    __slots__ = ("name", "description", "parameters")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    name: str
    description: str
    parameters: _struct_pb2.Struct
    def __init__(self, name: _Optional[str] = ..., description: _Optional[str] = ..., parameters: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ...) -> None: ...

class InferenceAnthropicOptions(_message.Message):
    __slots__ = ("cache_control",)
    CACHE_CONTROL_FIELD_NUMBER: _ClassVar[int]
    cache_control: InferenceCacheControl
    def __init__(self, cache_control: _Optional[_Union[InferenceCacheControl, _Mapping]] = ...) -> None: ...

class InferenceCacheControl(_message.Message):
    __slots__ = ("type",)
    TYPE_FIELD_NUMBER: _ClassVar[int]
    type: str
    def __init__(self, type: _Optional[str] = ...) -> None: ...

class InferenceContentPart(_message.Message):
    __slots__ = ("text", "image", "file")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    text: InferenceTextPart
    image: InferenceImagePart
    file: InferenceFilePart
    def __init__(self, text: _Optional[_Union[InferenceTextPart, _Mapping]] = ..., image: _Optional[_Union[InferenceImagePart, _Mapping]] = ..., file: _Optional[_Union[InferenceFilePart, _Mapping]] = ...) -> None: ...

class InferenceContentParts(_message.Message):
    __slots__ = ("parts",)
    PARTS_FIELD_NUMBER: _ClassVar[int]
    parts: _containers.RepeatedCompositeFieldContainer[InferenceContentPart]
    def __init__(self, parts: _Optional[_Iterable[_Union[InferenceContentPart, _Mapping]]] = ...) -> None: ...

class InferenceCoreMessage(_message.Message):
    __slots__ = ("role", "text", "parts", "tool_content", "tool_calls", "reasoning_parts", "model_provider_message_id")
    ROLE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    PARTS_FIELD_NUMBER: _ClassVar[int]
    TOOL_CONTENT_FIELD_NUMBER: _ClassVar[int]
    TOOL_CALLS_FIELD_NUMBER: _ClassVar[int]
    REASONING_PARTS_FIELD_NUMBER: _ClassVar[int]
    MODEL_PROVIDER_MESSAGE_ID_FIELD_NUMBER: _ClassVar[int]
    role: InferenceMessageRole
    text: str
    parts: InferenceContentParts
    tool_content: InferenceToolResultContent
    tool_calls: _containers.RepeatedCompositeFieldContainer[InferenceToolCall]
    reasoning_parts: _containers.RepeatedCompositeFieldContainer[InferenceReasoningPart]
    model_provider_message_id: str
    def __init__(self, role: _Optional[_Union[InferenceMessageRole, str]] = ..., text: _Optional[str] = ..., parts: _Optional[_Union[InferenceContentParts, _Mapping]] = ..., tool_content: _Optional[_Union[InferenceToolResultContent, _Mapping]] = ..., tool_calls: _Optional[_Iterable[_Union[InferenceToolCall, _Mapping]]] = ..., reasoning_parts: _Optional[_Iterable[_Union[InferenceReasoningPart, _Mapping]]] = ..., model_provider_message_id: _Optional[str] = ...) -> None: ...

class InferenceExtendedUsageInfo(_message.Message):
    __slots__ = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens", "max_tokens")
    INPUT_TOKENS_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_TOKENS_FIELD_NUMBER: _ClassVar[int]
    CACHE_READ_TOKENS_FIELD_NUMBER: _ClassVar[int]
    CACHE_WRITE_TOKENS_FIELD_NUMBER: _ClassVar[int]
    MAX_TOKENS_FIELD_NUMBER: _ClassVar[int]
    input_tokens: int
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    max_tokens: int
    def __init__(self, input_tokens: _Optional[int] = ..., output_tokens: _Optional[int] = ..., cache_read_tokens: _Optional[int] = ..., cache_write_tokens: _Optional[int] = ..., max_tokens: _Optional[int] = ...) -> None: ...

class InferenceFilePart(_message.Message):
    __slots__ = ("data", "media_type", "filename", "provider_options")
    DATA_FIELD_NUMBER: _ClassVar[int]
    MEDIA_TYPE_FIELD_NUMBER: _ClassVar[int]
    FILENAME_FIELD_NUMBER: _ClassVar[int]
    PROVIDER_OPTIONS_FIELD_NUMBER: _ClassVar[int]
    data: str
    media_type: str
    filename: str
    provider_options: InferenceProviderOptions
    def __init__(self, data: _Optional[str] = ..., media_type: _Optional[str] = ..., filename: _Optional[str] = ..., provider_options: _Optional[_Union[InferenceProviderOptions, _Mapping]] = ...) -> None: ...

class InferenceImageDescription(_message.Message):
    __slots__ = ("message_index", "part_index", "exp_content_index", "description")
    MESSAGE_INDEX_FIELD_NUMBER: _ClassVar[int]
    PART_INDEX_FIELD_NUMBER: _ClassVar[int]
    EXP_CONTENT_INDEX_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    message_index: int
    part_index: int
    exp_content_index: int
    description: str
    def __init__(self, message_index: _Optional[int] = ..., part_index: _Optional[int] = ..., exp_content_index: _Optional[int] = ..., description: _Optional[str] = ...) -> None: ...

class InferenceImageDescriptionsInfo(_message.Message):
    __slots__ = ("descriptions",)
    DESCRIPTIONS_FIELD_NUMBER: _ClassVar[int]
    descriptions: _containers.RepeatedCompositeFieldContainer[InferenceImageDescription]
    def __init__(self, descriptions: _Optional[_Iterable[_Union[InferenceImageDescription, _Mapping]]] = ...) -> None: ...

class InferenceImagePart(_message.Message):
    __slots__ = ("data", "mime_type", "provider_options")
    DATA_FIELD_NUMBER: _ClassVar[int]
    MIME_TYPE_FIELD_NUMBER: _ClassVar[int]
    PROVIDER_OPTIONS_FIELD_NUMBER: _ClassVar[int]
    data: str
    mime_type: str
    provider_options: InferenceProviderOptions
    def __init__(self, data: _Optional[str] = ..., mime_type: _Optional[str] = ..., provider_options: _Optional[_Union[InferenceProviderOptions, _Mapping]] = ...) -> None: ...

class InferenceInvocationIdInfo(_message.Message):
    __slots__ = ("invocation_id",)
    INVOCATION_ID_FIELD_NUMBER: _ClassVar[int]
    invocation_id: str
    def __init__(self, invocation_id: _Optional[str] = ...) -> None: ...

class InferenceModelConfig(_message.Message):
    __slots__ = ("max_tokens", "temperature", "top_p", "stop_sequences")
    MAX_TOKENS_FIELD_NUMBER: _ClassVar[int]
    TEMPERATURE_FIELD_NUMBER: _ClassVar[int]
    TOP_P_FIELD_NUMBER: _ClassVar[int]
    STOP_SEQUENCES_FIELD_NUMBER: _ClassVar[int]
    max_tokens: int
    temperature: float
    top_p: float
    stop_sequences: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, max_tokens: _Optional[int] = ..., temperature: _Optional[float] = ..., top_p: _Optional[float] = ..., stop_sequences: _Optional[_Iterable[str]] = ...) -> None: ...

class InferenceModelParameterValue(_message.Message):
    __slots__ = ("id", "value")
    ID_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    id: str
    value: str
    def __init__(self, id: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...

class InferenceProviderMetadataInfo(_message.Message):
    __slots__ = ("metadata",)
    METADATA_FIELD_NUMBER: _ClassVar[int]
    metadata: _struct_pb2.Struct
    def __init__(self, metadata: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ...) -> None: ...

class InferenceProviderOptions(_message.Message):
    __slots__ = ("anthropic",)
    ANTHROPIC_FIELD_NUMBER: _ClassVar[int]
    anthropic: InferenceAnthropicOptions
    def __init__(self, anthropic: _Optional[_Union[InferenceAnthropicOptions, _Mapping]] = ...) -> None: ...

class InferenceReasoningPart(_message.Message):
    __slots__ = ("is_redacted", "text", "signature", "redacted_data", "model_name")
    IS_REDACTED_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    SIGNATURE_FIELD_NUMBER: _ClassVar[int]
    REDACTED_DATA_FIELD_NUMBER: _ClassVar[int]
    MODEL_NAME_FIELD_NUMBER: _ClassVar[int]
    is_redacted: bool
    text: str
    signature: str
    redacted_data: str
    model_name: str
    def __init__(self, is_redacted: _Optional[bool] = ..., text: _Optional[str] = ..., signature: _Optional[str] = ..., redacted_data: _Optional[str] = ..., model_name: _Optional[str] = ...) -> None: ...

class InferenceRequestedModel(_message.Message):
    __slots__ = ("model_id", "max_mode", "parameters", "built_in_model", "is_variant_string_representation")
    MODEL_ID_FIELD_NUMBER: _ClassVar[int]
    MAX_MODE_FIELD_NUMBER: _ClassVar[int]
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    BUILT_IN_MODEL_FIELD_NUMBER: _ClassVar[int]
    IS_VARIANT_STRING_REPRESENTATION_FIELD_NUMBER: _ClassVar[int]
    model_id: str
    max_mode: bool
    parameters: _containers.RepeatedCompositeFieldContainer[InferenceModelParameterValue]
    built_in_model: bool
    is_variant_string_representation: bool
    def __init__(self, model_id: _Optional[str] = ..., max_mode: _Optional[bool] = ..., parameters: _Optional[_Iterable[_Union[InferenceModelParameterValue, _Mapping]]] = ..., built_in_model: _Optional[bool] = ..., is_variant_string_representation: _Optional[bool] = ...) -> None: ...

class InferenceResponseInfo(_message.Message):
    __slots__ = ("id", "model", "created_at", "messages", "error_message", "supports_self_summary")
    ID_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    CREATED_AT_FIELD_NUMBER: _ClassVar[int]
    MESSAGES_FIELD_NUMBER: _ClassVar[int]
    ERROR_MESSAGE_FIELD_NUMBER: _ClassVar[int]
    SUPPORTS_SELF_SUMMARY_FIELD_NUMBER: _ClassVar[int]
    id: str
    model: str
    created_at: int
    messages: _containers.RepeatedCompositeFieldContainer[InferenceResponseMessage]
    error_message: str
    supports_self_summary: bool
    def __init__(self, id: _Optional[str] = ..., model: _Optional[str] = ..., created_at: _Optional[int] = ..., messages: _Optional[_Iterable[_Union[InferenceResponseMessage, _Mapping]]] = ..., error_message: _Optional[str] = ..., supports_self_summary: _Optional[bool] = ...) -> None: ...

class InferenceResponseMessage(_message.Message):
    __slots__ = ("id", "role", "content", "tool_calls", "tool_result", "reasoning_parts")
    ID_FIELD_NUMBER: _ClassVar[int]
    ROLE_FIELD_NUMBER: _ClassVar[int]
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    TOOL_CALLS_FIELD_NUMBER: _ClassVar[int]
    TOOL_RESULT_FIELD_NUMBER: _ClassVar[int]
    REASONING_PARTS_FIELD_NUMBER: _ClassVar[int]
    id: str
    role: InferenceMessageRole
    content: str
    tool_calls: _containers.RepeatedCompositeFieldContainer[InferenceToolCall]
    tool_result: InferenceToolResultContent
    reasoning_parts: _containers.RepeatedCompositeFieldContainer[InferenceReasoningPart]
    def __init__(self, id: _Optional[str] = ..., role: _Optional[_Union[InferenceMessageRole, str]] = ..., content: _Optional[str] = ..., tool_calls: _Optional[_Iterable[_Union[InferenceToolCall, _Mapping]]] = ..., tool_result: _Optional[_Union[InferenceToolResultContent, _Mapping]] = ..., reasoning_parts: _Optional[_Iterable[_Union[InferenceReasoningPart, _Mapping]]] = ...) -> None: ...

class InferenceStreamError(_message.Message):
    __slots__ = ("message", "code", "is_input_token_limit_error", "is_output_token_limit_error", "error_type")
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    IS_INPUT_TOKEN_LIMIT_ERROR_FIELD_NUMBER: _ClassVar[int]
    IS_OUTPUT_TOKEN_LIMIT_ERROR_FIELD_NUMBER: _ClassVar[int]
    ERROR_TYPE_FIELD_NUMBER: _ClassVar[int]
    message: str
    code: str
    is_input_token_limit_error: bool
    is_output_token_limit_error: bool
    error_type: InferenceStreamErrorType
    def __init__(self, message: _Optional[str] = ..., code: _Optional[str] = ..., is_input_token_limit_error: _Optional[bool] = ..., is_output_token_limit_error: _Optional[bool] = ..., error_type: _Optional[_Union[InferenceStreamErrorType, str]] = ...) -> None: ...

class InferenceStreamRequest(_message.Message):
    __slots__ = ("messages", "tools", "model_config", "model_id", "invocation_id", "requested_model", "conversation_id", "accepted_unadvertised_tool_names", "conversation_group_id")
    MESSAGES_FIELD_NUMBER: _ClassVar[int]
    TOOLS_FIELD_NUMBER: _ClassVar[int]
    MODEL_CONFIG_FIELD_NUMBER: _ClassVar[int]
    MODEL_ID_FIELD_NUMBER: _ClassVar[int]
    INVOCATION_ID_FIELD_NUMBER: _ClassVar[int]
    REQUESTED_MODEL_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_ID_FIELD_NUMBER: _ClassVar[int]
    ACCEPTED_UNADVERTISED_TOOL_NAMES_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_GROUP_ID_FIELD_NUMBER: _ClassVar[int]
    messages: _containers.RepeatedCompositeFieldContainer[InferenceCoreMessage]
    tools: _containers.RepeatedCompositeFieldContainer[InferenceAgentTool]
    model_config: InferenceModelConfig
    model_id: str
    invocation_id: str
    requested_model: InferenceRequestedModel
    conversation_id: str
    accepted_unadvertised_tool_names: _containers.RepeatedScalarFieldContainer[str]
    conversation_group_id: str
    def __init__(self, messages: _Optional[_Iterable[_Union[InferenceCoreMessage, _Mapping]]] = ..., tools: _Optional[_Iterable[_Union[InferenceAgentTool, _Mapping]]] = ..., model_config: _Optional[_Union[InferenceModelConfig, _Mapping]] = ..., model_id: _Optional[str] = ..., invocation_id: _Optional[str] = ..., requested_model: _Optional[_Union[InferenceRequestedModel, _Mapping]] = ..., conversation_id: _Optional[str] = ..., accepted_unadvertised_tool_names: _Optional[_Iterable[str]] = ..., conversation_group_id: _Optional[str] = ...) -> None: ...

class InferenceStreamResponse(_message.Message):
    __slots__ = ("text_part", "tool_call_part", "usage", "response_info", "extended_usage", "provider_metadata", "invocation_id", "error", "thinking_part", "image_descriptions")
    TEXT_PART_FIELD_NUMBER: _ClassVar[int]
    TOOL_CALL_PART_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    RESPONSE_INFO_FIELD_NUMBER: _ClassVar[int]
    EXTENDED_USAGE_FIELD_NUMBER: _ClassVar[int]
    PROVIDER_METADATA_FIELD_NUMBER: _ClassVar[int]
    INVOCATION_ID_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    THINKING_PART_FIELD_NUMBER: _ClassVar[int]
    IMAGE_DESCRIPTIONS_FIELD_NUMBER: _ClassVar[int]
    text_part: InferenceTextStreamPart
    tool_call_part: InferenceToolCallStreamPart
    usage: InferenceUsageInfo
    response_info: InferenceResponseInfo
    extended_usage: InferenceExtendedUsageInfo
    provider_metadata: InferenceProviderMetadataInfo
    invocation_id: InferenceInvocationIdInfo
    error: InferenceStreamError
    thinking_part: InferenceThinkingStreamPart
    image_descriptions: InferenceImageDescriptionsInfo
    def __init__(self, text_part: _Optional[_Union[InferenceTextStreamPart, _Mapping]] = ..., tool_call_part: _Optional[_Union[InferenceToolCallStreamPart, _Mapping]] = ..., usage: _Optional[_Union[InferenceUsageInfo, _Mapping]] = ..., response_info: _Optional[_Union[InferenceResponseInfo, _Mapping]] = ..., extended_usage: _Optional[_Union[InferenceExtendedUsageInfo, _Mapping]] = ..., provider_metadata: _Optional[_Union[InferenceProviderMetadataInfo, _Mapping]] = ..., invocation_id: _Optional[_Union[InferenceInvocationIdInfo, _Mapping]] = ..., error: _Optional[_Union[InferenceStreamError, _Mapping]] = ..., thinking_part: _Optional[_Union[InferenceThinkingStreamPart, _Mapping]] = ..., image_descriptions: _Optional[_Union[InferenceImageDescriptionsInfo, _Mapping]] = ...) -> None: ...

class InferenceTextPart(_message.Message):
    __slots__ = ("text", "provider_options")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    PROVIDER_OPTIONS_FIELD_NUMBER: _ClassVar[int]
    text: str
    provider_options: InferenceProviderOptions
    def __init__(self, text: _Optional[str] = ..., provider_options: _Optional[_Union[InferenceProviderOptions, _Mapping]] = ...) -> None: ...

class InferenceTextStreamPart(_message.Message):
    __slots__ = ("text", "is_final")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    IS_FINAL_FIELD_NUMBER: _ClassVar[int]
    text: str
    is_final: bool
    def __init__(self, text: _Optional[str] = ..., is_final: _Optional[bool] = ...) -> None: ...

class InferenceThinkingStreamPart(_message.Message):
    __slots__ = ("text", "signature", "is_final")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    SIGNATURE_FIELD_NUMBER: _ClassVar[int]
    IS_FINAL_FIELD_NUMBER: _ClassVar[int]
    text: str
    signature: str
    is_final: bool
    def __init__(self, text: _Optional[str] = ..., signature: _Optional[str] = ..., is_final: _Optional[bool] = ...) -> None: ...

class InferenceToolCall(_message.Message):
    __slots__ = ("tool_call_id", "tool_name", "args", "raw_tool_call_args")
    TOOL_CALL_ID_FIELD_NUMBER: _ClassVar[int]
    TOOL_NAME_FIELD_NUMBER: _ClassVar[int]
    ARGS_FIELD_NUMBER: _ClassVar[int]
    RAW_TOOL_CALL_ARGS_FIELD_NUMBER: _ClassVar[int]
    tool_call_id: str
    tool_name: str
    args: _struct_pb2.Struct
    raw_tool_call_args: str
    def __init__(self, tool_call_id: _Optional[str] = ..., tool_name: _Optional[str] = ..., args: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., raw_tool_call_args: _Optional[str] = ...) -> None: ...

class InferenceToolCallStreamPart(_message.Message):
    __slots__ = ("tool_call_id", "tool_name", "args", "is_complete", "tool_index")
    TOOL_CALL_ID_FIELD_NUMBER: _ClassVar[int]
    TOOL_NAME_FIELD_NUMBER: _ClassVar[int]
    ARGS_FIELD_NUMBER: _ClassVar[int]
    IS_COMPLETE_FIELD_NUMBER: _ClassVar[int]
    TOOL_INDEX_FIELD_NUMBER: _ClassVar[int]
    tool_call_id: str
    tool_name: str
    args: str
    is_complete: bool
    tool_index: int
    def __init__(self, tool_call_id: _Optional[str] = ..., tool_name: _Optional[str] = ..., args: _Optional[str] = ..., is_complete: _Optional[bool] = ..., tool_index: _Optional[int] = ...) -> None: ...

class InferenceToolResultContent(_message.Message):
    __slots__ = ("parts",)
    PARTS_FIELD_NUMBER: _ClassVar[int]
    parts: _containers.RepeatedCompositeFieldContainer[InferenceToolResultPart]
    def __init__(self, parts: _Optional[_Iterable[_Union[InferenceToolResultPart, _Mapping]]] = ...) -> None: ...

class InferenceToolResultPart(_message.Message):
    __slots__ = ("tool_call_id", "tool_name", "result", "is_error", "experimental_content", "provider_options")
    TOOL_CALL_ID_FIELD_NUMBER: _ClassVar[int]
    TOOL_NAME_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    IS_ERROR_FIELD_NUMBER: _ClassVar[int]
    EXPERIMENTAL_CONTENT_FIELD_NUMBER: _ClassVar[int]
    PROVIDER_OPTIONS_FIELD_NUMBER: _ClassVar[int]
    tool_call_id: str
    tool_name: str
    result: _struct_pb2.Value
    is_error: bool
    experimental_content: _containers.RepeatedCompositeFieldContainer[InferenceContentPart]
    provider_options: InferenceProviderOptions
    def __init__(self, tool_call_id: _Optional[str] = ..., tool_name: _Optional[str] = ..., result: _Optional[_Union[_struct_pb2.Value, _Mapping]] = ..., is_error: _Optional[bool] = ..., experimental_content: _Optional[_Iterable[_Union[InferenceContentPart, _Mapping]]] = ..., provider_options: _Optional[_Union[InferenceProviderOptions, _Mapping]] = ...) -> None: ...

class InferenceUsageInfo(_message.Message):
    __slots__ = ("prompt_tokens", "completion_tokens", "total_tokens")
    PROMPT_TOKENS_FIELD_NUMBER: _ClassVar[int]
    COMPLETION_TOKENS_FIELD_NUMBER: _ClassVar[int]
    TOTAL_TOKENS_FIELD_NUMBER: _ClassVar[int]
    prompt_tokens: int
    completion_tokens: int
    total_tokens: int
    def __init__(self, prompt_tokens: _Optional[int] = ..., completion_tokens: _Optional[int] = ..., total_tokens: _Optional[int] = ...) -> None: ...

class RunInferenceCancelInvocation(_message.Message):
    __slots__ = ("invocation_id",)
    INVOCATION_ID_FIELD_NUMBER: _ClassVar[int]
    invocation_id: str
    def __init__(self, invocation_id: _Optional[str] = ...) -> None: ...

class RunInferenceClientMessage(_message.Message):
    __slots__ = ("run_request", "invoke_model", "cancel_invocation", "finish_run")
    RUN_REQUEST_FIELD_NUMBER: _ClassVar[int]
    INVOKE_MODEL_FIELD_NUMBER: _ClassVar[int]
    CANCEL_INVOCATION_FIELD_NUMBER: _ClassVar[int]
    FINISH_RUN_FIELD_NUMBER: _ClassVar[int]
    run_request: RunInferenceRunRequest
    invoke_model: RunInferenceInvokeModel
    cancel_invocation: RunInferenceCancelInvocation
    finish_run: RunInferenceFinishRun
    def __init__(self, run_request: _Optional[_Union[RunInferenceRunRequest, _Mapping]] = ..., invoke_model: _Optional[_Union[RunInferenceInvokeModel, _Mapping]] = ..., cancel_invocation: _Optional[_Union[RunInferenceCancelInvocation, _Mapping]] = ..., finish_run: _Optional[_Union[RunInferenceFinishRun, _Mapping]] = ...) -> None: ...

class RunInferenceErrorDetail(_message.Message):
    __slots__ = ("type", "value")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    type: str
    value: bytes
    def __init__(self, type: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...

class RunInferenceFinishRun(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class RunInferenceHeartbeat(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class RunInferenceInvocationEnd(_message.Message):
    __slots__ = ("invocation_id", "error")
    INVOCATION_ID_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    invocation_id: str
    error: RunInferenceInvocationError
    def __init__(self, invocation_id: _Optional[str] = ..., error: _Optional[_Union[RunInferenceInvocationError, _Mapping]] = ...) -> None: ...

class RunInferenceInvocationError(_message.Message):
    __slots__ = ("code", "message", "details")
    CODE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    DETAILS_FIELD_NUMBER: _ClassVar[int]
    code: int
    message: str
    details: _containers.RepeatedCompositeFieldContainer[RunInferenceErrorDetail]
    def __init__(self, code: _Optional[int] = ..., message: _Optional[str] = ..., details: _Optional[_Iterable[_Union[RunInferenceErrorDetail, _Mapping]]] = ...) -> None: ...

class RunInferenceInvocationResponse(_message.Message):
    __slots__ = ("invocation_id", "response")
    INVOCATION_ID_FIELD_NUMBER: _ClassVar[int]
    RESPONSE_FIELD_NUMBER: _ClassVar[int]
    invocation_id: str
    response: InferenceStreamResponse
    def __init__(self, invocation_id: _Optional[str] = ..., response: _Optional[_Union[InferenceStreamResponse, _Mapping]] = ...) -> None: ...

class RunInferenceInvokeModel(_message.Message):
    __slots__ = ("invocation_id", "request")
    INVOCATION_ID_FIELD_NUMBER: _ClassVar[int]
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    invocation_id: str
    request: InferenceStreamRequest
    def __init__(self, invocation_id: _Optional[str] = ..., request: _Optional[_Union[InferenceStreamRequest, _Mapping]] = ...) -> None: ...

class RunInferencePromptModelMetadata(_message.Message):
    __slots__ = ("vendor", "prompt_version", "reasoning_effort", "agent_token_limit", "estimated_cache_ttl_ms")
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    PROMPT_VERSION_FIELD_NUMBER: _ClassVar[int]
    REASONING_EFFORT_FIELD_NUMBER: _ClassVar[int]
    AGENT_TOKEN_LIMIT_FIELD_NUMBER: _ClassVar[int]
    ESTIMATED_CACHE_TTL_MS_FIELD_NUMBER: _ClassVar[int]
    vendor: str
    prompt_version: str
    reasoning_effort: str
    agent_token_limit: int
    estimated_cache_ttl_ms: int
    def __init__(self, vendor: _Optional[str] = ..., prompt_version: _Optional[str] = ..., reasoning_effort: _Optional[str] = ..., agent_token_limit: _Optional[int] = ..., estimated_cache_ttl_ms: _Optional[int] = ...) -> None: ...

class RunInferenceRoutingMessage(_message.Message):
    __slots__ = ("role", "text")
    ROLE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    role: RunInferenceRoutingRole
    text: str
    def __init__(self, role: _Optional[_Union[RunInferenceRoutingRole, str]] = ..., text: _Optional[str] = ...) -> None: ...

class RunInferenceRunReady(_message.Message):
    __slots__ = ("resolved_model", "supports_self_summary", "routed_model_display_name", "prompt_model_metadata")
    RESOLVED_MODEL_FIELD_NUMBER: _ClassVar[int]
    SUPPORTS_SELF_SUMMARY_FIELD_NUMBER: _ClassVar[int]
    ROUTED_MODEL_DISPLAY_NAME_FIELD_NUMBER: _ClassVar[int]
    PROMPT_MODEL_METADATA_FIELD_NUMBER: _ClassVar[int]
    resolved_model: InferenceRequestedModel
    supports_self_summary: bool
    routed_model_display_name: str
    prompt_model_metadata: RunInferencePromptModelMetadata
    def __init__(self, resolved_model: _Optional[_Union[InferenceRequestedModel, _Mapping]] = ..., supports_self_summary: _Optional[bool] = ..., routed_model_display_name: _Optional[str] = ..., prompt_model_metadata: _Optional[_Union[RunInferencePromptModelMetadata, _Mapping]] = ...) -> None: ...

class RunInferenceRunRequest(_message.Message):
    __slots__ = ("conversation_id", "conversation_group_id", "requested_model", "routing_conversation", "agent_mode")
    CONVERSATION_ID_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_GROUP_ID_FIELD_NUMBER: _ClassVar[int]
    REQUESTED_MODEL_FIELD_NUMBER: _ClassVar[int]
    ROUTING_CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    AGENT_MODE_FIELD_NUMBER: _ClassVar[int]
    conversation_id: str
    conversation_group_id: str
    requested_model: InferenceRequestedModel
    routing_conversation: _containers.RepeatedCompositeFieldContainer[RunInferenceRoutingMessage]
    agent_mode: str
    def __init__(self, conversation_id: _Optional[str] = ..., conversation_group_id: _Optional[str] = ..., requested_model: _Optional[_Union[InferenceRequestedModel, _Mapping]] = ..., routing_conversation: _Optional[_Iterable[_Union[RunInferenceRoutingMessage, _Mapping]]] = ..., agent_mode: _Optional[str] = ...) -> None: ...

class RunInferenceServerMessage(_message.Message):
    __slots__ = ("heartbeat", "run_ready", "invocation_response", "invocation_end")
    HEARTBEAT_FIELD_NUMBER: _ClassVar[int]
    RUN_READY_FIELD_NUMBER: _ClassVar[int]
    INVOCATION_RESPONSE_FIELD_NUMBER: _ClassVar[int]
    INVOCATION_END_FIELD_NUMBER: _ClassVar[int]
    heartbeat: RunInferenceHeartbeat
    run_ready: RunInferenceRunReady
    invocation_response: RunInferenceInvocationResponse
    invocation_end: RunInferenceInvocationEnd
    def __init__(self, heartbeat: _Optional[_Union[RunInferenceHeartbeat, _Mapping]] = ..., run_ready: _Optional[_Union[RunInferenceRunReady, _Mapping]] = ..., invocation_response: _Optional[_Union[RunInferenceInvocationResponse, _Mapping]] = ..., invocation_end: _Optional[_Union[RunInferenceInvocationEnd, _Mapping]] = ...) -> None: ...
