from google.protobuf import struct_pb2 as _struct_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Empty(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class SessionRef(_message.Message):
    __slots__ = ("session",)
    SESSION_FIELD_NUMBER: _ClassVar[int]
    session: str
    def __init__(self, session: _Optional[str] = ...) -> None: ...

class Error(_message.Message):
    __slots__ = ("code", "message", "retryable")
    CODE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    RETRYABLE_FIELD_NUMBER: _ClassVar[int]
    code: str
    message: str
    retryable: bool
    def __init__(self, code: _Optional[str] = ..., message: _Optional[str] = ..., retryable: _Optional[bool] = ...) -> None: ...

class StartTurnRequest(_message.Message):
    __slots__ = ("session", "text", "model", "cwd", "system", "tools", "capabilities", "request_id", "mode", "model_options", "images", "history", "owns_history", "project", "host", "owner", "timeout_seconds", "max_steps", "batches", "hide_native_tools", "retention", "credential_digest", "channel", "capture", "shell_variables", "replacements", "corrects", "trims", "compacts_history", "carry_over", "title")
    class Retention(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        KEEP: _ClassVar[StartTurnRequest.Retention]
        EXPIRE: _ClassVar[StartTurnRequest.Retention]
        THROW_AWAY: _ClassVar[StartTurnRequest.Retention]
    KEEP: StartTurnRequest.Retention
    EXPIRE: StartTurnRequest.Retention
    THROW_AWAY: StartTurnRequest.Retention
    class ReplacementsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    SESSION_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    CWD_FIELD_NUMBER: _ClassVar[int]
    SYSTEM_FIELD_NUMBER: _ClassVar[int]
    TOOLS_FIELD_NUMBER: _ClassVar[int]
    CAPABILITIES_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    MODEL_OPTIONS_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    OWNS_HISTORY_FIELD_NUMBER: _ClassVar[int]
    PROJECT_FIELD_NUMBER: _ClassVar[int]
    HOST_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    TIMEOUT_SECONDS_FIELD_NUMBER: _ClassVar[int]
    MAX_STEPS_FIELD_NUMBER: _ClassVar[int]
    BATCHES_FIELD_NUMBER: _ClassVar[int]
    HIDE_NATIVE_TOOLS_FIELD_NUMBER: _ClassVar[int]
    RETENTION_FIELD_NUMBER: _ClassVar[int]
    CREDENTIAL_DIGEST_FIELD_NUMBER: _ClassVar[int]
    CHANNEL_FIELD_NUMBER: _ClassVar[int]
    CAPTURE_FIELD_NUMBER: _ClassVar[int]
    SHELL_VARIABLES_FIELD_NUMBER: _ClassVar[int]
    REPLACEMENTS_FIELD_NUMBER: _ClassVar[int]
    CORRECTS_FIELD_NUMBER: _ClassVar[int]
    TRIMS_FIELD_NUMBER: _ClassVar[int]
    COMPACTS_HISTORY_FIELD_NUMBER: _ClassVar[int]
    CARRY_OVER_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    session: str
    text: str
    model: str
    cwd: str
    system: str
    tools: _containers.RepeatedCompositeFieldContainer[Tool]
    capabilities: _containers.RepeatedScalarFieldContainer[str]
    request_id: str
    mode: str
    model_options: ModelOptions
    images: _containers.RepeatedCompositeFieldContainer[Image]
    history: _containers.RepeatedCompositeFieldContainer[Message]
    owns_history: bool
    project: ProjectContext
    host: str
    owner: str
    timeout_seconds: float
    max_steps: int
    batches: bool
    hide_native_tools: bool
    retention: StartTurnRequest.Retention
    credential_digest: str
    channel: str
    capture: bool
    shell_variables: _containers.RepeatedScalarFieldContainer[str]
    replacements: _containers.ScalarMap[str, str]
    corrects: bool
    trims: bool
    compacts_history: bool
    carry_over: CarryOver
    title: str
    def __init__(self, session: _Optional[str] = ..., text: _Optional[str] = ..., model: _Optional[str] = ..., cwd: _Optional[str] = ..., system: _Optional[str] = ..., tools: _Optional[_Iterable[_Union[Tool, _Mapping]]] = ..., capabilities: _Optional[_Iterable[str]] = ..., request_id: _Optional[str] = ..., mode: _Optional[str] = ..., model_options: _Optional[_Union[ModelOptions, _Mapping]] = ..., images: _Optional[_Iterable[_Union[Image, _Mapping]]] = ..., history: _Optional[_Iterable[_Union[Message, _Mapping]]] = ..., owns_history: _Optional[bool] = ..., project: _Optional[_Union[ProjectContext, _Mapping]] = ..., host: _Optional[str] = ..., owner: _Optional[str] = ..., timeout_seconds: _Optional[float] = ..., max_steps: _Optional[int] = ..., batches: _Optional[bool] = ..., hide_native_tools: _Optional[bool] = ..., retention: _Optional[_Union[StartTurnRequest.Retention, str]] = ..., credential_digest: _Optional[str] = ..., channel: _Optional[str] = ..., capture: _Optional[bool] = ..., shell_variables: _Optional[_Iterable[str]] = ..., replacements: _Optional[_Mapping[str, str]] = ..., corrects: _Optional[bool] = ..., trims: _Optional[bool] = ..., compacts_history: _Optional[bool] = ..., carry_over: _Optional[_Union[CarryOver, _Mapping]] = ..., title: _Optional[str] = ...) -> None: ...

class CarryOver(_message.Message):
    __slots__ = ("session", "once")
    SESSION_FIELD_NUMBER: _ClassVar[int]
    ONCE_FIELD_NUMBER: _ClassVar[int]
    session: str
    once: str
    def __init__(self, session: _Optional[str] = ..., once: _Optional[str] = ...) -> None: ...

class ModelOptions(_message.Message):
    __slots__ = ("effort", "fast", "context", "max")
    EFFORT_FIELD_NUMBER: _ClassVar[int]
    FAST_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    MAX_FIELD_NUMBER: _ClassVar[int]
    effort: str
    fast: bool
    context: str
    max: bool
    def __init__(self, effort: _Optional[str] = ..., fast: _Optional[bool] = ..., context: _Optional[str] = ..., max: _Optional[bool] = ...) -> None: ...

class Tool(_message.Message):
    __slots__ = ("name", "description", "input_schema", "server", "read_only", "server_instructions")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    INPUT_SCHEMA_FIELD_NUMBER: _ClassVar[int]
    SERVER_FIELD_NUMBER: _ClassVar[int]
    READ_ONLY_FIELD_NUMBER: _ClassVar[int]
    SERVER_INSTRUCTIONS_FIELD_NUMBER: _ClassVar[int]
    name: str
    description: str
    input_schema: _struct_pb2.Struct
    server: str
    read_only: bool
    server_instructions: str
    def __init__(self, name: _Optional[str] = ..., description: _Optional[str] = ..., input_schema: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., server: _Optional[str] = ..., read_only: _Optional[bool] = ..., server_instructions: _Optional[str] = ...) -> None: ...

class Image(_message.Message):
    __slots__ = ("mime_type", "data", "name")
    MIME_TYPE_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    mime_type: str
    data: bytes
    name: str
    def __init__(self, mime_type: _Optional[str] = ..., data: _Optional[bytes] = ..., name: _Optional[str] = ...) -> None: ...

class Message(_message.Message):
    __slots__ = ("role", "text", "images", "tool_calls", "call_id", "is_error")
    ROLE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    TOOL_CALLS_FIELD_NUMBER: _ClassVar[int]
    CALL_ID_FIELD_NUMBER: _ClassVar[int]
    IS_ERROR_FIELD_NUMBER: _ClassVar[int]
    role: str
    text: str
    images: _containers.RepeatedCompositeFieldContainer[Image]
    tool_calls: _containers.RepeatedCompositeFieldContainer[Call]
    call_id: str
    is_error: bool
    def __init__(self, role: _Optional[str] = ..., text: _Optional[str] = ..., images: _Optional[_Iterable[_Union[Image, _Mapping]]] = ..., tool_calls: _Optional[_Iterable[_Union[Call, _Mapping]]] = ..., call_id: _Optional[str] = ..., is_error: _Optional[bool] = ...) -> None: ...

class ProjectContext(_message.Message):
    __slots__ = ("os", "shell", "time_zone", "rules", "git", "layout", "skills", "subagents")
    OS_FIELD_NUMBER: _ClassVar[int]
    SHELL_FIELD_NUMBER: _ClassVar[int]
    TIME_ZONE_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    GIT_FIELD_NUMBER: _ClassVar[int]
    LAYOUT_FIELD_NUMBER: _ClassVar[int]
    SKILLS_FIELD_NUMBER: _ClassVar[int]
    SUBAGENTS_FIELD_NUMBER: _ClassVar[int]
    os: str
    shell: str
    time_zone: str
    rules: _containers.RepeatedCompositeFieldContainer[Rule]
    git: GitState
    layout: _containers.RepeatedScalarFieldContainer[str]
    skills: _containers.RepeatedCompositeFieldContainer[Skill]
    subagents: _containers.RepeatedCompositeFieldContainer[Subagent]
    def __init__(self, os: _Optional[str] = ..., shell: _Optional[str] = ..., time_zone: _Optional[str] = ..., rules: _Optional[_Iterable[_Union[Rule, _Mapping]]] = ..., git: _Optional[_Union[GitState, _Mapping]] = ..., layout: _Optional[_Iterable[str]] = ..., skills: _Optional[_Iterable[_Union[Skill, _Mapping]]] = ..., subagents: _Optional[_Iterable[_Union[Subagent, _Mapping]]] = ...) -> None: ...

class Rule(_message.Message):
    __slots__ = ("path", "content", "globs", "description", "manual")
    PATH_FIELD_NUMBER: _ClassVar[int]
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    GLOBS_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    MANUAL_FIELD_NUMBER: _ClassVar[int]
    path: str
    content: str
    globs: _containers.RepeatedScalarFieldContainer[str]
    description: str
    manual: bool
    def __init__(self, path: _Optional[str] = ..., content: _Optional[str] = ..., globs: _Optional[_Iterable[str]] = ..., description: _Optional[str] = ..., manual: _Optional[bool] = ...) -> None: ...

class GitState(_message.Message):
    __slots__ = ("root", "branch", "remotes", "status")
    class RemotesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    ROOT_FIELD_NUMBER: _ClassVar[int]
    BRANCH_FIELD_NUMBER: _ClassVar[int]
    REMOTES_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    root: str
    branch: str
    remotes: _containers.ScalarMap[str, str]
    status: str
    def __init__(self, root: _Optional[str] = ..., branch: _Optional[str] = ..., remotes: _Optional[_Mapping[str, str]] = ..., status: _Optional[str] = ...) -> None: ...

class Skill(_message.Message):
    __slots__ = ("path", "description")
    PATH_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    path: str
    description: str
    def __init__(self, path: _Optional[str] = ..., description: _Optional[str] = ...) -> None: ...

class Subagent(_message.Message):
    __slots__ = ("name", "description", "prompt", "path", "read_only", "model")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    PROMPT_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    READ_ONLY_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    name: str
    description: str
    prompt: str
    path: str
    read_only: bool
    model: str
    def __init__(self, name: _Optional[str] = ..., description: _Optional[str] = ..., prompt: _Optional[str] = ..., path: _Optional[str] = ..., read_only: _Optional[bool] = ..., model: _Optional[str] = ...) -> None: ...

class TurnRef(_message.Message):
    __slots__ = ("session", "turn_id", "seq")
    SESSION_FIELD_NUMBER: _ClassVar[int]
    TURN_ID_FIELD_NUMBER: _ClassVar[int]
    SEQ_FIELD_NUMBER: _ClassVar[int]
    session: str
    turn_id: str
    seq: int
    def __init__(self, session: _Optional[str] = ..., turn_id: _Optional[str] = ..., seq: _Optional[int] = ...) -> None: ...

class AttachRequest(_message.Message):
    __slots__ = ("session", "after_seq", "run_tools", "owner", "cwd", "any_folder", "claims_steps")
    SESSION_FIELD_NUMBER: _ClassVar[int]
    AFTER_SEQ_FIELD_NUMBER: _ClassVar[int]
    RUN_TOOLS_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    CWD_FIELD_NUMBER: _ClassVar[int]
    ANY_FOLDER_FIELD_NUMBER: _ClassVar[int]
    CLAIMS_STEPS_FIELD_NUMBER: _ClassVar[int]
    session: str
    after_seq: int
    run_tools: bool
    owner: str
    cwd: str
    any_folder: bool
    claims_steps: bool
    def __init__(self, session: _Optional[str] = ..., after_seq: _Optional[int] = ..., run_tools: _Optional[bool] = ..., owner: _Optional[str] = ..., cwd: _Optional[str] = ..., any_folder: _Optional[bool] = ..., claims_steps: _Optional[bool] = ...) -> None: ...

class ContinueTurnRequest(_message.Message):
    __slots__ = ("turn", "results", "answers", "rewound")
    TURN_FIELD_NUMBER: _ClassVar[int]
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    ANSWERS_FIELD_NUMBER: _ClassVar[int]
    REWOUND_FIELD_NUMBER: _ClassVar[int]
    turn: StartTurnRequest
    results: _containers.RepeatedCompositeFieldContainer[ToolResult]
    answers: _containers.RepeatedCompositeFieldContainer[InteractionAnswer]
    rewound: bool
    def __init__(self, turn: _Optional[_Union[StartTurnRequest, _Mapping]] = ..., results: _Optional[_Iterable[_Union[ToolResult, _Mapping]]] = ..., answers: _Optional[_Iterable[_Union[InteractionAnswer, _Mapping]]] = ..., rewound: _Optional[bool] = ...) -> None: ...

class ClaimStepsRequest(_message.Message):
    __slots__ = ("session", "owner", "steps")
    class StepsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    SESSION_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    session: str
    owner: str
    steps: _containers.ScalarMap[str, int]
    def __init__(self, session: _Optional[str] = ..., owner: _Optional[str] = ..., steps: _Optional[_Mapping[str, int]] = ...) -> None: ...

class Claims(_message.Message):
    __slots__ = ("refused",)
    REFUSED_FIELD_NUMBER: _ClassVar[int]
    refused: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, refused: _Optional[_Iterable[str]] = ...) -> None: ...

class SteerRequest(_message.Message):
    __slots__ = ("session", "text", "images", "request_id")
    SESSION_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    session: str
    text: str
    images: _containers.RepeatedCompositeFieldContainer[Image]
    request_id: str
    def __init__(self, session: _Optional[str] = ..., text: _Optional[str] = ..., images: _Optional[_Iterable[_Union[Image, _Mapping]]] = ..., request_id: _Optional[str] = ...) -> None: ...

class AddNoteRequest(_message.Message):
    __slots__ = ("session", "text")
    SESSION_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    session: str
    text: str
    def __init__(self, session: _Optional[str] = ..., text: _Optional[str] = ...) -> None: ...

class CancelTurnRequest(_message.Message):
    __slots__ = ("session", "output")
    class OutputEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    SESSION_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    session: str
    output: _containers.ScalarMap[str, str]
    def __init__(self, session: _Optional[str] = ..., output: _Optional[_Mapping[str, str]] = ...) -> None: ...

class RetryTurnRequest(_message.Message):
    __slots__ = ("session", "model", "model_options", "owner", "request_id", "credential_digest", "capture")
    SESSION_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    MODEL_OPTIONS_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    CREDENTIAL_DIGEST_FIELD_NUMBER: _ClassVar[int]
    CAPTURE_FIELD_NUMBER: _ClassVar[int]
    session: str
    model: str
    model_options: ModelOptions
    owner: str
    request_id: str
    credential_digest: str
    capture: bool
    def __init__(self, session: _Optional[str] = ..., model: _Optional[str] = ..., model_options: _Optional[_Union[ModelOptions, _Mapping]] = ..., owner: _Optional[str] = ..., request_id: _Optional[str] = ..., credential_digest: _Optional[str] = ..., capture: _Optional[bool] = ...) -> None: ...

class Event(_message.Message):
    __slots__ = ("session", "turn_id", "seq", "turn_started", "text", "thinking", "tool_call", "tool_result", "interaction", "answer", "batch_closed", "activity", "todos", "retracted", "retrying", "notice", "steered", "mode_changed", "owner_changed", "history_replaced", "summary", "turn_ended", "item_posted", "item_answered")
    SESSION_FIELD_NUMBER: _ClassVar[int]
    TURN_ID_FIELD_NUMBER: _ClassVar[int]
    SEQ_FIELD_NUMBER: _ClassVar[int]
    TURN_STARTED_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    THINKING_FIELD_NUMBER: _ClassVar[int]
    TOOL_CALL_FIELD_NUMBER: _ClassVar[int]
    TOOL_RESULT_FIELD_NUMBER: _ClassVar[int]
    INTERACTION_FIELD_NUMBER: _ClassVar[int]
    ANSWER_FIELD_NUMBER: _ClassVar[int]
    BATCH_CLOSED_FIELD_NUMBER: _ClassVar[int]
    ACTIVITY_FIELD_NUMBER: _ClassVar[int]
    TODOS_FIELD_NUMBER: _ClassVar[int]
    RETRACTED_FIELD_NUMBER: _ClassVar[int]
    RETRYING_FIELD_NUMBER: _ClassVar[int]
    NOTICE_FIELD_NUMBER: _ClassVar[int]
    STEERED_FIELD_NUMBER: _ClassVar[int]
    MODE_CHANGED_FIELD_NUMBER: _ClassVar[int]
    OWNER_CHANGED_FIELD_NUMBER: _ClassVar[int]
    HISTORY_REPLACED_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    TURN_ENDED_FIELD_NUMBER: _ClassVar[int]
    ITEM_POSTED_FIELD_NUMBER: _ClassVar[int]
    ITEM_ANSWERED_FIELD_NUMBER: _ClassVar[int]
    session: str
    turn_id: str
    seq: int
    turn_started: TurnStarted
    text: Text
    thinking: Text
    tool_call: Call
    tool_result: ToolResult
    interaction: Call
    answer: InteractionAnswer
    batch_closed: BatchClosed
    activity: Activity
    todos: Todos
    retracted: Retracted
    retrying: Retrying
    notice: Notice
    steered: Steered
    mode_changed: ModeChanged
    owner_changed: OwnerChanged
    history_replaced: HistoryReplaced
    summary: Text
    turn_ended: TurnEnded
    item_posted: InboxItem
    item_answered: ItemAnswer
    def __init__(self, session: _Optional[str] = ..., turn_id: _Optional[str] = ..., seq: _Optional[int] = ..., turn_started: _Optional[_Union[TurnStarted, _Mapping]] = ..., text: _Optional[_Union[Text, _Mapping]] = ..., thinking: _Optional[_Union[Text, _Mapping]] = ..., tool_call: _Optional[_Union[Call, _Mapping]] = ..., tool_result: _Optional[_Union[ToolResult, _Mapping]] = ..., interaction: _Optional[_Union[Call, _Mapping]] = ..., answer: _Optional[_Union[InteractionAnswer, _Mapping]] = ..., batch_closed: _Optional[_Union[BatchClosed, _Mapping]] = ..., activity: _Optional[_Union[Activity, _Mapping]] = ..., todos: _Optional[_Union[Todos, _Mapping]] = ..., retracted: _Optional[_Union[Retracted, _Mapping]] = ..., retrying: _Optional[_Union[Retrying, _Mapping]] = ..., notice: _Optional[_Union[Notice, _Mapping]] = ..., steered: _Optional[_Union[Steered, _Mapping]] = ..., mode_changed: _Optional[_Union[ModeChanged, _Mapping]] = ..., owner_changed: _Optional[_Union[OwnerChanged, _Mapping]] = ..., history_replaced: _Optional[_Union[HistoryReplaced, _Mapping]] = ..., summary: _Optional[_Union[Text, _Mapping]] = ..., turn_ended: _Optional[_Union[TurnEnded, _Mapping]] = ..., item_posted: _Optional[_Union[InboxItem, _Mapping]] = ..., item_answered: _Optional[_Union[ItemAnswer, _Mapping]] = ...) -> None: ...

class TurnStarted(_message.Message):
    __slots__ = ("text", "images", "host", "continues", "compacts", "corrects", "trims")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    HOST_FIELD_NUMBER: _ClassVar[int]
    CONTINUES_FIELD_NUMBER: _ClassVar[int]
    COMPACTS_FIELD_NUMBER: _ClassVar[int]
    CORRECTS_FIELD_NUMBER: _ClassVar[int]
    TRIMS_FIELD_NUMBER: _ClassVar[int]
    text: str
    images: _containers.RepeatedCompositeFieldContainer[Image]
    host: str
    continues: bool
    compacts: bool
    corrects: bool
    trims: bool
    def __init__(self, text: _Optional[str] = ..., images: _Optional[_Iterable[_Union[Image, _Mapping]]] = ..., host: _Optional[str] = ..., continues: _Optional[bool] = ..., compacts: _Optional[bool] = ..., corrects: _Optional[bool] = ..., trims: _Optional[bool] = ...) -> None: ...

class Text(_message.Message):
    __slots__ = ("text",)
    TEXT_FIELD_NUMBER: _ClassVar[int]
    text: str
    def __init__(self, text: _Optional[str] = ...) -> None: ...

class Call(_message.Message):
    __slots__ = ("id", "name", "arguments", "execute", "redelivered", "builtin", "poll", "approved_earlier")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    ARGUMENTS_FIELD_NUMBER: _ClassVar[int]
    EXECUTE_FIELD_NUMBER: _ClassVar[int]
    REDELIVERED_FIELD_NUMBER: _ClassVar[int]
    BUILTIN_FIELD_NUMBER: _ClassVar[int]
    POLL_FIELD_NUMBER: _ClassVar[int]
    APPROVED_EARLIER_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    arguments: _struct_pb2.Struct
    execute: bool
    redelivered: bool
    builtin: bool
    poll: bool
    approved_earlier: bool
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., arguments: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., execute: _Optional[bool] = ..., redelivered: _Optional[bool] = ..., builtin: _Optional[bool] = ..., poll: _Optional[bool] = ..., approved_earlier: _Optional[bool] = ...) -> None: ...

