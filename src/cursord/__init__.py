"""Use your own Cursor subscription from any editor, coding agent or script."""

__version__ = "0.1.0"
