"""The control socket: one door, two protocols."""

from cursord.control.door import Door

__all__ = ["Door"]