class BatchClosed(_message.Message):
    __slots__ = ("context",)
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    context: ContextUsage
    def __init__(self, context: _Optional[_Union[ContextUsage, _Mapping]] = ...) -> None: ...

class Activity(_message.Message):
    __slots__ = ("id", "name", "arguments", "done", "hosted")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    ARGUMENTS_FIELD_NUMBER: _ClassVar[int]
    DONE_FIELD_NUMBER: _ClassVar[int]
    HOSTED_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    arguments: _struct_pb2.Struct
    done: bool
    hosted: bool
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., arguments: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., done: _Optional[bool] = ..., hosted: _Optional[bool] = ...) -> None: ...

class Todos(_message.Message):
    __slots__ = ("items",)
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    items: _containers.RepeatedCompositeFieldContainer[Todo]
    def __init__(self, items: _Optional[_Iterable[_Union[Todo, _Mapping]]] = ...) -> None: ...

class Todo(_message.Message):
    __slots__ = ("id", "content", "status")
    ID_FIELD_NUMBER: _ClassVar[int]
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    id: str
    content: str
    status: str
    def __init__(self, id: _Optional[str] = ..., content: _Optional[str] = ..., status: _Optional[str] = ...) -> None: ...

class Retracted(_message.Message):
    __slots__ = ("from_seq", "text")
    FROM_SEQ_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    from_seq: int
    text: str
    def __init__(self, from_seq: _Optional[int] = ..., text: _Optional[str] = ...) -> None: ...

