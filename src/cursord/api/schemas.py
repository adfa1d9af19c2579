"""Holding a value to a client's JSON Schema. A reference is looked up inside the schema, and never fetched."""

import contextlib
import re
from collections.abc import Iterator, Mapping
from typing import Any

import jsonschema
import msgspec
import referencing.exceptions
import referencing.jsonschema
import regex

from cursord.api.answer_checks import UnmetRequirement
from cursord.api.errors import Code, CursordError
from cursord.api.structure import excess

FENCED = re.compile(r"```(?i:json)?(.*)```", re.DOTALL)
PATTERN_SECONDS = 1
LONGEST_QUOTE = 300  # The validator's messages quote the whole of a value.


def check(schema: Mapping[str, Any]) -> None:
    with _plain_errors():
        _draft(schema).check_schema(schema, format_checker=None)
        root = referencing.Resource.from_contents(schema, default_specification=referencing.jsonschema.DRAFT202012)
        _check_references(root, referencing.Registry[Any]().resolver_with_root(root))


def conforming(text: str, schema: Mapping[str, Any]) -> str:
    """The JSON text in an answer, without any code fence. Raises UnmetRequirement."""
    problem = "is not JSON"
    fenced = FENCED.search(text)
    for candidate in (text, fenced[1]) if fenced else (text,):
        if fault := excess(candidate.encode()):
            raise UnmetRequirement(fault)
        try:
            value = msgspec.json.decode(candidate)
        except msgspec.DecodeError as error:
            problem = f"is not JSON ({error})"
            continue
        if mismatch := _mismatch(value, schema):
            raise UnmetRequirement(f"does not match the schema {mismatch}")
        return candidate.strip()
    raise UnmetRequirement(problem)


def _mismatch(value: Any, schema: Mapping[str, Any]) -> str:
    """Where and how the value breaks the schema. Empty if it does not."""
    draft = jsonschema.validators.extend(_draft(schema), {"pattern": _pattern})  # type: ignore[no-untyped-call]
    # A reference to a root that names its draft would bring back that draft's own `pattern`.
    unnamed = {key: each for key, each in schema.items() if key != "$schema"}
    with _plain_errors():
        error = jsonschema.exceptions.best_match(draft(unnamed, registry=referencing.Registry()).iter_errors(value))
    return f"at {_quote(error.json_path)}: {_quote(error.message)}" if error else ""


def _draft(schema: Mapping[str, Any]) -> Any:
    return jsonschema.validators.validator_for(schema, default=jsonschema.Draft202012Validator)


def _check_references(resource: referencing.Resource[Any], resolver: Any) -> None:
    for keyword in ("$ref", "$dynamicRef"):
        if isinstance(resource.contents, dict) and keyword in resource.contents:
            resolver.lookup(resource.contents[keyword])
    for inner in resource.subresources():
        _check_references(inner, resolver.in_subresource(inner))


def _pattern(validator: Any, pattern: str, value: Any, schema: Any) -> Iterator[jsonschema.ValidationError]:
    r"""`re` lacks JavaScript's \p{L}, and would stop the whole daemon for as long as a pattern backtracks."""
    if isinstance(value, str) and not regex.search(pattern, value, concurrent=True, timeout=PATTERN_SECONDS):
        yield jsonschema.ValidationError(f"{value!r} does not match {pattern!r}")


@contextlib.contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except jsonschema.SchemaError as error:
        problem = f"is not valid at {_quote(error.json_path)}: {_quote(error.message)}"
    except referencing.exceptions.Unresolvable as error:
        problem = f"refers to {_quote(error.ref)!r}, which is not part of it. cursord fetches nothing"
    except (regex.error, re.error) as error:
        problem = f"has a pattern that is not a regular expression: {error}"
    except TimeoutError:
        problem = "has a pattern that takes too long to match"
    except RecursionError:
        problem = "refers to itself without end"
    except (AttributeError, TypeError, ValueError):  # As when a reference leads to something that is no schema.
        problem = "has a reference or a value that is not valid"
    else:
        return
    raise CursordError(Code.INVALID_ARGUMENT, f"The schema for the answer {problem}. Correct the schema.")


def _quote(text: str) -> str:
    half = LONGEST_QUOTE // 2
    return " ".join((text if len(text) <= LONGEST_QUOTE else f"{text[:half]} ... {text[-half:]}").split())
