"""The mutation run is too long for the default tests, so these keep its table in step with the source and the docs."""

import re

import pytest

from tests.mutations.table import ROOT, TABLE, Mutation, Stale


def test_every_mutation_fits_the_source():
    stale = []
    for row, mutations in TABLE.items():
        for mutation in mutations:
            try:
                mutation.mutated_source(ROOT)
            except Stale as reason:
                stale.append(f"{row}, {mutation.fix}: {reason}")
    assert not stale, "\n".join(["Mend these entries of tests/mutations/table.toml:", *stale])


def test_every_documented_fault_has_a_mutation():
    documented = re.findall(r"^\| (F\d+) ", (ROOT / "docs/internals/faults.md").read_text(), re.MULTILINE)
    assert [row.upper() for row in TABLE] == documented


@pytest.mark.parametrize(
    ("file", "old", "new", "reason"),
    [
        ("moved.py", "first", "other", "occurs 0 times"),
        ("module.py", "third", "other", "occurs 0 times"),
        ("module.py", "True", "False", "occurs 2 times"),
        ("module.py", "first", "if", "does not compile"),
    ],
)
def test_a_mutation_that_does_not_fit_is_stale(tmp_path, file, old, new, reason):
    package = tmp_path / "src/cursord"
    package.mkdir(parents=True)
    (package / "module.py").write_text("first = True\nsecond = True\n")
    with pytest.raises(Stale, match=reason):
        Mutation("A fix", file, old, new).mutated_source(tmp_path)
