"""Finding files and lines."""

from cursord.api.messages import Entry, Listing
from cursord.channels.tools import terminals
from cursord.channels.tools.context import ToolContext
from cursord.channels.tools.requests import Effects, given, note_output, use


def search(context: ToolContext, tool: str, **arguments: object) -> Effects[Listing]:
    if (listing := (yield from terminals.search(context, tool, given(**arguments)))) is not None:
        return listing
    result = yield from use(context, tool, given(**arguments))
    listing = result.get("listing", {})
    yield from note_output("\n".join(entry["text"] for entry in listing.get("entries", []) if "text" in entry))
    return listing


def describe(listing: Listing) -> str:
    lines = [_line(entry) for entry in listing.get("entries", [])] or ["(nothing found)"]
    return "\n".join([*lines, "(there are more)"] if listing.get("truncated") else lines)


def _line(entry: Entry) -> str:
    mark = "-" if entry.get("context") else ":"
    return mark.join(str(entry.get(part)) for part in ("path", "line", "count", "text") if entry.get(part))
