"""What the daemon remembers, in SQLite. The only SQL in the project."""

from cursord.journal.journal import Journal, open_journal

__all__ = ["Journal", "open_journal"]
