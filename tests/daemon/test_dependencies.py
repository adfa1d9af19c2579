import ast
import graphlib
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import grimp

from cursord.daemon.command import STAND_INS

ROOT = Path(__file__).parents[2]


def imported_packages():
    for path in (ROOT / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def normalised(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def test_every_package_that_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = set(map(normalised, project["dependencies"]))
    providers = packages_distributions()
    third_party = set(imported_packages()) - sys.stdlib_module_names - {"cursord"}
    assert [name for name in third_party if declared.isdisjoint(map(normalised, providers[name]))] == []


def test_no_module_imports_a_package_that_imports_it():
    """import-linter's contract compares siblings only, so it misses a circle through a package's __init__."""
    graph = grimp.build_graph("cursord", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    graphlib.TopologicalSorter(imports).prepare()  # Raises CycleError, which names the modules.


def test_the_daemon_loads_none_of_the_modules_that_it_leaves_out():
    script = "import sys; from cursord.daemon import command; command._import_libraries_lean(); "
    script += "import cursord.daemon.process; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "httpcore2" in loaded
    assert STAND_INS.keys().isdisjoint(loaded)
