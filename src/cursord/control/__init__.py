"""The control socket: one listener, two protocols."""

from cursord.control.server import ControlServer

__all__ = ["ControlServer"]
