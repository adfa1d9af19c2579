import pytest
import tomlkit

from cursord.client import Job
from cursord.toolbox import Toolbox


class Bench:
    """A toolbox with a user who gives `answer`, which may be a function of the request."""

    def __init__(self, cwd, answer=None, **options):
        self.asked = []
        self.answer = answer
        self.box = Toolbox(str(cwd), ask=self._ask if answer else None, **options)

    def __call__(self, name, /, **arguments):
        return self.box.perform(self.job(name, **arguments))

    @staticmethod
    def job(name, /, **arguments):
        return Job("s", {"id": "c", "name": name, "arguments": arguments, "builtin": not name.startswith("mcp__")})

    def _ask(self, request, job):
        self.asked.append(request)
        return self.answer(request) if callable(self.answer) else self.answer


@pytest.fixture
def work(tmp_path):
    (tmp_path / "work").mkdir()
    return (tmp_path / "work").resolve()


@pytest.fixture
def bench(work, home):
    made = []

    def make(answer=None, *, allow=(), deny=(), mcp=None, network=None, cwd=work, **options):
        home.mkdir(mode=0o700, exist_ok=True)
        config = {"permissions": {"allow": list(allow), "deny": list(deny)}, **({"mcp": mcp} if mcp else {})}
        config["network"] = network or {}
        (home / "config.toml").write_text(tomlkit.dumps(config))
        made.append(Bench(cwd, answer, **options))
        return made[-1]

    yield make
    for one in made:
        one.box.close()


@pytest.fixture
def use(bench):
    """The tools, as with --yes."""
    return bench(yes=True)
