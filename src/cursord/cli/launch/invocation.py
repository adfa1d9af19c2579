"""What the user asked to launch, what is then run, and reading the host's own arguments on the way."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from cursord.api.arguments import options_end
from cursord.api.picker import PickerModel
from cursord.cli.setup.hosts import EndpointInfo


@dataclass(frozen=True)
class LaunchRequest:
    program: str
    arguments: list[str]
    endpoint: EndpointInfo
    model: PickerModel
    is_default_model: bool
    session_header: str
    """Empty unless a session is carried in."""


@dataclass(frozen=True)
class Invocation:
    arguments: list[str]
    variables: dict[str, str] = field(default_factory=dict)
    tick: Callable[[], None] = lambda: None
    """Called several times a second while the host runs."""
    farewell: str = ""
    """Shown at a terminal once the host has ended well."""


def has_option(arguments: Sequence[str], *names: str) -> bool:
    return any(each.partition("=")[0] in names for each in arguments[: options_end(arguments)])


def take_option(arguments: Sequence[str], name: str) -> tuple[str | None, list[str]]:
    """The option's last value, and the arguments without it. A missing value is an empty one."""
    end = options_end(arguments)
    value = None
    others = []
    words = iter(arguments[:end])
    for word in words:
        if word == name:
            value = next(words, "")
        elif word.startswith(f"{name}="):
            value = word.partition("=")[2]
        else:
            others.append(word)
    return value, [*others, *arguments[end:]]
