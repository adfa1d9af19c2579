from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class PiBashExecArgs(_message.Message):
    __slots__ = ("command", "timeout")
    COMMAND_FIELD_NUMBER: _ClassVar[int]
    TIMEOUT_FIELD_NUMBER: _ClassVar[int]
    command: str
    timeout: float
    def __init__(self, command: _Optional[str] = ..., timeout: _Optional[float] = ...) -> None: ...

class PiBashExecError(_message.Message):
    __slots__ = ("error", "truncation", "full_output_path")
    ERROR_FIELD_NUMBER: _ClassVar[int]
    TRUNCATION_FIELD_NUMBER: _ClassVar[int]
    FULL_OUTPUT_PATH_FIELD_NUMBER: _ClassVar[int]
    error: str
    truncation: PiTruncation
    full_output_path: str
    def __init__(self, error: _Optional[str] = ..., truncation: _Optional[_Union[PiTruncation, _Mapping]] = ..., full_output_path: _Optional[str] = ...) -> None: ...

class PiBashExecResult(_message.Message):
    __slots__ = ("success", "error")
    SUCCESS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    success: PiBashExecSuccess
    error: PiBashExecError
    def __init__(self, success: _Optional[_Union[PiBashExecSuccess, _Mapping]] = ..., error: _Optional[_Union[PiBashExecError, _Mapping]] = ...) -> None: ...

class PiBashExecSuccess(_message.Message):
    __slots__ = ("output", "truncation", "full_output_path")
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    TRUNCATION_FIELD_NUMBER: _ClassVar[int]
    FULL_OUTPUT_PATH_FIELD_NUMBER: _ClassVar[int]
    output: str
    truncation: PiTruncation
    full_output_path: str
    def __init__(self, output: _Optional[str] = ..., truncation: _Optional[_Union[PiTruncation, _Mapping]] = ..., full_output_path: _Optional[str] = ...) -> None: ...

class PiEditExecArgs(_message.Message):
    __slots__ = ("path", "edits")
    PATH_FIELD_NUMBER: _ClassVar[int]
    EDITS_FIELD_NUMBER: _ClassVar[int]
    path: str
    edits: _containers.RepeatedCompositeFieldContainer[PiEditReplacement]
    def __init__(self, path: _Optional[str] = ..., edits: _Optional[_Iterable[_Union[PiEditReplacement, _Mapping]]] = ...) -> None: ...

class PiEditExecError(_message.Message):
    __slots__ = ("error",)
    ERROR_FIELD_NUMBER: _ClassVar[int]
    error: str
    def __init__(self, error: _Optional[str] = ...) -> None: ...

class PiEditExecRejected(_message.Message):
    __slots__ = ("reason",)
    REASON_FIELD_NUMBER: _ClassVar[int]
    reason: str
    def __init__(self, reason: _Optional[str] = ...) -> None: ...

class PiEditExecResult(_message.Message):
    __slots__ = ("success", "error", "rejected")
    SUCCESS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    REJECTED_FIELD_NUMBER: _ClassVar[int]
    success: PiEditExecSuccess
    error: PiEditExecError
    rejected: PiEditExecRejected
    def __init__(self, success: _Optional[_Union[PiEditExecSuccess, _Mapping]] = ..., error: _Optional[_Union[PiEditExecError, _Mapping]] = ..., rejected: _Optional[_Union[PiEditExecRejected, _Mapping]] = ...) -> None: ...

class PiEditExecSuccess(_message.Message):
    __slots__ = ("output", "diff", "patch", "first_changed_line")
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    DIFF_FIELD_NUMBER: _ClassVar[int]
    PATCH_FIELD_NUMBER: _ClassVar[int]
    FIRST_CHANGED_LINE_FIELD_NUMBER: _ClassVar[int]
    output: str
    diff: str
    patch: str
    first_changed_line: int
    def __init__(self, output: _Optional[str] = ..., diff: _Optional[str] = ..., patch: _Optional[str] = ..., first_changed_line: _Optional[int] = ...) -> None: ...

class PiEditReplacement(_message.Message):
    __slots__ = ("old_text", "new_text")
    OLD_TEXT_FIELD_NUMBER: _ClassVar[int]
    NEW_TEXT_FIELD_NUMBER: _ClassVar[int]
    old_text: str
    new_text: str
    def __init__(self, old_text: _Optional[str] = ..., new_text: _Optional[str] = ...) -> None: ...

