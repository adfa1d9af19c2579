"""On a daemon's PYTHONPATH, this makes it take every repeated call for a new one."""

from cursord.sessions.calls import CallBook

assert callable(CallBook.join)
CallBook.join = lambda *_: None
