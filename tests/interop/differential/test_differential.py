"""Cursor's own client and `cursord run` play the same scenes. Each difference must stand in the docs' table."""

from collections import defaultdict

import pytest

from tests.interop.differential import players
from tests.interop.differential.scenes import scenes
from tests.interop.differential.table import TABLE, differences, judge, read_rows
from tests.support.interop import loopback_only


async def observe_all(client, folder):
    seen = defaultdict(dict)
    for name, scene in scenes().items():
        for part, tree in (await players.perform(client, name, scene, folder / name)).items():
            seen[part] |= tree
    return seen


@loopback_only
@pytest.mark.timeout(900)
async def test_cursord_differs_from_the_sdk_only_as_the_table_says(home):
    sdk = await observe_all(players.sdk, home.parent / "sdk")
    cursord = await observe_all(players.cursord, home.parent / "own")

    unexplained, unused = judge(differences(sdk, cursord), read_rows(TABLE.read_text()))

    problems = [f"Not in the table: {difference}" for difference in unexplained]
    problems += [f"No longer occurs: {pattern}" for pattern in unused]
    if problems:
        pytest.fail("\n".join([f"Remove each difference, or mend {TABLE.name}.", *problems]), pytrace=False)
