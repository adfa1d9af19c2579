"""On a daemon's PYTHONPATH, this makes it take every repeated call for a new one."""

from cursord.sessions.calls import Replay

assert callable(Replay.find)
Replay.find = lambda *_: None
