"""One method per RPC. The control socket and the gateway call this, and nothing below it."""

from cursord.service.account import AccountMethods
from cursord.service.inbox import InboxMethods
from cursord.service.sessions import SessionMethods
from cursord.service.turns import TurnMethods


class Service(TurnMethods, InboxMethods, SessionMethods, AccountMethods):
    """The control API, as methods that take and return its messages. A method that fails raises CursordError."""
