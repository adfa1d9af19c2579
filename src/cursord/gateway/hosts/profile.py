"""What a host's profile must say."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar, NamedTuple

from cursord.api.messages import Image, Listing, Todo, ToolResult
from cursord.gateway.host import ClientHints, HostCall, HostCalls, HostResult
from cursord.gateway.hosts.host_tools import Declined, HostTools, unrecognised

VERSION = re.compile(r"[^/\s]+/(?:[a-z]+/)?(\d{1,9})(?:\.(\d{1,9}))?")  # The release channel may come before it.


class Page(NamedTuple):
    """Some lines of a file, without the host's line numbers and footers."""

    text: str = ""
    following: int = 0  # The line to read on from. Zero at the end of the file.
    total: int = 0  # Zero if the host did not say.
    lossy: bool = False  # Part of a line is missing.
    images: Sequence[Image] = ()
    fits: int = 0  # If fewer lines should be asked for next time, how many.


class Search(NamedTuple):
    """The arguments of a search for lines."""

    pattern: str
    path: str
    glob: str = ""
    before: int = 0
    after: int = 0
    limit: int = 0


class Profile(ABC):
    """How one host spells its calls and results. A method raises Declined with the reason for the model."""

    name: ClassVar[str]
    newest_version: ClassVar[tuple[int, ...]]
    """The major version whose results were measured. Where that is 0, the minor one too."""
    signatures: ClassVar[dict[str, tuple[str, ...]]]
    """For each method below, the host's tool and the arguments that the method gives it."""
    unfaithful: ClassVar[dict[str, str]] = {}
    """The built-in tools that this host's cannot truthfully stand in for, each with the tool to call instead."""
    temporary_reminder: ClassVar[re.Pattern[str] | None] = None
    """A part of a user message that is not the same when the message comes back."""
    chat_header = ""
    """The header with its id for a chat, where the usual ones do not tell a subagent from its parent."""
    subagent_tool = "task"
    comments_keep_alive = True
    joins_user_messages = False
    """Whether it sends its reminders as user messages of their own."""
    drops_byte_order_mark = False
    """Whether its edit does."""
    hides_line_endings = True
    """Whether its read shows CRLF as LF."""
    counts_empty_last_line = True
    """Whether a file's final line feed makes it one line longer."""

    def __init__(self, hints: ClientHints) -> None:
        self.tools = HostTools(hints.tools)
        self.cwd = self.workspace(hints) or hints.header_cwd
        self.mode = "agent"
        self.plan_file = ""
        self.is_side_request = False
        self.is_subagent = "x-parent-session-id" in hints.headers
        self.has_parents_id = False

    @classmethod
    def knows(cls, headers: Mapping[str, str]) -> bool:
        """A later version may keep a tool's schema and change what its results mean."""
        found = VERSION.match(headers.get("user-agent", ""))
        version = tuple(map(int, found.groups("0"))) if found else ()
        return bool(version) and version[: len(cls.newest_version)] <= cls.newest_version

    def can(self, method: str) -> bool:
        return method in self.signatures and self.tools.has(*self.signatures[method])

    @abstractmethod
    def workspace(self, hints: ClientHints) -> str: ...

    @abstractmethod
    def page(self, path: str, first: int, count: int) -> HostCalls[Page]: ...

    @abstractmethod
    def write(self, path: str, content: str) -> HostCalls[None]: ...

    @abstractmethod
    def edit(self, path: str, old: str, new: str) -> HostCalls[None]: ...

    @abstractmethod
    def shell(self, command: str, cwd: str, timeout_ms: int, description: str) -> HostCalls[ToolResult]: ...

    @abstractmethod
    def grep(self, search: Search) -> HostCalls[Listing]:
        """The matching lines, with absolute paths."""

    @abstractmethod
    def glob(self, pattern: str, path: str) -> HostCalls[Listing]: ...

    @abstractmethod
    def ls(self, path: str) -> HostCalls[Listing]: ...

    def grep_file(self, pattern: str, path: str) -> HostCalls[Listing]:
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


def split_footer(text: str, footer: str) -> tuple[str, re.Match[str] | None]:
    """Takes off a last paragraph, if it is the host's own `footer`."""
    body, _, last = text.rpartition("\n\n")
    match = re.fullmatch(footer, last)
    return body if match else text, match


def listing_of(paths: Iterable[str], *, truncated: bool) -> Listing:
    return {"entries": [{"path": path} for path in paths], "truncated": truncated}


def folder_not_file() -> Declined:
    return Declined("That is a folder. List it instead.", "INVALID_FILE")


def no_context() -> Declined:
    return Declined("This host's search cannot show that many lines around a match. Ask for none, and read the file.")