class Retrying(_message.Message):
    __slots__ = ("path", "cause", "attempt", "delay_seconds", "since", "until")
    PATH_FIELD_NUMBER: _ClassVar[int]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    DELAY_SECONDS_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    path: str
    cause: Error
    attempt: int
    delay_seconds: float
    since: float
    until: float
    def __init__(self, path: _Optional[str] = ..., cause: _Optional[_Union[Error, _Mapping]] = ..., attempt: _Optional[int] = ..., delay_seconds: _Optional[float] = ..., since: _Optional[float] = ..., until: _Optional[float] = ...) -> None: ...

class Notice(_message.Message):
    __slots__ = ("code", "text")
    CODE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    code: str
    text: str
    def __init__(self, code: _Optional[str] = ..., text: _Optional[str] = ...) -> None: ...

class Steered(_message.Message):
    __slots__ = ("text", "images")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    text: str
    images: _containers.RepeatedCompositeFieldContainer[Image]
    def __init__(self, text: _Optional[str] = ..., images: _Optional[_Iterable[_Union[Image, _Mapping]]] = ...) -> None: ...

class ModeChanged(_message.Message):
    __slots__ = ("mode",)
    MODE_FIELD_NUMBER: _ClassVar[int]
    mode: str
    def __init__(self, mode: _Optional[str] = ...) -> None: ...

class OwnerChanged(_message.Message):
    __slots__ = ("owner",)
    OWNER_FIELD_NUMBER: _ClassVar[int]
    owner: str
    def __init__(self, owner: _Optional[str] = ...) -> None: ...

class HistoryReplaced(_message.Message):
    __slots__ = ("messages", "carried")
    MESSAGES_FIELD_NUMBER: _ClassVar[int]
    CARRIED_FIELD_NUMBER: _ClassVar[int]
    messages: _containers.RepeatedCompositeFieldContainer[Message]
    carried: _containers.RepeatedCompositeFieldContainer[Message]
    def __init__(self, messages: _Optional[_Iterable[_Union[Message, _Mapping]]] = ..., carried: _Optional[_Iterable[_Union[Message, _Mapping]]] = ...) -> None: ...

