from tests.support.terminal import shared_daemon, stage  # noqa: F401
from tests.support.tmux import tmux  # noqa: F401
