"""A turn's life: planned, driven, parked, recovered and watched."""

from cursord.sessions.registry import Sessions, open_sessions

__all__ = ["Sessions", "open_sessions"]
