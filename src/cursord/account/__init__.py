"""Everything around a Run: who is signed in, which models they have, and what they have spent."""

from cursord.account.account import Account, open_account
from cursord.account.selection import Selection

__all__ = ["Account", "Selection", "open_account"]
