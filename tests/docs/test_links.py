"""Every relative link of the manual leads to a file, and to a heading in it if the link names one."""

import re
from collections import Counter
from functools import cache
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def links(page):
    for token in tokens(page):
        for child in token.children or []:
            if target := child.attrs.get("href") or child.attrs.get("src"):
                yield target


@cache
def anchors(page):
    """The ids that GitHub gives the page's headings. It numbers a heading that comes again."""
    slugs = Counter()
    for opening, inline in pairwise(tokens(page)):
        if opening.type == "heading_open":
            title = "".join(child.content for child in inline.children)
            slugs[re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")] += 1
    return {f"{slug}-{n}" if n else slug for slug, count in slugs.items() for n in range(count)}


def broken_links(page):
    for link in links(page):
        url = urlsplit(link)
        if url.scheme:
            continue
        target = (page.parent / unquote(url.path)).resolve() if url.path else page
        if not target.exists() or (url.fragment and unquote(url.fragment) not in anchors(target)):
            yield link


def test_every_link_of_the_manual_resolves():
    pages = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md", *ROOT.glob("docs/**/*.md")]
    broken = [f"{page.relative_to(ROOT)}: {link}" for page in pages for link in broken_links(page)]
    assert not broken, "\n".join(broken)


def test_a_missing_file_picture_or_heading_is_found(tmp_path):
    (tmp_path / "other.md").write_text("# The `[http]` section\n# Again\n# Again\n```sh\n# comment\n```\n")
    page = tmp_path / "page.md"
    page.write_text(
        "# Here\n"
        "[a](#here) [b](other.md#the-http-section) [c](other.md#again-1) [d](https://example.com/x) `[e](code.md)`\n\n"
        "| [f](gone.md) | ![g](gone.svg) |\n|---|---|\n| [h](#there) | [i](other.md#comment) |\n"
    )
    assert list(broken_links(page)) == ["gone.md", "gone.svg", "#there", "other.md#comment"]