class PiFindExecArgs(_message.Message):
    __slots__ = ("pattern", "path", "limit")
    PATTERN_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    pattern: str
    path: str
    limit: int
    def __init__(self, pattern: _Optional[str] = ..., path: _Optional[str] = ..., limit: _Optional[int] = ...) -> None: ...

class PiFindExecError(_message.Message):
    __slots__ = ("error",)
    ERROR_FIELD_NUMBER: _ClassVar[int]
    error: str
    def __init__(self, error: _Optional[str] = ...) -> None: ...

class PiFindExecResult(_message.Message):
    __slots__ = ("success", "error")
    SUCCESS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    success: PiFindExecSuccess
    error: PiFindExecError
    def __init__(self, success: _Optional[_Union[PiFindExecSuccess, _Mapping]] = ..., error: _Optional[_Union[PiFindExecError, _Mapping]] = ...) -> None: ...

class PiFindExecSuccess(_message.Message):
    __slots__ = ("output", "truncation", "result_limit_reached")
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    TRUNCATION_FIELD_NUMBER: _ClassVar[int]
    RESULT_LIMIT_REACHED_FIELD_NUMBER: _ClassVar[int]
    output: str
    truncation: PiTruncation
    result_limit_reached: int
    def __init__(self, output: _Optional[str] = ..., truncation: _Optional[_Union[PiTruncation, _Mapping]] = ..., result_limit_reached: _Optional[int] = ...) -> None: ...

class PiGrepExecArgs(_message.Message):
    __slots__ = ("pattern", "path", "glob", "ignore_case", "literal", "context", "limit")
    PATTERN_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    GLOB_FIELD_NUMBER: _ClassVar[int]
    IGNORE_CASE_FIELD_NUMBER: _ClassVar[int]
    LITERAL_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    pattern: str
    path: str
    glob: str
    ignore_case: bool
    literal: bool
    context: int
    limit: int
    def __init__(self, pattern: _Optional[str] = ..., path: _Optional[str] = ..., glob: _Optional[str] = ..., ignore_case: _Optional[bool] = ..., literal: _Optional[bool] = ..., context: _Optional[int] = ..., limit: _Optional[int] = ...) -> None: ...

class PiGrepExecError(_message.Message):
    __slots__ = ("error",)
    ERROR_FIELD_NUMBER: _ClassVar[int]
    error: str
    def __init__(self, error: _Optional[str] = ...) -> None: ...

class PiGrepExecResult(_message.Message):
    __slots__ = ("success", "error")
    SUCCESS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    success: PiGrepExecSuccess
    error: PiGrepExecError
    def __init__(self, success: _Optional[_Union[PiGrepExecSuccess, _Mapping]] = ..., error: _Optional[_Union[PiGrepExecError, _Mapping]] = ...) -> None: ...

class PiGrepExecSuccess(_message.Message):
    __slots__ = ("output", "truncation", "match_limit_reached", "lines_truncated")
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    TRUNCATION_FIELD_NUMBER: _ClassVar[int]
    MATCH_LIMIT_REACHED_FIELD_NUMBER: _ClassVar[int]
    LINES_TRUNCATED_FIELD_NUMBER: _ClassVar[int]
    output: str
    truncation: PiTruncation
    match_limit_reached: int
    lines_truncated: bool
    def __init__(self, output: _Optional[str] = ..., truncation: _Optional[_Union[PiTruncation, _Mapping]] = ..., match_limit_reached: _Optional[int] = ..., lines_truncated: _Optional[bool] = ...) -> None: ...

class PiLsExecArgs(_message.Message):
    __slots__ = ("path", "limit")
    PATH_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    path: str
    limit: int
    def __init__(self, path: _Optional[str] = ..., limit: _Optional[int] = ...) -> None: ...

class PiLsExecError(_message.Message):
    __slots__ = ("error",)
    ERROR_FIELD_NUMBER: _ClassVar[int]
    error: str
    def __init__(self, error: _Optional[str] = ...) -> None: ...

class PiLsExecResult(_message.Message):
    __slots__ = ("success", "error")
    SUCCESS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    success: PiLsExecSuccess
    error: PiLsExecError
    def __init__(self, success: _Optional[_Union[PiLsExecSuccess, _Mapping]] = ..., error: _Optional[_Union[PiLsExecError, _Mapping]] = ...) -> None: ...

class PiLsExecSuccess(_message.Message):
    __slots__ = ("output", "truncation", "entry_limit_reached")
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    TRUNCATION_FIELD_NUMBER: _ClassVar[int]
    ENTRY_LIMIT_REACHED_FIELD_NUMBER: _ClassVar[int]
    output: str
    truncation: PiTruncation
    entry_limit_reached: int
    def __init__(self, output: _Optional[str] = ..., truncation: _Optional[_Union[PiTruncation, _Mapping]] = ..., entry_limit_reached: _Optional[int] = ...) -> None: ...

