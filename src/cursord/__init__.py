"""Use your own Cursor subscription from any editor, coding agent or script."""

__version__ = "0.2.0"