class TurnEnded(_message.Message):
    __slots__ = ("status", "error", "usage", "context")
    class Outcome(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        UNFINISHED: _ClassVar[TurnEnded.Outcome]
        COMPLETED: _ClassVar[TurnEnded.Outcome]
        CANCELLED: _ClassVar[TurnEnded.Outcome]
        FAILED: _ClassVar[TurnEnded.Outcome]
    UNFINISHED: TurnEnded.Outcome
    COMPLETED: TurnEnded.Outcome
    CANCELLED: TurnEnded.Outcome
    FAILED: TurnEnded.Outcome
    STATUS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    status: TurnEnded.Outcome
    error: Error
    usage: Usage
    context: ContextUsage
    def __init__(self, status: _Optional[_Union[TurnEnded.Outcome, str]] = ..., error: _Optional[_Union[Error, _Mapping]] = ..., usage: _Optional[_Union[Usage, _Mapping]] = ..., context: _Optional[_Union[ContextUsage, _Mapping]] = ...) -> None: ...

class Usage(_message.Message):
    __slots__ = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens", "reasoning_tokens")
    INPUT_TOKENS_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_TOKENS_FIELD_NUMBER: _ClassVar[int]
    CACHE_READ_TOKENS_FIELD_NUMBER: _ClassVar[int]
    CACHE_WRITE_TOKENS_FIELD_NUMBER: _ClassVar[int]
    REASONING_TOKENS_FIELD_NUMBER: _ClassVar[int]
    input_tokens: int
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    reasoning_tokens: int
    def __init__(self, input_tokens: _Optional[int] = ..., output_tokens: _Optional[int] = ..., cache_read_tokens: _Optional[int] = ..., cache_write_tokens: _Optional[int] = ..., reasoning_tokens: _Optional[int] = ...) -> None: ...

class ContextUsage(_message.Message):
    __slots__ = ("used_tokens", "max_tokens", "breakdown", "stale")
    class BreakdownEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    USED_TOKENS_FIELD_NUMBER: _ClassVar[int]
    MAX_TOKENS_FIELD_NUMBER: _ClassVar[int]
    BREAKDOWN_FIELD_NUMBER: _ClassVar[int]
    STALE_FIELD_NUMBER: _ClassVar[int]
    used_tokens: int
    max_tokens: int
    breakdown: _containers.ScalarMap[str, int]
    stale: bool
    def __init__(self, used_tokens: _Optional[int] = ..., max_tokens: _Optional[int] = ..., breakdown: _Optional[_Mapping[str, int]] = ..., stale: _Optional[bool] = ...) -> None: ...

class ToolResult(_message.Message):
    __slots__ = ("session", "call_id", "text", "is_error", "cause", "images", "file", "shell", "listing", "download", "diagnostics", "resources", "tool_calls", "rules")
    class Cause(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        OTHER: _ClassVar[ToolResult.Cause]
        REFUSED: _ClassVar[ToolResult.Cause]
        NOT_FOUND: _ClassVar[ToolResult.Cause]
        UNKNOWN: _ClassVar[ToolResult.Cause]
        WITHDRAWN: _ClassVar[ToolResult.Cause]
        INVALID_FILE: _ClassVar[ToolResult.Cause]
    OTHER: ToolResult.Cause
    REFUSED: ToolResult.Cause
    NOT_FOUND: ToolResult.Cause
    UNKNOWN: ToolResult.Cause
    WITHDRAWN: ToolResult.Cause
    INVALID_FILE: ToolResult.Cause
    SESSION_FIELD_NUMBER: _ClassVar[int]
    CALL_ID_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    IS_ERROR_FIELD_NUMBER: _ClassVar[int]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    SHELL_FIELD_NUMBER: _ClassVar[int]
    LISTING_FIELD_NUMBER: _ClassVar[int]
    DOWNLOAD_FIELD_NUMBER: _ClassVar[int]
    DIAGNOSTICS_FIELD_NUMBER: _ClassVar[int]
    RESOURCES_FIELD_NUMBER: _ClassVar[int]
    TOOL_CALLS_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    session: str
    call_id: str
    text: str
    is_error: bool
    cause: ToolResult.Cause
    images: _containers.RepeatedCompositeFieldContainer[Image]
    file: FileInfo
    shell: ShellInfo
    listing: Listing
    download: Download
    diagnostics: _containers.RepeatedCompositeFieldContainer[Diagnostic]
    resources: _containers.RepeatedCompositeFieldContainer[Resource]
    tool_calls: int
    rules: _containers.RepeatedCompositeFieldContainer[Rule]
    def __init__(self, session: _Optional[str] = ..., call_id: _Optional[str] = ..., text: _Optional[str] = ..., is_error: _Optional[bool] = ..., cause: _Optional[_Union[ToolResult.Cause, str]] = ..., images: _Optional[_Iterable[_Union[Image, _Mapping]]] = ..., file: _Optional[_Union[FileInfo, _Mapping]] = ..., shell: _Optional[_Union[ShellInfo, _Mapping]] = ..., listing: _Optional[_Union[Listing, _Mapping]] = ..., download: _Optional[_Union[Download, _Mapping]] = ..., diagnostics: _Optional[_Iterable[_Union[Diagnostic, _Mapping]]] = ..., resources: _Optional[_Iterable[_Union[Resource, _Mapping]]] = ..., tool_calls: _Optional[int] = ..., rules: _Optional[_Iterable[_Union[Rule, _Mapping]]] = ...) -> None: ...

class ReadArguments(_message.Message):
    __slots__ = ("path", "offset", "limit", "whole")
    PATH_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    WHOLE_FIELD_NUMBER: _ClassVar[int]
    path: str
    offset: int
    limit: int
    whole: bool
    def __init__(self, path: _Optional[str] = ..., offset: _Optional[int] = ..., limit: _Optional[int] = ..., whole: _Optional[bool] = ...) -> None: ...

class FileInfo(_message.Message):
    __slots__ = ("total_lines", "size", "partial", "no_final_newline", "real_path")
    TOTAL_LINES_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    PARTIAL_FIELD_NUMBER: _ClassVar[int]
    NO_FINAL_NEWLINE_FIELD_NUMBER: _ClassVar[int]
    REAL_PATH_FIELD_NUMBER: _ClassVar[int]
    total_lines: int
    size: float
    partial: bool
    no_final_newline: bool
    real_path: str
    def __init__(self, total_lines: _Optional[int] = ..., size: _Optional[float] = ..., partial: _Optional[bool] = ..., no_final_newline: _Optional[bool] = ..., real_path: _Optional[str] = ...) -> None: ...

class WriteArguments(_message.Message):
    __slots__ = ("path", "content", "data", "create")
    PATH_FIELD_NUMBER: _ClassVar[int]
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    CREATE_FIELD_NUMBER: _ClassVar[int]
    path: str
    content: str
    data: bytes
    create: bool
    def __init__(self, path: _Optional[str] = ..., content: _Optional[str] = ..., data: _Optional[bytes] = ..., create: _Optional[bool] = ...) -> None: ...

class EditArguments(_message.Message):
    __slots__ = ("path", "old_text", "new_text")
    PATH_FIELD_NUMBER: _ClassVar[int]
    OLD_TEXT_FIELD_NUMBER: _ClassVar[int]
    NEW_TEXT_FIELD_NUMBER: _ClassVar[int]
    path: str
    old_text: str
    new_text: str
    def __init__(self, path: _Optional[str] = ..., old_text: _Optional[str] = ..., new_text: _Optional[str] = ...) -> None: ...

class DeleteArguments(_message.Message):
    __slots__ = ("path",)
    PATH_FIELD_NUMBER: _ClassVar[int]
    path: str
    def __init__(self, path: _Optional[str] = ...) -> None: ...

class ShellArguments(_message.Message):
    __slots__ = ("command", "cwd", "timeout_ms", "background_after_ms", "description", "variables", "last_shell_id")
    COMMAND_FIELD_NUMBER: _ClassVar[int]
    CWD_FIELD_NUMBER: _ClassVar[int]
    TIMEOUT_MS_FIELD_NUMBER: _ClassVar[int]
    BACKGROUND_AFTER_MS_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    VARIABLES_FIELD_NUMBER: _ClassVar[int]
    LAST_SHELL_ID_FIELD_NUMBER: _ClassVar[int]
    command: str
    cwd: str
    timeout_ms: int
    background_after_ms: int
    description: str
    variables: _containers.RepeatedScalarFieldContainer[str]
    last_shell_id: int
    def __init__(self, command: _Optional[str] = ..., cwd: _Optional[str] = ..., timeout_ms: _Optional[int] = ..., background_after_ms: _Optional[int] = ..., description: _Optional[str] = ..., variables: _Optional[_Iterable[str]] = ..., last_shell_id: _Optional[int] = ...) -> None: ...

class ShellOutputArguments(_message.Message):
    __slots__ = ("shell_id",)
    SHELL_ID_FIELD_NUMBER: _ClassVar[int]
    shell_id: int
    def __init__(self, shell_id: _Optional[int] = ...) -> None: ...

class ShellInputArguments(_message.Message):
    __slots__ = ("shell_id", "text")
    SHELL_ID_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    shell_id: int
    text: str
    def __init__(self, shell_id: _Optional[int] = ..., text: _Optional[str] = ...) -> None: ...

class ShellInfo(_message.Message):
    __slots__ = ("exit_code", "stderr", "timed_out", "shell_id", "pid", "running", "command", "cwd", "started_at", "elapsed_ms", "end_cwd", "variables")
    EXIT_CODE_FIELD_NUMBER: _ClassVar[int]
    STDERR_FIELD_NUMBER: _ClassVar[int]
    TIMED_OUT_FIELD_NUMBER: _ClassVar[int]
    SHELL_ID_FIELD_NUMBER: _ClassVar[int]
    PID_FIELD_NUMBER: _ClassVar[int]
    RUNNING_FIELD_NUMBER: _ClassVar[int]
    COMMAND_FIELD_NUMBER: _ClassVar[int]
    CWD_FIELD_NUMBER: _ClassVar[int]
    STARTED_AT_FIELD_NUMBER: _ClassVar[int]
    ELAPSED_MS_FIELD_NUMBER: _ClassVar[int]
    END_CWD_FIELD_NUMBER: _ClassVar[int]
    VARIABLES_FIELD_NUMBER: _ClassVar[int]
    exit_code: int
    stderr: str
    timed_out: bool
    shell_id: int
    pid: int
    running: bool
    command: str
    cwd: str
    started_at: float
    elapsed_ms: int
    end_cwd: str
    variables: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, exit_code: _Optional[int] = ..., stderr: _Optional[str] = ..., timed_out: _Optional[bool] = ..., shell_id: _Optional[int] = ..., pid: _Optional[int] = ..., running: _Optional[bool] = ..., command: _Optional[str] = ..., cwd: _Optional[str] = ..., started_at: _Optional[float] = ..., elapsed_ms: _Optional[int] = ..., end_cwd: _Optional[str] = ..., variables: _Optional[_Iterable[str]] = ...) -> None: ...

class GrepArguments(_message.Message):
    __slots__ = ("pattern", "path", "glob", "output_mode", "ignore_case", "before", "after", "multiline", "file_type", "limit", "offset", "literal")
    PATTERN_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    GLOB_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_MODE_FIELD_NUMBER: _ClassVar[int]
    IGNORE_CASE_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    MULTILINE_FIELD_NUMBER: _ClassVar[int]
    FILE_TYPE_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    LITERAL_FIELD_NUMBER: _ClassVar[int]
    pattern: str
    path: str
    glob: str
    output_mode: str
    ignore_case: bool
    before: int
    after: int
    multiline: bool
    file_type: str
    limit: int
    offset: int
    literal: bool
    def __init__(self, pattern: _Optional[str] = ..., path: _Optional[str] = ..., glob: _Optional[str] = ..., output_mode: _Optional[str] = ..., ignore_case: _Optional[bool] = ..., before: _Optional[int] = ..., after: _Optional[int] = ..., multiline: _Optional[bool] = ..., file_type: _Optional[str] = ..., limit: _Optional[int] = ..., offset: _Optional[int] = ..., literal: _Optional[bool] = ...) -> None: ...

class GlobArguments(_message.Message):
    __slots__ = ("pattern", "path", "limit")
    PATTERN_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    pattern: str
    path: str
    limit: int
    def __init__(self, pattern: _Optional[str] = ..., path: _Optional[str] = ..., limit: _Optional[int] = ...) -> None: ...

class LsArguments(_message.Message):
    __slots__ = ("path", "ignore", "limit")
    PATH_FIELD_NUMBER: _ClassVar[int]
    IGNORE_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    path: str
    ignore: _containers.RepeatedScalarFieldContainer[str]
    limit: int
    def __init__(self, path: _Optional[str] = ..., ignore: _Optional[_Iterable[str]] = ..., limit: _Optional[int] = ...) -> None: ...

class Listing(_message.Message):
    __slots__ = ("entries", "truncated")
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    TRUNCATED_FIELD_NUMBER: _ClassVar[int]
    entries: _containers.RepeatedCompositeFieldContainer[Entry]
    truncated: bool
    def __init__(self, entries: _Optional[_Iterable[_Union[Entry, _Mapping]]] = ..., truncated: _Optional[bool] = ...) -> None: ...

class Entry(_message.Message):
    __slots__ = ("path", "line", "text", "context", "count")
    PATH_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    path: str
    line: int
    text: str
    context: bool
    count: int
    def __init__(self, path: _Optional[str] = ..., line: _Optional[int] = ..., text: _Optional[str] = ..., context: _Optional[bool] = ..., count: _Optional[int] = ...) -> None: ...

class FetchArguments(_message.Message):
    __slots__ = ("url",)
    URL_FIELD_NUMBER: _ClassVar[int]
    url: str
    def __init__(self, url: _Optional[str] = ...) -> None: ...

class Download(_message.Message):
    __slots__ = ("status", "content_type", "data")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    CONTENT_TYPE_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    status: int
    content_type: str
    data: bytes
    def __init__(self, status: _Optional[int] = ..., content_type: _Optional[str] = ..., data: _Optional[bytes] = ...) -> None: ...

class DiagnosticsArguments(_message.Message):
    __slots__ = ("path",)
    PATH_FIELD_NUMBER: _ClassVar[int]
    path: str
    def __init__(self, path: _Optional[str] = ...) -> None: ...

class Diagnostic(_message.Message):
    __slots__ = ("severity", "message", "line", "column", "source")
    SEVERITY_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    COLUMN_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    severity: str
    message: str
    line: int
    column: int
    source: str
    def __init__(self, severity: _Optional[str] = ..., message: _Optional[str] = ..., line: _Optional[int] = ..., column: _Optional[int] = ..., source: _Optional[str] = ...) -> None: ...

class ListResourcesArguments(_message.Message):
    __slots__ = ("server",)
    SERVER_FIELD_NUMBER: _ClassVar[int]
    server: str
    def __init__(self, server: _Optional[str] = ...) -> None: ...

class ReadResourceArguments(_message.Message):
    __slots__ = ("server", "uri")
    SERVER_FIELD_NUMBER: _ClassVar[int]
    URI_FIELD_NUMBER: _ClassVar[int]
    server: str
    uri: str
    def __init__(self, server: _Optional[str] = ..., uri: _Optional[str] = ...) -> None: ...

class Resource(_message.Message):
    __slots__ = ("server", "uri", "name", "description", "mime_type")
    SERVER_FIELD_NUMBER: _ClassVar[int]
    URI_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    MIME_TYPE_FIELD_NUMBER: _ClassVar[int]
    server: str
    uri: str
    name: str
    description: str
    mime_type: str
    def __init__(self, server: _Optional[str] = ..., uri: _Optional[str] = ..., name: _Optional[str] = ..., description: _Optional[str] = ..., mime_type: _Optional[str] = ...) -> None: ...

class SubagentArguments(_message.Message):
    __slots__ = ("type", "prompt", "read_only", "model", "session")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    PROMPT_FIELD_NUMBER: _ClassVar[int]
    READ_ONLY_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    SESSION_FIELD_NUMBER: _ClassVar[int]
    type: str
    prompt: str
    read_only: bool
    model: str
    session: str
    def __init__(self, type: _Optional[str] = ..., prompt: _Optional[str] = ..., read_only: _Optional[bool] = ..., model: _Optional[str] = ..., session: _Optional[str] = ...) -> None: ...

class InteractionAnswer(_message.Message):
    __slots__ = ("session", "call_id", "approved", "text", "choices", "plan_uri")
    SESSION_FIELD_NUMBER: _ClassVar[int]
    CALL_ID_FIELD_NUMBER: _ClassVar[int]
    APPROVED_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    CHOICES_FIELD_NUMBER: _ClassVar[int]
    PLAN_URI_FIELD_NUMBER: _ClassVar[int]
    session: str
    call_id: str
    approved: bool
    text: str
    choices: _containers.RepeatedCompositeFieldContainer[Choice]
    plan_uri: str
    def __init__(self, session: _Optional[str] = ..., call_id: _Optional[str] = ..., approved: _Optional[bool] = ..., text: _Optional[str] = ..., choices: _Optional[_Iterable[_Union[Choice, _Mapping]]] = ..., plan_uri: _Optional[str] = ...) -> None: ...

class Choice(_message.Message):
    __slots__ = ("question_id", "option_ids", "text")
    QUESTION_ID_FIELD_NUMBER: _ClassVar[int]
    OPTION_IDS_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    question_id: str
    option_ids: _containers.RepeatedScalarFieldContainer[str]
    text: str
    def __init__(self, question_id: _Optional[str] = ..., option_ids: _Optional[_Iterable[str]] = ..., text: _Optional[str] = ...) -> None: ...

class QuestionArguments(_message.Message):
    __slots__ = ("title", "questions", "non_blocking")
    TITLE_FIELD_NUMBER: _ClassVar[int]
    QUESTIONS_FIELD_NUMBER: _ClassVar[int]
    NON_BLOCKING_FIELD_NUMBER: _ClassVar[int]
    title: str
    questions: _containers.RepeatedCompositeFieldContainer[Question]
    non_blocking: bool
    def __init__(self, title: _Optional[str] = ..., questions: _Optional[_Iterable[_Union[Question, _Mapping]]] = ..., non_blocking: _Optional[bool] = ...) -> None: ...

class Question(_message.Message):
    __slots__ = ("id", "prompt", "options", "multiple")
    ID_FIELD_NUMBER: _ClassVar[int]
    PROMPT_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    MULTIPLE_FIELD_NUMBER: _ClassVar[int]
    id: str
    prompt: str
    options: _containers.RepeatedCompositeFieldContainer[Option]
    multiple: bool
    def __init__(self, id: _Optional[str] = ..., prompt: _Optional[str] = ..., options: _Optional[_Iterable[_Union[Option, _Mapping]]] = ..., multiple: _Optional[bool] = ...) -> None: ...

class Option(_message.Message):
    __slots__ = ("id", "label")
    ID_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    id: str
    label: str
    def __init__(self, id: _Optional[str] = ..., label: _Optional[str] = ...) -> None: ...

class PlanArguments(_message.Message):
    __slots__ = ("name", "overview", "markdown", "todos")
    NAME_FIELD_NUMBER: _ClassVar[int]
    OVERVIEW_FIELD_NUMBER: _ClassVar[int]
    MARKDOWN_FIELD_NUMBER: _ClassVar[int]
    TODOS_FIELD_NUMBER: _ClassVar[int]
    name: str
    overview: str
    markdown: str
    todos: _containers.RepeatedCompositeFieldContainer[Todo]
    def __init__(self, name: _Optional[str] = ..., overview: _Optional[str] = ..., markdown: _Optional[str] = ..., todos: _Optional[_Iterable[_Union[Todo, _Mapping]]] = ...) -> None: ...

class ModeSwitchArguments(_message.Message):
    __slots__ = ("mode", "explanation")
    MODE_FIELD_NUMBER: _ClassVar[int]
    EXPLANATION_FIELD_NUMBER: _ClassVar[int]
    mode: str
    explanation: str
    def __init__(self, mode: _Optional[str] = ..., explanation: _Optional[str] = ...) -> None: ...

class ApprovalArguments(_message.Message):
    __slots__ = ("action", "subject", "allowed")
    ACTION_FIELD_NUMBER: _ClassVar[int]
    SUBJECT_FIELD_NUMBER: _ClassVar[int]
    ALLOWED_FIELD_NUMBER: _ClassVar[int]
    action: str
    subject: str
    allowed: bool
    def __init__(self, action: _Optional[str] = ..., subject: _Optional[str] = ..., allowed: _Optional[bool] = ...) -> None: ...

class InboxItem(_message.Message):
    __slots__ = ("id", "call_id", "kind", "title", "detail", "is_diff", "scope", "questions", "basis", "lock", "session", "cwd", "posted_at", "answer")
    ID_FIELD_NUMBER: _ClassVar[int]
    CALL_ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    IS_DIFF_FIELD_NUMBER: _ClassVar[int]
    SCOPE_FIELD_NUMBER: _ClassVar[int]
    QUESTIONS_FIELD_NUMBER: _ClassVar[int]
    BASIS_FIELD_NUMBER: _ClassVar[int]
    LOCK_FIELD_NUMBER: _ClassVar[int]
    SESSION_FIELD_NUMBER: _ClassVar[int]
    CWD_FIELD_NUMBER: _ClassVar[int]
    POSTED_AT_FIELD_NUMBER: _ClassVar[int]
    ANSWER_FIELD_NUMBER: _ClassVar[int]
    id: str
    call_id: str
    kind: str
    title: str
    detail: str
    is_diff: bool
    scope: str
    questions: _containers.RepeatedCompositeFieldContainer[Question]
    basis: str
    lock: str
    session: str
    cwd: str
    posted_at: float
    answer: ItemAnswer
    def __init__(self, id: _Optional[str] = ..., call_id: _Optional[str] = ..., kind: _Optional[str] = ..., title: _Optional[str] = ..., detail: _Optional[str] = ..., is_diff: _Optional[bool] = ..., scope: _Optional[str] = ..., questions: _Optional[_Iterable[_Union[Question, _Mapping]]] = ..., basis: _Optional[str] = ..., lock: _Optional[str] = ..., session: _Optional[str] = ..., cwd: _Optional[str] = ..., posted_at: _Optional[float] = ..., answer: _Optional[_Union[ItemAnswer, _Mapping]] = ...) -> None: ...

class ItemAnswer(_message.Message):
    __slots__ = ("id", "call_id", "approved", "remember", "text", "choices", "by", "proof")
    ID_FIELD_NUMBER: _ClassVar[int]
    CALL_ID_FIELD_NUMBER: _ClassVar[int]
    APPROVED_FIELD_NUMBER: _ClassVar[int]
    REMEMBER_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    CHOICES_FIELD_NUMBER: _ClassVar[int]
    BY_FIELD_NUMBER: _ClassVar[int]
    PROOF_FIELD_NUMBER: _ClassVar[int]
    id: str
    call_id: str
    approved: bool
    remember: bool
    text: str
    choices: _containers.RepeatedCompositeFieldContainer[Choice]
    by: str
    proof: str
    def __init__(self, id: _Optional[str] = ..., call_id: _Optional[str] = ..., approved: _Optional[bool] = ..., remember: _Optional[bool] = ..., text: _Optional[str] = ..., choices: _Optional[_Iterable[_Union[Choice, _Mapping]]] = ..., by: _Optional[str] = ..., proof: _Optional[str] = ...) -> None: ...

class ListInboxRequest(_message.Message):
    __slots__ = ("session", "id")
    SESSION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    session: str
    id: str
    def __init__(self, session: _Optional[str] = ..., id: _Optional[str] = ...) -> None: ...

class Inbox(_message.Message):
    __slots__ = ("items",)
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    items: _containers.RepeatedCompositeFieldContainer[InboxItem]
    def __init__(self, items: _Optional[_Iterable[_Union[InboxItem, _Mapping]]] = ...) -> None: ...

class AnswerItemRequest(_message.Message):
    __slots__ = ("answer", "token")
    ANSWER_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    answer: ItemAnswer
    token: str
    def __init__(self, answer: _Optional[_Union[ItemAnswer, _Mapping]] = ..., token: _Optional[str] = ...) -> None: ...

class PostItemRequest(_message.Message):
    __slots__ = ("item", "owner", "wait_seconds", "under_way")
    ITEM_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    WAIT_SECONDS_FIELD_NUMBER: _ClassVar[int]
    UNDER_WAY_FIELD_NUMBER: _ClassVar[int]
    item: InboxItem
    owner: str
    wait_seconds: float
    under_way: bool
    def __init__(self, item: _Optional[_Union[InboxItem, _Mapping]] = ..., owner: _Optional[str] = ..., wait_seconds: _Optional[float] = ..., under_way: _Optional[bool] = ...) -> None: ...

class ClaimItemRequest(_message.Message):
    __slots__ = ("id", "call_id", "owner", "wait_seconds")
    ID_FIELD_NUMBER: _ClassVar[int]
    CALL_ID_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    WAIT_SECONDS_FIELD_NUMBER: _ClassVar[int]
    id: str
    call_id: str
    owner: str
    wait_seconds: float
    def __init__(self, id: _Optional[str] = ..., call_id: _Optional[str] = ..., owner: _Optional[str] = ..., wait_seconds: _Optional[float] = ...) -> None: ...

class Session(_message.Message):
    __slots__ = ("session", "title", "host", "cwd", "model", "mode", "created_at", "used_at", "turns", "seq", "turn_seq", "status", "parent", "state", "doing", "context", "model_options", "has_owner", "open_calls", "messages")
    class State(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        UNSPECIFIED: _ClassVar[Session.State]
        WORKING: _ClassVar[Session.State]
        WAITING: _ClassVar[Session.State]
        PAUSED: _ClassVar[Session.State]
        FINISHED: _ClassVar[Session.State]
    UNSPECIFIED: Session.State
    WORKING: Session.State
    WAITING: Session.State
    PAUSED: Session.State
    FINISHED: Session.State
    SESSION_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    HOST_FIELD_NUMBER: _ClassVar[int]
    CWD_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    CREATED_AT_FIELD_NUMBER: _ClassVar[int]
    USED_AT_FIELD_NUMBER: _ClassVar[int]
    TURNS_FIELD_NUMBER: _ClassVar[int]
    SEQ_FIELD_NUMBER: _ClassVar[int]
    TURN_SEQ_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    PARENT_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    DOING_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    MODEL_OPTIONS_FIELD_NUMBER: _ClassVar[int]
    HAS_OWNER_FIELD_NUMBER: _ClassVar[int]
    OPEN_CALLS_FIELD_NUMBER: _ClassVar[int]
    MESSAGES_FIELD_NUMBER: _ClassVar[int]
    session: str
    title: str
    host: str
    cwd: str
    model: str
    mode: str
    created_at: float
    used_at: float
    turns: int
    seq: int
    turn_seq: int
    status: TurnEnded.Outcome
    parent: str
    state: Session.State
    doing: str
    context: ContextUsage
    model_options: ModelOptions
    has_owner: bool
    open_calls: _containers.RepeatedCompositeFieldContainer[Call]
    messages: _containers.RepeatedCompositeFieldContainer[Message]
    def __init__(self, session: _Optional[str] = ..., title: _Optional[str] = ..., host: _Optional[str] = ..., cwd: _Optional[str] = ..., model: _Optional[str] = ..., mode: _Optional[str] = ..., created_at: _Optional[float] = ..., used_at: _Optional[float] = ..., turns: _Optional[int] = ..., seq: _Optional[int] = ..., turn_seq: _Optional[int] = ..., status: _Optional[_Union[TurnEnded.Outcome, str]] = ..., parent: _Optional[str] = ..., state: _Optional[_Union[Session.State, str]] = ..., doing: _Optional[str] = ..., context: _Optional[_Union[ContextUsage, _Mapping]] = ..., model_options: _Optional[_Union[ModelOptions, _Mapping]] = ..., has_owner: _Optional[bool] = ..., open_calls: _Optional[_Iterable[_Union[Call, _Mapping]]] = ..., messages: _Optional[_Iterable[_Union[Message, _Mapping]]] = ...) -> None: ...

class ListSessionsRequest(_message.Message):
    __slots__ = ("cwd", "host", "limit", "children", "prefix")
    CWD_FIELD_NUMBER: _ClassVar[int]
    HOST_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    CHILDREN_FIELD_NUMBER: _ClassVar[int]
    PREFIX_FIELD_NUMBER: _ClassVar[int]
    cwd: str
    host: str
    limit: int
    children: bool
    prefix: str
    def __init__(self, cwd: _Optional[str] = ..., host: _Optional[str] = ..., limit: _Optional[int] = ..., children: _Optional[bool] = ..., prefix: _Optional[str] = ...) -> None: ...

class SessionList(_message.Message):
    __slots__ = ("sessions",)
    SESSIONS_FIELD_NUMBER: _ClassVar[int]
    sessions: _containers.RepeatedCompositeFieldContainer[Session]
    def __init__(self, sessions: _Optional[_Iterable[_Union[Session, _Mapping]]] = ...) -> None: ...

class SearchSessionsRequest(_message.Message):
    __slots__ = ("text", "limit")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    text: str
    limit: int
    def __init__(self, text: _Optional[str] = ..., limit: _Optional[int] = ...) -> None: ...

class SearchResults(_message.Message):
    __slots__ = ("matches", "total")
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    matches: _containers.RepeatedCompositeFieldContainer[SearchMatch]
    total: int
    def __init__(self, matches: _Optional[_Iterable[_Union[SearchMatch, _Mapping]]] = ..., total: _Optional[int] = ...) -> None: ...

class SearchMatch(_message.Message):
    __slots__ = ("session", "title", "host", "cwd", "used_at", "snippet", "role")
    SESSION_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    HOST_FIELD_NUMBER: _ClassVar[int]
    CWD_FIELD_NUMBER: _ClassVar[int]
    USED_AT_FIELD_NUMBER: _ClassVar[int]
    SNIPPET_FIELD_NUMBER: _ClassVar[int]
    ROLE_FIELD_NUMBER: _ClassVar[int]
    session: str
    title: str
    host: str
    cwd: str
    used_at: float
    snippet: str
    role: str
    def __init__(self, session: _Optional[str] = ..., title: _Optional[str] = ..., host: _Optional[str] = ..., cwd: _Optional[str] = ..., used_at: _Optional[float] = ..., snippet: _Optional[str] = ..., role: _Optional[str] = ...) -> None: ...

class GetSessionRequest(_message.Message):
    __slots__ = ("session", "transcript")
    SESSION_FIELD_NUMBER: _ClassVar[int]
    TRANSCRIPT_FIELD_NUMBER: _ClassVar[int]
    session: str
    transcript: bool
    def __init__(self, session: _Optional[str] = ..., transcript: _Optional[bool] = ...) -> None: ...

class FindSessionRequest(_message.Message):
    __slots__ = ("call_id", "history", "host", "system", "running")
    CALL_ID_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    HOST_FIELD_NUMBER: _ClassVar[int]
    SYSTEM_FIELD_NUMBER: _ClassVar[int]
    RUNNING_FIELD_NUMBER: _ClassVar[int]
    call_id: str
    history: _containers.RepeatedCompositeFieldContainer[Message]
    host: str
    system: str
    running: bool
    def __init__(self, call_id: _Optional[str] = ..., history: _Optional[_Iterable[_Union[Message, _Mapping]]] = ..., host: _Optional[str] = ..., system: _Optional[str] = ..., running: _Optional[bool] = ...) -> None: ...

class ForkSessionRequest(_message.Message):
    __slots__ = ("session", "name", "turn_id")
    SESSION_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    TURN_ID_FIELD_NUMBER: _ClassVar[int]
    session: str
    name: str
    turn_id: str
    def __init__(self, session: _Optional[str] = ..., name: _Optional[str] = ..., turn_id: _Optional[str] = ...) -> None: ...

class RenameSessionRequest(_message.Message):
    __slots__ = ("session", "name")
    SESSION_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    session: str
    name: str
    def __init__(self, session: _Optional[str] = ..., name: _Optional[str] = ...) -> None: ...

class JournalReport(_message.Message):
    __slots__ = ("turns",)
    TURNS_FIELD_NUMBER: _ClassVar[int]
    turns: _containers.RepeatedCompositeFieldContainer[TurnReport]
    def __init__(self, turns: _Optional[_Iterable[_Union[TurnReport, _Mapping]]] = ...) -> None: ...

class TurnReport(_message.Message):
    __slots__ = ("turn_id", "text", "host", "model", "started_at", "first_token_seconds", "seconds", "ended", "decisions", "tool_calls", "cache_share")
    TURN_ID_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    HOST_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    STARTED_AT_FIELD_NUMBER: _ClassVar[int]
    FIRST_TOKEN_SECONDS_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    ENDED_FIELD_NUMBER: _ClassVar[int]
    DECISIONS_FIELD_NUMBER: _ClassVar[int]
    TOOL_CALLS_FIELD_NUMBER: _ClassVar[int]
    CACHE_SHARE_FIELD_NUMBER: _ClassVar[int]
    turn_id: str
    text: str
    host: str
    model: str
    started_at: float
    first_token_seconds: float
    seconds: float
    ended: TurnEnded
    decisions: _containers.RepeatedCompositeFieldContainer[Decision]
    tool_calls: int
    cache_share: float
    def __init__(self, turn_id: _Optional[str] = ..., text: _Optional[str] = ..., host: _Optional[str] = ..., model: _Optional[str] = ..., started_at: _Optional[float] = ..., first_token_seconds: _Optional[float] = ..., seconds: _Optional[float] = ..., ended: _Optional[_Union[TurnEnded, _Mapping]] = ..., decisions: _Optional[_Iterable[_Union[Decision, _Mapping]]] = ..., tool_calls: _Optional[int] = ..., cache_share: _Optional[float] = ...) -> None: ...

class Decision(_message.Message):
    __slots__ = ("at", "path", "reason", "session", "turn_id")
    AT_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    SESSION_FIELD_NUMBER: _ClassVar[int]
    TURN_ID_FIELD_NUMBER: _ClassVar[int]
    at: float
    path: str
    reason: str
    session: str
    turn_id: str
    def __init__(self, at: _Optional[float] = ..., path: _Optional[str] = ..., reason: _Optional[str] = ..., session: _Optional[str] = ..., turn_id: _Optional[str] = ...) -> None: ...

class StartLoginRequest(_message.Message):
    __slots__ = ("notice_accepted", "channel")
    NOTICE_ACCEPTED_FIELD_NUMBER: _ClassVar[int]
    CHANNEL_FIELD_NUMBER: _ClassVar[int]
    notice_accepted: bool
    channel: str
    def __init__(self, notice_accepted: _Optional[bool] = ..., channel: _Optional[str] = ...) -> None: ...

class PendingLogin(_message.Message):
    __slots__ = ("login_id", "url")
    LOGIN_ID_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    login_id: str
    url: str
    def __init__(self, login_id: _Optional[str] = ..., url: _Optional[str] = ...) -> None: ...

class LoginRequest(_message.Message):
    __slots__ = ("login_id", "api_key", "borrow", "access_token", "notice_accepted", "channel")
    LOGIN_ID_FIELD_NUMBER: _ClassVar[int]
    API_KEY_FIELD_NUMBER: _ClassVar[int]
    BORROW_FIELD_NUMBER: _ClassVar[int]
    ACCESS_TOKEN_FIELD_NUMBER: _ClassVar[int]
    NOTICE_ACCEPTED_FIELD_NUMBER: _ClassVar[int]
    CHANNEL_FIELD_NUMBER: _ClassVar[int]
    login_id: str
    api_key: str
    borrow: bool
    access_token: str
    notice_accepted: bool
    channel: str
    def __init__(self, login_id: _Optional[str] = ..., api_key: _Optional[str] = ..., borrow: _Optional[bool] = ..., access_token: _Optional[str] = ..., notice_accepted: _Optional[bool] = ..., channel: _Optional[str] = ...) -> None: ...

class AccountStatus(_message.Message):
    __slots__ = ("source", "email", "expires_at", "notice_accepted", "borrow", "problem", "hidden_models", "catalogue_fetched_at")
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    EMAIL_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_AT_FIELD_NUMBER: _ClassVar[int]
    NOTICE_ACCEPTED_FIELD_NUMBER: _ClassVar[int]
    BORROW_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    HIDDEN_MODELS_FIELD_NUMBER: _ClassVar[int]
    CATALOGUE_FETCHED_AT_FIELD_NUMBER: _ClassVar[int]
    source: str
    email: str
    expires_at: float
    notice_accepted: bool
    borrow: bool
    problem: Error
    hidden_models: _containers.RepeatedScalarFieldContainer[str]
    catalogue_fetched_at: float
    def __init__(self, source: _Optional[str] = ..., email: _Optional[str] = ..., expires_at: _Optional[float] = ..., notice_accepted: _Optional[bool] = ..., borrow: _Optional[bool] = ..., problem: _Optional[_Union[Error, _Mapping]] = ..., hidden_models: _Optional[_Iterable[str]] = ..., catalogue_fetched_at: _Optional[float] = ...) -> None: ...

class ListModelsRequest(_message.Message):
    __slots__ = ("hidden", "refresh", "credential_digest", "model", "channel")
    HIDDEN_FIELD_NUMBER: _ClassVar[int]
    REFRESH_FIELD_NUMBER: _ClassVar[int]
    CREDENTIAL_DIGEST_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    CHANNEL_FIELD_NUMBER: _ClassVar[int]
    hidden: bool
    refresh: bool
    credential_digest: str
    model: str
    channel: str
    def __init__(self, hidden: _Optional[bool] = ..., refresh: _Optional[bool] = ..., credential_digest: _Optional[str] = ..., model: _Optional[str] = ..., channel: _Optional[str] = ...) -> None: ...

class ModelList(_message.Message):
    __slots__ = ("models", "default_model", "fetched_at", "prices_as_of")
    MODELS_FIELD_NUMBER: _ClassVar[int]
    DEFAULT_MODEL_FIELD_NUMBER: _ClassVar[int]
    FETCHED_AT_FIELD_NUMBER: _ClassVar[int]
    PRICES_AS_OF_FIELD_NUMBER: _ClassVar[int]
    models: _containers.RepeatedCompositeFieldContainer[Model]
    default_model: str
    fetched_at: float
    prices_as_of: str
    def __init__(self, models: _Optional[_Iterable[_Union[Model, _Mapping]]] = ..., default_model: _Optional[str] = ..., fetched_at: _Optional[float] = ..., prices_as_of: _Optional[str] = ...) -> None: ...

class Model(_message.Message):
    __slots__ = ("name", "display_name", "aliases", "efforts", "fast", "contexts", "images", "thinking", "context_window", "context_window_guessed", "price", "hidden", "variants", "images_guessed")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DISPLAY_NAME_FIELD_NUMBER: _ClassVar[int]
    ALIASES_FIELD_NUMBER: _ClassVar[int]
    EFFORTS_FIELD_NUMBER: _ClassVar[int]
    FAST_FIELD_NUMBER: _ClassVar[int]
    CONTEXTS_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    THINKING_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_WINDOW_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_WINDOW_GUESSED_FIELD_NUMBER: _ClassVar[int]
    PRICE_FIELD_NUMBER: _ClassVar[int]
    HIDDEN_FIELD_NUMBER: _ClassVar[int]
    VARIANTS_FIELD_NUMBER: _ClassVar[int]
    IMAGES_GUESSED_FIELD_NUMBER: _ClassVar[int]
    name: str
    display_name: str
    aliases: _containers.RepeatedScalarFieldContainer[str]
    efforts: _containers.RepeatedScalarFieldContainer[str]
    fast: bool
    contexts: _containers.RepeatedScalarFieldContainer[str]
    images: bool
    thinking: bool
    context_window: int
    context_window_guessed: bool
    price: Price
    hidden: bool
    variants: _containers.RepeatedCompositeFieldContainer[Variant]
    images_guessed: bool
    def __init__(self, name: _Optional[str] = ..., display_name: _Optional[str] = ..., aliases: _Optional[_Iterable[str]] = ..., efforts: _Optional[_Iterable[str]] = ..., fast: _Optional[bool] = ..., contexts: _Optional[_Iterable[str]] = ..., images: _Optional[bool] = ..., thinking: _Optional[bool] = ..., context_window: _Optional[int] = ..., context_window_guessed: _Optional[bool] = ..., price: _Optional[_Union[Price, _Mapping]] = ..., hidden: _Optional[bool] = ..., variants: _Optional[_Iterable[_Union[Variant, _Mapping]]] = ..., images_guessed: _Optional[bool] = ...) -> None: ...

class Variant(_message.Message):
    __slots__ = ("id", "options", "context_window", "is_default")
    ID_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_WINDOW_FIELD_NUMBER: _ClassVar[int]
    IS_DEFAULT_FIELD_NUMBER: _ClassVar[int]
    id: str
    options: ModelOptions
    context_window: int
    is_default: bool
    def __init__(self, id: _Optional[str] = ..., options: _Optional[_Union[ModelOptions, _Mapping]] = ..., context_window: _Optional[int] = ..., is_default: _Optional[bool] = ...) -> None: ...

class Price(_message.Message):
    __slots__ = ("input", "output", "cache_read", "cache_write")
    INPUT_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    CACHE_READ_FIELD_NUMBER: _ClassVar[int]
    CACHE_WRITE_FIELD_NUMBER: _ClassVar[int]
    input: float
    output: float
    cache_read: float
    cache_write: float
    def __init__(self, input: _Optional[float] = ..., output: _Optional[float] = ..., cache_read: _Optional[float] = ..., cache_write: _Optional[float] = ...) -> None: ...

class GetUsageRequest(_message.Message):
    __slots__ = ("days", "session", "local", "credential_digest")
    DAYS_FIELD_NUMBER: _ClassVar[int]
    SESSION_FIELD_NUMBER: _ClassVar[int]
    LOCAL_FIELD_NUMBER: _ClassVar[int]
    CREDENTIAL_DIGEST_FIELD_NUMBER: _ClassVar[int]
    days: int
    session: str
    local: bool
    credential_digest: str
    def __init__(self, days: _Optional[int] = ..., session: _Optional[str] = ..., local: _Optional[bool] = ..., credential_digest: _Optional[str] = ...) -> None: ...

class UsageReport(_message.Message):
    __slots__ = ("plan", "windows", "problems", "by_day", "by_model", "by_host", "by_session", "prices_as_of", "plan_unavailable")
    PLAN_FIELD_NUMBER: _ClassVar[int]
    WINDOWS_FIELD_NUMBER: _ClassVar[int]
    PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    BY_DAY_FIELD_NUMBER: _ClassVar[int]
    BY_MODEL_FIELD_NUMBER: _ClassVar[int]
    BY_HOST_FIELD_NUMBER: _ClassVar[int]
    BY_SESSION_FIELD_NUMBER: _ClassVar[int]
    PRICES_AS_OF_FIELD_NUMBER: _ClassVar[int]
    PLAN_UNAVAILABLE_FIELD_NUMBER: _ClassVar[int]
    plan: str
    windows: _containers.RepeatedCompositeFieldContainer[UsageWindow]
    problems: _containers.RepeatedCompositeFieldContainer[Error]
    by_day: _containers.RepeatedCompositeFieldContainer[UsageTotal]
    by_model: _containers.RepeatedCompositeFieldContainer[UsageTotal]
    by_host: _containers.RepeatedCompositeFieldContainer[UsageTotal]
    by_session: _containers.RepeatedCompositeFieldContainer[UsageTotal]
    prices_as_of: str
    plan_unavailable: str
    def __init__(self, plan: _Optional[str] = ..., windows: _Optional[_Iterable[_Union[UsageWindow, _Mapping]]] = ..., problems: _Optional[_Iterable[_Union[Error, _Mapping]]] = ..., by_day: _Optional[_Iterable[_Union[UsageTotal, _Mapping]]] = ..., by_model: _Optional[_Iterable[_Union[UsageTotal, _Mapping]]] = ..., by_host: _Optional[_Iterable[_Union[UsageTotal, _Mapping]]] = ..., by_session: _Optional[_Iterable[_Union[UsageTotal, _Mapping]]] = ..., prices_as_of: _Optional[str] = ..., plan_unavailable: _Optional[str] = ...) -> None: ...

class UsageWindow(_message.Message):
    __slots__ = ("name", "percent_used", "spent_dollars", "limit_dollars", "resets_at")
    NAME_FIELD_NUMBER: _ClassVar[int]
    PERCENT_USED_FIELD_NUMBER: _ClassVar[int]
    SPENT_DOLLARS_FIELD_NUMBER: _ClassVar[int]
    LIMIT_DOLLARS_FIELD_NUMBER: _ClassVar[int]
    RESETS_AT_FIELD_NUMBER: _ClassVar[int]
    name: str
    percent_used: float
    spent_dollars: float
    limit_dollars: float
    resets_at: float
    def __init__(self, name: _Optional[str] = ..., percent_used: _Optional[float] = ..., spent_dollars: _Optional[float] = ..., limit_dollars: _Optional[float] = ..., resets_at: _Optional[float] = ...) -> None: ...

class UsageTotal(_message.Message):
    __slots__ = ("key", "runs", "input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens", "estimated_dollars", "unknown_runs", "unpriced_runs")
    KEY_FIELD_NUMBER: _ClassVar[int]
    RUNS_FIELD_NUMBER: _ClassVar[int]
    INPUT_TOKENS_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_TOKENS_FIELD_NUMBER: _ClassVar[int]
    CACHE_READ_TOKENS_FIELD_NUMBER: _ClassVar[int]
    CACHE_WRITE_TOKENS_FIELD_NUMBER: _ClassVar[int]
    ESTIMATED_DOLLARS_FIELD_NUMBER: _ClassVar[int]
    UNKNOWN_RUNS_FIELD_NUMBER: _ClassVar[int]
    UNPRICED_RUNS_FIELD_NUMBER: _ClassVar[int]
    key: str
    runs: int
    input_tokens: float
    output_tokens: float
    cache_read_tokens: float
    cache_write_tokens: float
    estimated_dollars: float
    unknown_runs: int
    unpriced_runs: int
    def __init__(self, key: _Optional[str] = ..., runs: _Optional[int] = ..., input_tokens: _Optional[float] = ..., output_tokens: _Optional[float] = ..., cache_read_tokens: _Optional[float] = ..., cache_write_tokens: _Optional[float] = ..., estimated_dollars: _Optional[float] = ..., unknown_runs: _Optional[int] = ..., unpriced_runs: _Optional[int] = ...) -> None: ...

class Status(_message.Message):
    __slots__ = ("version", "pid", "started_at", "socket", "supervisor", "http_url", "account", "network", "sessions", "environment", "clients", "tasks", "channel", "config_digest")
    class EnvironmentEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    VERSION_FIELD_NUMBER: _ClassVar[int]
    PID_FIELD_NUMBER: _ClassVar[int]
    STARTED_AT_FIELD_NUMBER: _ClassVar[int]
    SOCKET_FIELD_NUMBER: _ClassVar[int]
    SUPERVISOR_FIELD_NUMBER: _ClassVar[int]
    HTTP_URL_FIELD_NUMBER: _ClassVar[int]
    ACCOUNT_FIELD_NUMBER: _ClassVar[int]
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    SESSIONS_FIELD_NUMBER: _ClassVar[int]
    ENVIRONMENT_FIELD_NUMBER: _ClassVar[int]
    CLIENTS_FIELD_NUMBER: _ClassVar[int]
    TASKS_FIELD_NUMBER: _ClassVar[int]
    CHANNEL_FIELD_NUMBER: _ClassVar[int]
    CONFIG_DIGEST_FIELD_NUMBER: _ClassVar[int]
    version: str
    pid: int
    started_at: float
    socket: str
    supervisor: str
    http_url: str
    account: AccountStatus
    network: NetworkStatus
    sessions: SessionsStatus
    environment: _containers.ScalarMap[str, str]
    clients: int
    tasks: int
    channel: str
    config_digest: str
    def __init__(self, version: _Optional[str] = ..., pid: _Optional[int] = ..., started_at: _Optional[float] = ..., socket: _Optional[str] = ..., supervisor: _Optional[str] = ..., http_url: _Optional[str] = ..., account: _Optional[_Union[AccountStatus, _Mapping]] = ..., network: _Optional[_Union[NetworkStatus, _Mapping]] = ..., sessions: _Optional[_Union[SessionsStatus, _Mapping]] = ..., environment: _Optional[_Mapping[str, str]] = ..., clients: _Optional[int] = ..., tasks: _Optional[int] = ..., channel: _Optional[str] = ..., config_digest: _Optional[str] = ...) -> None: ...

class NetworkStatus(_message.Message):
    __slots__ = ("transport", "transport_reason", "api_host", "agent_host", "proxy", "client_version", "client_version_source", "connections", "streams", "sdk_pid", "problem")
    TRANSPORT_FIELD_NUMBER: _ClassVar[int]
    TRANSPORT_REASON_FIELD_NUMBER: _ClassVar[int]
    API_HOST_FIELD_NUMBER: _ClassVar[int]
    AGENT_HOST_FIELD_NUMBER: _ClassVar[int]
    PROXY_FIELD_NUMBER: _ClassVar[int]
    CLIENT_VERSION_FIELD_NUMBER: _ClassVar[int]
    CLIENT_VERSION_SOURCE_FIELD_NUMBER: _ClassVar[int]
    CONNECTIONS_FIELD_NUMBER: _ClassVar[int]
    STREAMS_FIELD_NUMBER: _ClassVar[int]
    SDK_PID_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    transport: str
    transport_reason: str
    api_host: str
    agent_host: str
    proxy: str
    client_version: str
    client_version_source: str
    connections: int
    streams: int
    sdk_pid: int
    problem: Error
    def __init__(self, transport: _Optional[str] = ..., transport_reason: _Optional[str] = ..., api_host: _Optional[str] = ..., agent_host: _Optional[str] = ..., proxy: _Optional[str] = ..., client_version: _Optional[str] = ..., client_version_source: _Optional[str] = ..., connections: _Optional[int] = ..., streams: _Optional[int] = ..., sdk_pid: _Optional[int] = ..., problem: _Optional[_Union[Error, _Mapping]] = ...) -> None: ...

class SessionsStatus(_message.Message):
    __slots__ = ("in_memory", "active_turns", "parked_runs", "journal_bytes", "unsettled_runs", "recent_decisions", "unknown_fields")
    class UnknownFieldsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    IN_MEMORY_FIELD_NUMBER: _ClassVar[int]
    ACTIVE_TURNS_FIELD_NUMBER: _ClassVar[int]
    PARKED_RUNS_FIELD_NUMBER: _ClassVar[int]
    JOURNAL_BYTES_FIELD_NUMBER: _ClassVar[int]
    UNSETTLED_RUNS_FIELD_NUMBER: _ClassVar[int]
    RECENT_DECISIONS_FIELD_NUMBER: _ClassVar[int]
    UNKNOWN_FIELDS_FIELD_NUMBER: _ClassVar[int]
    in_memory: int
    active_turns: int
    parked_runs: int
    journal_bytes: float
    unsettled_runs: int
    recent_decisions: _containers.RepeatedCompositeFieldContainer[Decision]
    unknown_fields: _containers.ScalarMap[str, int]
    def __init__(self, in_memory: _Optional[int] = ..., active_turns: _Optional[int] = ..., parked_runs: _Optional[int] = ..., journal_bytes: _Optional[float] = ..., unsettled_runs: _Optional[int] = ..., recent_decisions: _Optional[_Iterable[_Union[Decision, _Mapping]]] = ..., unknown_fields: _Optional[_Mapping[str, int]] = ...) -> None: ...
