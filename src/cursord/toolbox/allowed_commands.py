"""Whether the user's allow rules cover a shell command. They do only if all of it is understood."""

import os
import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

from cursord.toolbox.command_lines import NotPlain, SimpleCommand, split

MAX_FOLDERS = 16  # The most folders tracked as possibly current, after `cd`s that may or may not have run.
_COUNT = r"-\d+|-[nc]\0?[+-]?\d+|--(?:lines|bytes)=[+-]?\d+|-q"
_GREP_OPTION = r"-[EFcinoqvwx]+|-[ABCm]\0?\d+|--color=never|--line-buffered"
# After a pipe, with only these arguments, a program opens no file. A NUL stands before each argument.
FILTERS = {
    "cat": r"(?:\0-n)?",
    "cut": r"(?:\0(?:-[cf]\0?[\d,-]+|-d\0?[^\0]))*",
    "grep": rf"(?:\0(?:{_GREP_OPTION}))*\0[^-\0][^\0]*(?:\0(?:{_GREP_OPTION}))*",
    "head": rf"(?:\0(?:{_COUNT}))*",
    "sort": r"(?:\0(?:-[fhnruV]+|-k\0?[\d,nr]+))*",
    "tail": rf"(?:\0(?:{_COUNT}))*",
    "uniq": r"(?:\0-[cdiu]+)*",
    "wc": r"(?:\0-[clmw]+)*",
}
HARMLESS = frozenset({"echo", "pwd", "true"})
# Prefixes that do not change which command runs.
_PREFIX = re.compile(
    r"(?:(?:CI|NO_COLOR|FORCE_COLOR|PYTHONUNBUFFERED|PYTHONDONTWRITEBYTECODE|RUST_BACKTRACE)=\w+ )*"
    r"(?:timeout \d+[sm]? )?"
)
# Options with which a program that is trusted to look writes a file or starts another program.
SIDE_EFFECTS = {
    "cargo": "--config",
    "fd": "--exec --exec-batch -x -X",
    "find": "-delete -exec -execdir -fls -fprint -fprint0 -fprintf -ok -okdir",
    "git": "--config-env --exec --exec-path --ext-diff --no-index --output --receive-pack --upload-pack",
    "git clone": "--config --template -c -u",
    "git grep": "--open-files-in-pager -O",
    "git rebase": "-x",
    "go": "-exec -toolexec -vettool --exec --toolexec --vettool",
    "npm": "--node-options --script-shell",
    "pytest": "--basetemp",
    "rg": "--hostname-bin --pre",
    "sed": "--in-place -i",
    "sort": "--compress-program --output -o",
    "tree": "-o",
}


def uncovered(
    patterns: Sequence[str], line: str, cwd: str, *, may_enter: Callable[[str], bool], may_name: Callable[[str], bool]
) -> str | None:
    """The first part of `line` that is neither harmless nor fits a pattern, or None if the line is allowed.

    `may_enter` and `may_name` judge full paths: where a `cd` leads, and the files that arguments may stand for.
    """
    try:
        parts = split(line)
    except NotPlain as problem:
        return str(problem)
    rules = list(map(_words, patterns))
    in_order = all(part.before in ("", "&&", "|") for part in parts)
    folders = {cwd}
    any_fits = False
    for part, following in zip(parts, [*parts[1:], SimpleCommand()], strict=False):
        command, places = _in_its_folder(part, folders)
        if not (all(map(may_enter, places - folders)) and any(_fits(command, rule, places) for rule in rules)):
            command = part
            places = folders
        fits = any(_fits(command, rule, places) for rule in rules)
        any_fits |= fits
        if part.words[:1] == ["cd"]:
            targets = _destinations(part, folders)
            is_certain = in_order and "|" not in (part.before, following.before)
            folders = targets if is_certain else folders | targets
            if not targets or len(folders) > MAX_FOLDERS or not (fits or all(map(may_enter, targets))):
                return str(part)
        elif not _is_harmless(part):
            paths = (os.path.join(folder, word) for folder in places for word in command.arguments(folder))
            if not fits or not (command.words in rules or all(map(may_name, paths))):
                return str(part)
    return None if any_fits else line.strip()


def _words(pattern: str) -> list[str]:
    try:
        (part,) = split(pattern)
    except (NotPlain, ValueError):
        return []
    return part.words


def _in_its_folder(part: SimpleCommand, folders: set[str]) -> tuple[SimpleCommand, set[str]]:
    """`git -C FOLDER status` as `git status`, with where it runs. Any other command stays as it is."""
    match part.spellings:
        case ["git", "-C", spelling, *rest] if not SimpleCommand(spellings=[spelling]).has_wildcards:
            places = {os.path.join(folder, part.arguments(folder)[1]) for folder in folders}
            return SimpleCommand(part.before, ["git", *rest]), places
    return part, folders


def _destinations(part: SimpleCommand, folders: set[str]) -> set[str]:
    """Where a `cd` leads. Empty if that depends on more than its spelling."""
    if len(part.words) != 2 or part.has_wildcards or re.match(r"$|-|~[+\d-]", part.words[1]):
        return set()
    if os.environ.get("CDPATH") and not re.match(r"[/~]|\.\.?(?:/|$)", part.words[1]):
        return set()
    paths = [os.path.join(folder, part.arguments(folder)[0]) for folder in folders]
    # Bash takes `..` off the path as it is spelled, and follows the links instead if that fails.
    return {os.path.normpath(path) if os.path.isdir(os.path.normpath(path)) else path for path in paths}


def _is_harmless(part: SimpleCommand) -> bool:
    if not part.words or part.has_wildcards:
        return False
    program, *arguments = part.words
    if part.before == "|" and program in FILTERS:
        return bool(re.fullmatch(FILTERS[program], "".join(f"\0{argument}" for argument in arguments)))
    return program in HARMLESS


def _fits(part: SimpleCommand, rule: list[str], folders: set[str]) -> bool:
    prefix = _PREFIX.findall(str(part))[0]
    bare = part.words[prefix.count(" ") :]
    unpaged = ["git", *bare[2:]] if bare[:2] == ["git", "--no-pager"] else bare
    if not rule or not any(_matches(words, rule) for words in (part.words, bare, unpaged)):
        return False
    arguments = {argument for folder in folders for argument in part.arguments(folder)}
    return not _has_side_effect(unpaged, arguments - set(rule))


def _matches(words: list[str], rule: list[str]) -> bool:
    if rule[-1] == "*":  # Any further arguments, or none.
        rule = rule[:-1]
        words = words[: len(rule)]
    return len(words) == len(rule) and all(
        fnmatchcase(word, one) and word.split("/").count("..") <= one.split("/").count("..")
        for word, one in zip(words, rule, strict=True)
    )


def _has_side_effect(words: list[str], arguments: set[str]) -> bool:
    """Whether an argument that only a wildcard of the rule stands for is in SIDE_EFFECTS."""
    if words[1:2] == ["-m"] and words[0].startswith("python"):
        words = words[2:]
    names = [os.path.basename(word) for word in words[:2]]
    if names == ["git", "-c"] and "-c" in arguments:
        return True
    options = " ".join(SIDE_EFFECTS.get(name, "") for name in (*names[:1], " ".join(names))).split()
    return any(_spells(argument.partition("=")[0], option) for argument in arguments for option in options)


def _spells(argument: str, option: str) -> bool:
    """A long option may be cut short, and a short one may share its dash with others."""
    if option.startswith("--"):
        return len(argument) > len("--") and option.startswith(argument)
    if len(option) == len("-x"):
        return bool(re.match(rf"-[a-zA-Z]*{option[1]}", argument))
    return argument == option
