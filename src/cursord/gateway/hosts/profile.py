"""What a host's profile must say."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar, NamedTuple

from cursord.api.messages import Image, Listing, Todo, ToolResult
from cursord.gateway.host import Evidence, HostCall, HostResult
from cursord.gateway.hosts.catalogue import Catalogue, Declined, Doing, unrecognised


class Page(NamedTuple):
    """Lines of a file, bare."""

    text: str = ""
    following: int = 0  # The line to read on from. Zero at the end of the file.
    total: int = 0  # Zero if the host did not say.
    lossy: bool = False  # Part of a line is missing.
    images: Sequence[Image] = ()
    fits: int = 0  # If fewer lines should be asked for next time, how many.


class Search(NamedTuple):
    pattern: str
    path: str
    glob: str = ""
    before: int = 0
    after: int = 0
    limit: int = 0


class Profile(ABC):
    name: ClassVar[str]
    forms: ClassVar[dict[str, tuple[str, ...]]]
    """For each method below, the host's tool and the arguments that the method gives it."""
    unfaithful: ClassVar[dict[str, str]] = {}
    """The built-in tools that this host's cannot truthfully stand in for, each with the tool to call instead."""
    passing_remark: ClassVar[re.Pattern[str] | None] = None
    """A part of a user message that is not the same when the message comes back."""
    hears_comments = True
    hides_line_endings = True
    """Whether its read shows CRLF as LF."""
    counts_empty_last_line = True
    """Whether a file's final line feed makes it one line longer."""

    def __init__(self, evidence: Evidence) -> None:
        self.tools = Catalogue(evidence.tools)
        self.cwd = self.workspace(evidence) or evidence.headers.get("x-cwd", "")
        self.mode = "agent"
        self.plan_file = ""

    def can(self, method: str) -> bool:
        return method in self.forms and self.tools.has(*self.forms[method])

    @abstractmethod
    def workspace(self, evidence: Evidence) -> str: ...

    @abstractmethod
    def page(self, path: str, first: int, count: int) -> Doing[Page]: ...

    @abstractmethod
    def write(self, path: str, content: str) -> Doing[None]: ...

    @abstractmethod
    def edit(self, path: str, old: str, new: str) -> Doing[None]: ...

    @abstractmethod
    def shell(self, command: str, cwd: str, timeout_ms: int, description: str) -> Doing[ToolResult]: ...

    @abstractmethod
    def grep(self, search: Search) -> Doing[Listing]:
        """Lines, under absolute paths."""

    @abstractmethod
    def glob(self, pattern: str, path: str) -> Doing[Listing]: ...

    @abstractmethod
    def ls(self, path: str) -> Doing[Listing]: ...

    def grep_file(self, pattern: str, path: str) -> Doing[Listing]:
        return self.grep(Search(pattern, path))

    def todos(self, todos: Sequence[Todo]) -> HostCall | None:
        return None


def expect(result: HostResult, success: str) -> None:
    if not re.match(success, result.text):
        raise unrecognised(result)


def check_found(result: HostResult, absence: str) -> None:
    if re.match(absence, result.text):
        raise Declined(result.text, "NOT_FOUND")


def last_capture(pattern: str, texts: Iterable[str]) -> str:
    found: list[str] = [capture for text in texts for capture in re.findall(pattern, text)]
    return found[-1] if found else ""


def split_remark(text: str, remark: str) -> tuple[str, re.Match[str] | None]:
    """Takes off a last paragraph, if it is the host's `remark`."""
    body, _, last = text.rpartition("\n\n")
    match = re.fullmatch(remark, last)
    return body if match else text, match


def listing_of(paths: Iterable[str], *, truncated: bool) -> Listing:
    return {"entries": [{"path": path} for path in paths], "truncated": truncated}


def no_context() -> Declined:
    return Declined("This host's search cannot show that many lines around a match. Ask for none, and read the file.")
