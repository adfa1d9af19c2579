"""Rows, and the Markdown tables made of them."""

import re
from typing import NamedTuple

MIB = 1 << 20


class Target(NamedTuple):
    what: str
    ours: str
    other: str
    target: str
    result: str
    server: str

    title = "targets"
    headings = ("What", "cursord", "Compared with", "Target", "Result", "Server's CPU")


class Turns(NamedTuple):
    interface: str
    first: str
    short: str
    answer: str
    prompt: str
    tool: str

    title = "interfaces"
    headings = (
        "Interface",
        "First token",
        "Short turn",
        "Answer of 0.1, 1 MB",
        "Prompt of 0.1, 1 MB",
        "Tool round trip",
    )


class Growth(NamedTuple):
    what: str
    sizes: str
    times: str
    growth: str
    others: str

    title = "growth"
    headings = ("What", "Sizes", "Times", "Growth", "Worst delay to another client")


def ms(seconds):
    value = seconds * 1000
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f} ms"


def mib(size):
    return f"{size / MIB:,.1f} MiB"


def kib(size):
    return f"{size / 1024:,.1f} KiB"


def verdict(met):
    return "met" if met else "**missed**"


def line(cells):
    return f"| {' | '.join(cells)} |"


def tables(rows):
    """Each table's text, by its title."""
    found = {}
    for row in rows:
        found.setdefault(row.title, [line(row.headings), "|---" * len(row) + "|"]).append(line(row))
    return {title: "\n".join(lines) for title, lines in found.items()}


def rewrite(page, blocks):
    """Replaces what stands between each `<!-- TITLE -->` and the next `<!-- end -->`."""
    text = page.read_text()
    for title, block in blocks.items():
        text = re.sub(rf"(?s)(<!-- {title} -->\n).*?(<!-- end -->)", lambda m, new=block: f"{m[1]}{new}\n{m[2]}", text)
    page.write_text(text)
