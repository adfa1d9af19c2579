"""One method per RPC. Every door calls this, and nothing below it."""

from cursord.service.account import AccountMethods
from cursord.service.sessions import SessionMethods
from cursord.service.turns import TurnMethods


class Service(TurnMethods, SessionMethods, AccountMethods):
    pass
