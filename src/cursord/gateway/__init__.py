"""The HTTP endpoint: stateless requests from hosts, served by stateful Runs.

server        the listener, its guards and its routes
chat          the Chat Completions dialect: a body becomes a Request, and an answer becomes chunks
parts         the parts of a message, in any dialect's shapes
prompt        a Request, split into what came before and what is new
bridge        one request's life, and what a hang-up means
finding       which session it belongs to
resuming      where in a session's events the answer begins
relay         from there to the end of a batch of calls, or of the turn
answer        its text: stop sequences and retractions
requirements  a JSON form or a call that it must have
hosts         what each host's tools can do
"""

from cursord.gateway.server import serve

__all__ = ["serve"]
