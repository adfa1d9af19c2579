"""Plain Python functions as tools."""

from __future__ import annotations

import base64
import inspect
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import msgspec

from cursord.api.attachments import image_type
from cursord.api.charsets import text_of
from cursord.api.errors import Code
from cursord.api.messages import Tool, ToolResult
from cursord.client.errors import RequestError
from cursord.client.jobs import Job


class Functions:
    """Offers Python functions as tools: the model sees each one's name, docstring and signature.

    Raises RequestError for a function that cannot be a tool, and for a call whose arguments do not fit.
    """

    def __init__(self, functions: Iterable[Callable[..., object]]) -> None:
        self.definitions: list[Tool] = []
        self._functions: dict[str, tuple[Callable[..., object], type[msgspec.Struct]]] = {}
        for function in functions:
            name = getattr(function, "__name__", "")
            try:
                if not name.isidentifier() or name in self._functions:
                    raise TypeError("each tool needs a name of its own")
                arguments = _arguments(function)
                schema = _schema(arguments)
            except (TypeError, NameError) as error:
                raise RequestError(Code.INVALID_ARGUMENT, f"{function!r} cannot be a tool: {error}.") from error
            self._functions[name] = function, arguments
            self.definitions.append(
                {"name": name, "description": inspect.getdoc(function) or "", "inputSchema": schema}
            )

    def bind(self, job: Job) -> partial[Any]:
        """The call, ready to make, with its arguments checked and converted to their annotated types."""
        name = job.call["name"]
        if name not in self._functions:
            raise RequestError(Code.NOT_FOUND, f"This client has no tool named {name}.")
        function, arguments = self._functions[name]
        try:  # Not strict, because Cursor carries every number as a float.
            given = msgspec.convert(job.call.get("arguments", {}), arguments, strict=False)
        except msgspec.ValidationError as error:
            raise RequestError(Code.INVALID_ARGUMENT, f"The arguments do not fit {name}: {error}.") from None
        return partial(function, **msgspec.structs.asdict(given))

    def perform(self, job: Job) -> ToolResult:
        value = self.bind(job)()
        if inspect.iscoroutine(value):  # An async function behind a plain decorator.
            value.close()
            raise _needs_async(job.call["name"])
        return as_result(value)

    def refuse_async(self) -> None:
        for name, (function, _) in self._functions.items():
            if inspect.iscoroutinefunction(function):
                raise _needs_async(name)


def as_result(value: object) -> ToolResult:
    """The function has done its work, so no value that it returns is a failure."""
    if isinstance(value, Iterator):
        value = list(value)
    if isinstance(value, str):
        return {"text": value}
    if isinstance(value, bytes) and image_type(value):
        return {"images": [{"data": base64.b64encode(value).decode()}]}
    if isinstance(value, bytes) and "\0" not in (text := text_of(value)):
        return {"text": text}
    try:
        return {"text": msgspec.json.encode(value, enc_hook=str).decode()}
    except (TypeError, ValueError, OverflowError, RecursionError):
        return {"text": repr(value)}


def _needs_async(name: str) -> RequestError:
    return RequestError(Code.INVALID_ARGUMENT, f"The tool {name} is an async function. Use AsyncClient.")


def _arguments(function: Callable[..., object]) -> type[msgspec.Struct]:
    fields: list[tuple[str, Any, Any]] = []
    for name, parameter in inspect.signature(function, eval_str=True).parameters.items():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise TypeError(f"its parameter {name!r} cannot be given by name")
        annotation = Any if parameter.annotation is parameter.empty else parameter.annotation
        fields.append(
            (name, annotation, msgspec.NODEFAULT if parameter.default is parameter.empty else parameter.default)
        )
    return msgspec.defstruct(f"{function.__name__}_arguments", fields, kw_only=True, forbid_unknown_fields=True)


def _schema(arguments: type[msgspec.Struct]) -> dict[str, Any]:
    _, definitions = msgspec.json.schema_components([arguments])
    schema: dict[str, Any] = definitions.pop(arguments.__name__)
    del schema["title"]
    return {**schema, "$defs": definitions} if definitions else schema
