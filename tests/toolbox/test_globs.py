"""What a glob matches, and that none can take for ever: a repository's own are used before it is trusted."""

import itertools
import re
import subprocess
import sys

import pytest

from cursord.toolbox.globs import glob_regex

MEANINGS = {"*a": "[^/]*a", "**a": ".*a", "*[^a]": "[^/]*[^a]", "/": "/", "b**/": "b(?:.*/)?", "/**/": "/(?:.*/)?"}


def test_a_glob_matches_whenever_its_wildcards_can_be_filled_in():
    paths = ["".join(letters) for length in range(6) for letters in itertools.product("ab/", repeat=length)]
    for parts in itertools.product(MEANINGS, repeat=3):
        regex = re.compile(glob_regex("./" + "".join(parts)))
        plain = re.compile("".join(MEANINGS[part] for part in parts))
        assert list(filter(regex.fullmatch, paths)) == list(filter(plain.fullmatch, paths)), parts


def test_no_run_of_wildcards_hangs_a_match():
    script = """if True:
        import re
        from cursord.toolbox.globs import glob_regex
        for part in ("*?", "*a", "**a", "**/a*/", "**/*/"):
            for path in ("a" * 200, "a/" * 200):
                assert not re.fullmatch(glob_regex(part * 40 + "x"), path)
    """
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)


@pytest.mark.parametrize("part", ["*[^b]", "a**/"])
def test_a_glob_with_too_many_readings_is_refused(part):
    with pytest.raises(ValueError, match="alternatives"):
        glob_regex(part * 40)
