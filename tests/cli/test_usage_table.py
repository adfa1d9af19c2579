"""How `cursord usage` lays out a report."""

import pytest

from cursord.cli.account import usage_sections

TOKENS = {"inputTokens": 5, "outputTokens": 7}


def shown(*totals):
    breakdowns = {key: list(totals) for key in ("byDay", "byModel", "byHost", "bySession")}
    return "\n".join(usage_sections({"pricesAsOf": "2026-10", **breakdowns}, 30))


def test_names_that_differ_only_at_the_end_are_shown_whole():
    names = [f"move-the-settings-of-the-billing-service-to-{form}" for form in ("toml", "yaml")]
    text = shown(*({"key": name, "runs": 1} for name in names))

    assert [name for name in names if name not in text] == []


@pytest.mark.parametrize(
    ("figures", "marked"),
    [
        ({"unknownRuns": 2}, False),
        ({"unpricedRuns": 2, **TOKENS}, False),
        ({"estimatedDollars": 1, **TOKENS}, False),
        ({"unknownRuns": 1, **TOKENS}, True),
        ({"unpricedRuns": 1, "estimatedDollars": 1, **TOKENS}, True),
    ],
)
def test_the_plus_is_explained_only_if_a_figure_has_one(figures, marked):
    assert ("+ means at least" in shown({"key": "c++", "runs": 2, **figures})) == marked
