"""Records the README's picture, a real `cursord chat` against the simulator: `python -m tests.docs.picture`.

It needs tmux, whose screen is saved with its colours.
"""

import io
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from rich.console import CONSOLE_SVG_FORMAT, Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

from cursord.cli.demo import PROJECT
from cursord.sim import Edit, Read, Shell, simulator_thread
from tests.support.daemon import CURSORD
from tests.support.tmux import Tmux

PICTURE = Path(__file__).parents[2] / "docs/chat.svg"
COLUMNS = 100
TURN = [
    "The test calls `total()`, so I will start there.",
    Read("prices.py"),
    "The discount is added where it should be subtracted.",
    Edit("prices.py", "sum(prices) + discount", "sum(prices) - discount"),
    "Now I will run the tests.",
    Shell("python -m unittest -q"),
]
# Rich's template fetches a font from the web. This one uses the reader's own.
TEMPLATE = re.sub(r"@font-face {{.*?}}", "", CONSOLE_SVG_FORMAT, flags=re.S).replace(
    "Fira Code", "Menlo, Consolas, DejaVu Sans Mono"
)


def record(sim, home):
    """The screen once the user has allowed the edit, and is asked about the command."""
    workspace = home / "shop"
    workspace.mkdir()
    for name, text in PROJECT.items():
        (workspace / name).write_text(text)
    variables = {
        "HOME": home,
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
        "LANG": "C.UTF-8",
        "TERM": "xterm-256color",
        "CURSOR_API_BASE_URL": sim.url,
        "CURSOR_ACCESS_TOKEN": sim.token,
    }
    cursord = ["env", "-i", *(f"{name}={value}" for name, value in variables.items()), *CURSORD]
    tmux = Tmux(home / "tmux")
    tmux.start([*cursord, "chat", "--session", "fix-tests", "fix the failing test"], workspace, COLUMNS, height=40)
    try:
        tmux.expect("Allow?")
        tmux.enter("y")
        tmux.expect("Allow?", times=2)
        return tmux("capture-pane", "-p", "-e")
    finally:
        tmux("kill-server")
        subprocess.run([*cursord, "stop"], check=True, capture_output=True)


def draw(screen):
    text = Text.from_ansi(screen)
    text.rstrip()
    console = Console(file=io.StringIO(), width=COLUMNS, record=True)
    console.print(text)
    return console.export_svg(title="cursord chat", theme=MONOKAI, code_format=TEMPLATE, unique_id="chat")


def main():
    with tempfile.TemporaryDirectory(dir="/tmp") as home, simulator_thread() as sim:
        sim.script(TURN)
        screen = record(sim, Path(home))
    screen = screen.split("\n", 1)[1]  # The greeting names the temporary folder.
    assert home not in screen, f"the screen shows a path of this machine:\n{screen}"
    PICTURE.write_text(draw(screen), encoding="utf-8")


if __name__ == "__main__":
    main()
