from tests.support.terminal import shared_daemon, stage  # noqa: F401