class PiReadExecArgs(_message.Message):
    __slots__ = ("path", "offset", "limit")
    PATH_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    path: str
    offset: int
    limit: int
    def __init__(self, path: _Optional[str] = ..., offset: _Optional[int] = ..., limit: _Optional[int] = ...) -> None: ...

class PiReadExecError(_message.Message):
    __slots__ = ("error",)
    ERROR_FIELD_NUMBER: _ClassVar[int]
    error: str
    def __init__(self, error: _Optional[str] = ...) -> None: ...

class PiReadExecResult(_message.Message):
    __slots__ = ("success", "error")
    SUCCESS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    success: PiReadExecSuccess
    error: PiReadExecError
    def __init__(self, success: _Optional[_Union[PiReadExecSuccess, _Mapping]] = ..., error: _Optional[_Union[PiReadExecError, _Mapping]] = ...) -> None: ...

class PiReadExecSuccess(_message.Message):
    __slots__ = ("output", "truncation")
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    TRUNCATION_FIELD_NUMBER: _ClassVar[int]
    output: str
    truncation: PiTruncation
    def __init__(self, output: _Optional[str] = ..., truncation: _Optional[_Union[PiTruncation, _Mapping]] = ...) -> None: ...

class PiTruncation(_message.Message):
    __slots__ = ("truncated", "truncated_by", "total_lines", "output_lines", "output_bytes", "max_lines", "max_bytes", "first_line_exceeds_limit", "last_line_partial")
    TRUNCATED_FIELD_NUMBER: _ClassVar[int]
    TRUNCATED_BY_FIELD_NUMBER: _ClassVar[int]
    TOTAL_LINES_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_LINES_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_BYTES_FIELD_NUMBER: _ClassVar[int]
    MAX_LINES_FIELD_NUMBER: _ClassVar[int]
    MAX_BYTES_FIELD_NUMBER: _ClassVar[int]
    FIRST_LINE_EXCEEDS_LIMIT_FIELD_NUMBER: _ClassVar[int]
    LAST_LINE_PARTIAL_FIELD_NUMBER: _ClassVar[int]
    truncated: bool
    truncated_by: str
    total_lines: int
    output_lines: int
    output_bytes: int
    max_lines: int
    max_bytes: int
    first_line_exceeds_limit: bool
    last_line_partial: bool
    def __init__(self, truncated: _Optional[bool] = ..., truncated_by: _Optional[str] = ..., total_lines: _Optional[int] = ..., output_lines: _Optional[int] = ..., output_bytes: _Optional[int] = ..., max_lines: _Optional[int] = ..., max_bytes: _Optional[int] = ..., first_line_exceeds_limit: _Optional[bool] = ..., last_line_partial: _Optional[bool] = ...) -> None: ...

class PiWriteExecArgs(_message.Message):
    __slots__ = ("path", "content")
    PATH_FIELD_NUMBER: _ClassVar[int]
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    path: str
    content: str
    def __init__(self, path: _Optional[str] = ..., content: _Optional[str] = ...) -> None: ...

class PiWriteExecError(_message.Message):
    __slots__ = ("error",)
    ERROR_FIELD_NUMBER: _ClassVar[int]
    error: str
    def __init__(self, error: _Optional[str] = ...) -> None: ...

class PiWriteExecRejected(_message.Message):
    __slots__ = ("reason",)
    REASON_FIELD_NUMBER: _ClassVar[int]
    reason: str
    def __init__(self, reason: _Optional[str] = ...) -> None: ...

class PiWriteExecResult(_message.Message):
    __slots__ = ("success", "error", "rejected")
    SUCCESS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    REJECTED_FIELD_NUMBER: _ClassVar[int]
    success: PiWriteExecSuccess
    error: PiWriteExecError
    rejected: PiWriteExecRejected
    def __init__(self, success: _Optional[_Union[PiWriteExecSuccess, _Mapping]] = ..., error: _Optional[_Union[PiWriteExecError, _Mapping]] = ..., rejected: _Optional[_Union[PiWriteExecRejected, _Mapping]] = ...) -> None: ...

class PiWriteExecSuccess(_message.Message):
    __slots__ = ("output",)
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    output: str
    def __init__(self, output: _Optional[str] = ...) -> None: ...
