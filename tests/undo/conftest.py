import pytest

from cursord.toolbox.undo import snapshot
from tests.support.terminal import alone, shared_daemon, stage  # noqa: F401
from tests.support.undoing import Workspace


@pytest.fixture
def work(tmp_path):
    (tmp_path / "work").mkdir()
    return Workspace((tmp_path / "work").resolve())


@pytest.fixture(params=["small", pytest.param("large", marks=pytest.mark.slow)])
def any_size(request, monkeypatch):
    """A snapshot works in one of two ways, by the size of the repository."""
    if request.param == "large":
        monkeypatch.setattr(snapshot, "SMALL_INDEX_BYTES", -1)


@pytest.fixture
def configure(home):
    def write(text):
        home.mkdir(mode=0o700, exist_ok=True)
        (home / "config.toml").write_text(text)

    return write
